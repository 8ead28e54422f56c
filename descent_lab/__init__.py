"""Descent Lab: a web app for teaching optimization."""

import os

# Our matrices are small, and a BLAS thread that waits for one spins on a core that others need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
