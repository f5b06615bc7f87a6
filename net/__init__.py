"""Netcode for any `ecs.Game`."""
