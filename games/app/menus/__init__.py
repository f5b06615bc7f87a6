"""The menus that local and online matches share: pause, result and settings."""
