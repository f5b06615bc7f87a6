"""Listing the recent replays, and watching one."""
