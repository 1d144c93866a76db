"""The parts of `mandorvol stats`."""
