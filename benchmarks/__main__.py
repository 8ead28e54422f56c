"""`python -m benchmarks` runs every benchmark in turn, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

failed = []
for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
    if 'if __name__ == "__main__":' in path.read_text("utf-8"):
        print(f"\n== {path.stem} ==", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{path.stem}"]).returncode:
            failed.append(path.stem)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
