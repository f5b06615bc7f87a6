"""Matches that are stepped on this machine, against bots or between people who share it.

A match can be *frozen*, and then stepped forward or *rewound* a tick at a time.
"""
