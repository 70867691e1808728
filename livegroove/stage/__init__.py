"""The engine as a running process: threads, ports and the link to the window."""
