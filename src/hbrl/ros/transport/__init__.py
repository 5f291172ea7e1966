"""How messages travel: topics, domains, clocks, and the bus of each process."""
