"""The verbs on MIDI files, as `import livegroove` and the command line offer them."""
