"""The model, its one operation, and the verbs built on it."""
