"""`hbrl reproduce`: the publications' experiments, and a verdict on each of their claims."""
