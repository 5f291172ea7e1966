"""Settings and fixtures for the whole suite."""

from hypothesis import settings

# The same examples on every run, however loaded the machine and whatever numba has to compile.
settings.register_profile("hbrl", derandomize=True, deadline=None, database=None)
settings.load_profile("hbrl")
