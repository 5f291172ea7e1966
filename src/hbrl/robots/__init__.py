"""The built-in robots. Each is one folder, with one registration in `hbrl.registry`."""
