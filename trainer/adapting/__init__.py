"""Adapting a model to one drummer."""
