"""The camera robot, which reaches targets on coloured trails. Lengths are in cm."""
