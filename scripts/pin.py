"""Rewrites constraints.txt from pyproject.toml. Add --upgrade to move the existing pins."""

import sys

from environment import PROGRAMS, prepare, run

prepare("lint")
run(
    *(PROGRAMS / "uv", "pip", "compile", "pyproject.toml", "--output-file", "constraints.txt"),
    *("--extra", "test", "--extra", "lint", "--universal", "--python-version", "3.11"),
    *("--quiet", "--no-annotate", "--custom-compile-command", "python scripts/pin.py"),
    *sys.argv[1:],
)
