"""hbrl's work is spread over processes, so threads within one only compete."""

import os


def keep_blas_to_one_thread() -> None:
    """Call before NumPy is imported: OpenBLAS starts a thread a core, and each spins for 0.1 s."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
