"""From a file, a catalogue name or a download to a Dataset."""
