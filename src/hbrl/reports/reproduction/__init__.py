"""The experiments of both publications, and whether each of their claims holds here."""
