"""A drummer for Ableton Live and for the stage."""
