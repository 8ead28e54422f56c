"""Makes .venv, and keeps it in step with pyproject.toml. Needs nothing but Python."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"


def run(*command: object, advice: str = "") -> None:
    """Run a command in the project's root, and stop if it fails."""
    words = [str(word) for word in command]
    status = subprocess.call(words, cwd=ROOT)
    if status:
        print(f"Failed: {' '.join(words)}\n{advice}".strip(), file=sys.stderr)
        sys.exit(status)


def prepare(extra: str = "") -> None:
    """Install the project and one of its extras, unless that is done already."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Descent Lab needs Python 3.11 or later. This is {sys.version.split()[0]}.")
    # A virtual environment holds absolute paths, so a moved project needs a new one.
    home = VENV / "made-for"
    if not home.exists() or home.read_bytes() != bytes(ROOT):
        advice = "On Debian and Ubuntu, first: sudo apt install python3-venv"
        run(sys.executable, "-m", "venv", "--clear", VENV, advice=advice)
        home.write_bytes(bytes(ROOT))
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(wanted).hexdigest()
    stamp = VENV / f"installed-{extra or 'app'}"
    if not stamp.exists() or stamp.read_text() != digest:
        print("Installing into .venv. This happens once, and takes a minute or two.", flush=True)
        project = f".[{extra}]" if extra else "."
        pip = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
        run(*pip, "install", "--quiet", "--constraint", "constraints.txt", "--editable", project)
        stamp.write_text(digest)
