"""Sets up Descent Lab if need be, and starts it. Takes the options of `descent-lab`."""

import os
import signal
import subprocess
import sys

from environment import PROGRAMS, prepare

prepare()
command = [str(PROGRAMS / "descent-lab"), *sys.argv[1:]]
if os.name == "nt":
    # Windows cannot replace a process. Ctrl-C reaches the server too, so just wait for it.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
