"""Sets up the linters and type checkers if need be, and runs them. Needs Node.js 20 or later."""

import shutil
import sys

from environment import PROGRAMS, prepare, run

npm = shutil.which("npm") or sys.exit("Checking the page's scripts needs Node.js and npm.")
prepare("lint")
run(PROGRAMS / "ruff", "check")
run(PROGRAMS / "ruff", "format", "--check")
run(PROGRAMS / "mypy")
run(PROGRAMS / "lint-imports", "--no-cache")
run(npm, "ci")
run(npm, "run", "check")
