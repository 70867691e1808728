"""The built-in drum kit."""
