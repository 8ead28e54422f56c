"""The `descent-lab` command, as real processes."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from app import cli
from app.api import site
from descent_lab import limits

ROOT = Path(__file__).parents[1]
MODULE = [sys.executable, "-m", "descent_lab"]
DESCENT = {"function": "x^2", "start": 1, "learning_rate": 0.25, "steps": 2}

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or a shell script")


@contextmanager
def running(command, *options, cwd=ROOT, **variables):
    """Yields the process, a client for it, and what it printed while it started."""
    with subprocess.Popen(
        [*command, "--port", "0", *options],
        cwd=cwd,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            said = ""
            for line in process.stdout:
                said += line
                if "is running at" in line:
                    break
            url = re.search(r"running at (\S+)", said)
            assert url, said
            with httpx.Client(base_url=url[1], timeout=120) as client:
                yield process, client, said
        finally:
            process.terminate()


def install(source, folder, *options):
    """Returns its command. The dependencies are those of the running environment."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", *options]
    subprocess.run([*pip, "--target", folder / "site", source], check=True)
    return next((folder / "site").glob("*/descent-lab*"))


def install_wheel(folder):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    return install(next(folder.glob("*.whl")), folder)


def install_from_git(folder):
    """From a repository of the files as they are now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    repository = folder / "repository"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "--quiet", repository], check=True)
    git += ["--git-dir", repository / ".git", "--work-tree", ROOT]
    subprocess.run([*git, "add", "."], cwd=ROOT, check=True)
    subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "-m", "All"], cwd=ROOT, check=True)
    return install(f"git+{repository.as_uri()}", folder, "--no-build-isolation")


def test_a_git_url_installs_the_same_files_as_the_wheel(tmp_path):
    def files(folder):
        site = folder / "site"
        own = [
            path
            for name in ("descent_lab", "descent_lab_server")
            for path in (site / name).rglob("*.*")
        ]
        return {p.relative_to(site): p.read_bytes() for p in own if p.suffix != ".pyc"}

    assert install_from_git(tmp_path / "git").name == install_wheel(tmp_path / "wheel").name
    assert files(tmp_path / "git") == files(tmp_path / "wheel") != {}


def test_an_installed_copy_works_beside_a_students_own_app(tmp_path):
    command, homework = install_wheel(tmp_path), tmp_path / "homework"
    assert not (tmp_path / "site" / "app").exists()
    homework.mkdir()
    (homework / "app.py").write_text("raise SystemExit('This is the homework.')")
    variables = {"PYTHONPATH": os.pathsep.join([str(homework), str(tmp_path / "site")])}
    program = (
        "import descent_lab as dl; run = dl.trajectory(lambda x: x**2, start=1, steps=1);"
        "run.plot(), run.link(), print(dl.__file__)"
    )
    python = [sys.executable, "-c", program]
    said = subprocess.check_output(python, cwd=homework, env=os.environ | variables, text=True)
    assert said.startswith(str(tmp_path / "site"))
    for start in ([command, "--workers", "2"], [sys.executable, "-m", "descent_lab"]):
        with running(start, "--no-browser", cwd=homework, **variables) as (_, client, _):
            assert client.post("/trajectory", json=DESCENT).json()["points"][-1] == [0.25]
            assert client.get("/").is_success and client.get("/lessons").is_success


def test_the_server_never_imports_itself_as_app():
    for path in (ROOT / "app").rglob("*.py"):
        assert not re.search(r"^ *(from|import) app\b", path.read_text("utf-8"), re.M), path


def test_the_wheel_serves_the_whole_page_outside_the_checkout_with_no_cache(tmp_path):
    command = install_wheel(tmp_path)
    (tmp_path / "file").touch()
    variables = {"PYTHONPATH": str(tmp_path / "site"), "DESCENT_LAB_CACHE": "file/cache"}
    with running([command], "--no-browser", cwd=tmp_path, **variables) as (_, client, said):
        assert "Cannot write to file" in said
        assert "[1/" in said
        pages = client.get("/").text + client.get("/docs").text
        for link in re.findall(r'"(\./(?:static|vendor)/[^"]+)"', pages):
            assert client.head(link).status_code == 200, link
        static = re.search(r"\./static/\w+", pages)[0]
        for path in (ROOT / "static").rglob("[!.]*.*"):
            name = path.relative_to(ROOT / "static").as_posix()
            assert client.get(f"{static}/{name}").content == site.current_site().files[name].body
        assert client.post("/trajectory", json=DESCENT).json()["points"] == [[1], [0.5], [0.25]]
        assert client.get("/functions").status_code == 200


@posix_only
@pytest.mark.parametrize(("number", "workers"), [(signal.SIGINT, "1"), (signal.SIGTERM, "2")])
def test_a_signal_ends_a_running_job_and_the_server_quietly(server_url, number, workers):
    long_job = {
        "function": "sin(x)+sin(y)",
        "domain": [[-1, 1], [-1, 1]],
        "grid": 400,
        "steps": limits.STEPS,
        "tolerance": 0,
        "classify": False,
    }
    with (
        running(MODULE, "--no-browser", "--workers", workers) as (process, client, _),
        ThreadPoolExecutor(1) as pool,
    ):
        assert client.post("/dataset?name=private.csv", content="x\n1\n").status_code == 200
        reply = pool.submit(client.post, "/swarm", json=long_job)
        wait([reply], timeout=0.5)
        process.send_signal(number)
        assert reply.result().status_code == 503
        assert process.wait(60) == 0
        assert process.stdout.read() == ""


@posix_only
def test_the_browser_is_opened_on_the_page(server_url):
    with running(MODULE, BROWSER="echo opened %s") as (process, client, _):
        assert process.stdout.readline() == f"opened {client.base_url}\n"


def refusal(*options):
    result = subprocess.run([*MODULE, *options], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_busy_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", str(port))


@pytest.mark.parametrize("option", ["--port=70000", "--workers=0", "--lessons=no-such-folder"])
def test_a_bad_option_is_named(option):
    assert f"error: {option.split('=')[0]}" in refusal(option)


def test_every_option_is_documented():
    manual = (ROOT / "docs/lecturers/running.md").read_text(encoding="utf-8")
    for option in set(re.findall(r"--[\w-]+", cli.parser().format_usage())):
        assert f"| `{option}` |" in manual
