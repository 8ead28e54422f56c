"""`python -m descent_lab` is the `descent-lab` command."""

import importlib

if __name__ == "__main__":
    importlib.import_module("descent_lab_server.cli").main()
