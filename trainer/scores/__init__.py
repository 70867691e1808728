"""How well a model plays, measured through the public verbs. Nothing here imports torch."""
