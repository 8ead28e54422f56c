"""Firefox and WebKit on a virtual screen, at an address that is as insecure as a classroom's."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.common.proxy import Proxy

from tests.browser.engines.driving import CLASSROOM, EngineLab

QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.remote.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "dom.security.https_first": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


def _find(*names):
    """scripts/test.py puts geckodriver beside Python's own programs."""
    path = os.pathsep.join([os.environ["PATH"], sysconfig.get_path("scripts")])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or pytest.skip(f"needs {names[0]}, which scripts/test.py installs on Debian")


def _firefox(proxy, variables):
    options = webdriver.FirefoxOptions()
    options.binary_location = _find("firefox-esr", "firefox")
    options.proxy = proxy
    options.enable_bidi = True
    # Without it, a release ignores `services.settings.server`.
    variables = variables | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    for name, value in QUIET_FIREFOX.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(_find("geckodriver"), env=variables))


def _webkit(proxy, variables):
    """MiniBrowser has no telemetry and no updates."""
    service = webdriver.WebKitGTKService(_find("WebKitWebDriver"), env=variables)
    options = webdriver.WebKitGTKOptions()
    options.binary_location = _find(
        "MiniBrowser", *map(str, Path("/usr/lib").glob("*/webkit*/MiniBrowser"))
    )
    options.add_argument("--automation")
    options.proxy = proxy
    return webdriver.WebKitGTK(options=options, service=service)


@pytest.fixture(scope="module")
def display():
    command = [_find("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        yield f":{screen.stdout.readline().strip()}"
        screen.terminate()


@pytest.fixture(scope="module", params=[_firefox, _webkit], ids=["firefox", "webkit"])
def engine(request, display, server_url, tmp_path_factory):
    """The server is the browser's proxy, so it answers to any name, and no other host is called."""
    server = urlsplit(server_url)
    proxy = Proxy({"httpProxy": server.netloc, "sslProxy": server.netloc, "noProxy": ["127.0.0.1"]})
    home = str(tmp_path_factory.mktemp("home"))
    variables = os.environ | {"DISPLAY": display, "HOME": home, "NO_AT_BRIDGE": "1"}
    variables.pop("WAYLAND_DISPLAY", None)
    with request.param(proxy, variables) as driver:
        driver.set_script_timeout(120)
        yield EngineLab(driver)


@pytest.fixture
def lab(engine):
    if not engine.driver.current_url.startswith(CLASSROOM):
        engine.visit(CLASSROOM)
    engine.restore({"function": "x^2"})
    yield engine
    assert engine.take_errors() == []
