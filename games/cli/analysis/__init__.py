"""The commands that play bot matches without a window: `sim`, `synctest` and `profile`."""
