"""Sets up the tests if need be, browsers included, and runs them. Takes pytest's options."""

import os
import platform
import shutil
import subprocess
import sys

from environment import PROGRAMS, PYTHON, VENV, prepare, run

# Each program that the browsers' tests run, and the Debian packages that it takes.
DEBIAN_PACKAGES = {
    "chromium": ["chromium", "fonts-dejavu-core"],
    "chromium-headless-shell": ["chromium-headless-shell"],
    "firefox-esr": ["firefox-esr"],
    "WebKitWebDriver": ["webkit2gtk-driver"],
    "Xvfb": ["xvfb", "libgl1-mesa-dri", "libegl1", "libgles2"],
    "ip": ["iproute2"],
}


def can_install_debian_packages() -> bool:
    if sys.platform != "linux" or not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    # Ubuntu's browsers of the same names only point to snaps.
    return platform.freedesktop_os_release()["ID"] == "debian"


def missing(program: str) -> bool:
    if program.startswith("chromium") and os.environ.get("CHROMIUM"):
        return False
    return not shutil.which(program) and not (PROGRAMS / program).exists()


def install_debian_packages() -> None:
    wanted = [
        name for program in filter(missing, DEBIAN_PACKAGES) for name in DEBIAN_PACKAGES[program]
    ]
    if wanted:
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--no-install-recommends", *wanted)


def install_geckodriver() -> None:
    """Debian has none. Without it, Firefox's tests are skipped."""
    if missing("geckodriver") and shutil.which("micromamba"):
        folder = VENV / "geckodriver"
        command = ["micromamba", "create", "-qy", "-p", str(folder), "-c", "conda-forge"]
        if subprocess.call([*command, "geckodriver"]) == 0:
            (PROGRAMS / "geckodriver").symlink_to(folder / "bin" / "geckodriver")


prepare("test")
if can_install_debian_packages():
    install_debian_packages()
    install_geckodriver()
elif missing("chromium"):
    advice = "Or set CHROMIUM to the path of a Chrome or Chromium that you have."
    run(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium", advice=advice)
run(PYTHON, "-m", "pytest", *sys.argv[1:])
