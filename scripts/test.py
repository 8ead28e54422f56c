"""Sets up the tests if need be, a browser included, and runs them. Takes pytest's options."""

import os
import platform
import shutil
import sys

from environment import PYTHON, prepare, run


def can_install_debian_packages() -> bool:
    if sys.platform != "linux" or not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    # Ubuntu's package of the same name only points to a snap.
    return platform.freedesktop_os_release()["ID"] == "debian"


def install_browser() -> None:
    if can_install_debian_packages():
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core")
    else:
        advice = "Or set CHROMIUM to the path of a Chrome or Chromium that you have."
        run(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium", advice=advice)


prepare("test")
if not os.environ.get("CHROMIUM") and not shutil.which("chromium"):
    install_browser()
run(PYTHON, "-m", "pytest", *sys.argv[1:])
