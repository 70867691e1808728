"""MIDI, OSC, Link, audio and the Max for Live device's protocol."""
