"""The commands that run, govern and load a server: `serve`, `admin`, `loadtest` and `bot`."""
