"""The Qt window. It runs in a process of its own, and only ever asks the engine for things."""
