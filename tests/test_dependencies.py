"""pyproject.toml and constraints.txt keep up with the code."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def names(requirements):
    return {re.match(r"[\w.-]*", line)[0].lower().replace("_", "-") for line in requirements}


def test_every_library_that_the_app_imports_is_a_dependency():
    own = {"app", "descent_lab"}
    paths = [path for package in own for path in (ROOT / package).rglob("*.py")]
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    statement = r"^ *(?:from|import) (\w+)[\w.]*(?: import | as |$)"
    modules = set(re.findall(statement, source, re.MULTILINE)) - sys.stdlib_module_names - own
    providers = packages_distributions()
    imported = names(providers.get(module, [module])[0] for module in modules)
    assert imported - {"pydantic-core"} <= names(PROJECT["dependencies"])


def test_every_dependency_is_pinned():
    extras = PROJECT["optional-dependencies"]
    pinned = names((ROOT / "constraints.txt").read_text().splitlines())
    assert names(PROJECT["dependencies"] + extras["test"] + extras["lint"]) <= pinned
