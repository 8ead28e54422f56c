"""The docs against the product: examples run, links lead somewhere, nothing is left out."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]}
ADDRESS = re.compile(r"(http://)?(127\.0\.0\.1|localhost):8000")


def examples(language):
    return [
        pytest.param(code, id=path.name)
        for path, text in PAGES.items()
        for code in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
        if ADDRESS.search(code)
    ]


@pytest.fixture(scope="module")
def operations(client):
    schema = client.get("/openapi.json").json()
    return schema["paths"], schema["components"]["schemas"]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run(server_url, code):
    subprocess.run([sys.executable, "-c", ADDRESS.sub(server_url, code)], check=True)


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs sh and curl")
@pytest.mark.parametrize("code", examples("sh"))
def test_curl_examples_run(server_url, code, tmp_path):
    script = ADDRESS.sub(server_url, code).replace("curl ", "curl --fail --silent ")
    assert subprocess.check_output(["sh", "-ec", script], cwd=tmp_path)


def test_every_openapi_example_works(client, operations):
    paths, schemas = operations
    for path, methods in paths.items():
        content = methods.get("post", {}).get("requestBody", {}).get("content", {})
        if "application/json" in content:
            model = schemas[content["application/json"]["schema"]["$ref"].rpartition("/")[2]]
            for example in model["examples"]:
                assert client.post(path, json=example).status_code == 200, path


def test_every_endpoint_and_field_is_documented(operations):
    paths, schemas = operations
    guide, everything = PAGES[ROOT / "docs/reference/README.md"], "".join(PAGES.values())
    assert [path for path in paths if f"`/{path.split('/')[1]}`" not in guide] == []
    fields = {
        field
        for name, schema in schemas.items()
        if "ValidationError" not in name
        for field in schema.get("properties", ())
    }
    assert {f for f in fields if not re.search(rf"[`\"{{ ]{f}[`\",:?}}]", everything)} == set()


def test_the_table_of_limits_is_true(client):
    rows = re.findall(
        r"^\| `(\w+)` \| ([\d,]+) \|", PAGES[ROOT / "docs/reference/limits.md"], re.MULTILINE
    )
    assert {name: int(n.replace(",", "")) for name, n in rows} == client.get("/limits").json()


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (path.parent / target).exists(), (path.name, target)
