"""What stops real robots: the emergency stop, the watchdog and the checks of the wiring."""
