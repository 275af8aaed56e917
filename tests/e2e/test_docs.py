"""The manual says what the program does: its reference is current, and its examples work."""

import re
import shlex
import shutil
import subprocess

import pytest
import yaml
from support import harness
from support.harness import BIN, PATIENCE, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()
SETTING_KEYS = {"version", "sources", "roles", "tokens", "users"} | set(
    re.findall(r"^\|.*?\| `[A-Z_]+`.*?\| `(\w+)` \|", REFERENCE, re.MULTILINE)
)
# These need a server, a model, Windows or something of the reader's own, so only their flags are checked.
NOT_RUN = re.compile(
    r"://|--transport|--wsl|--dbt|--from|--tools|corr_|team\.yaml"
    r"|db-mcp (ask|gui|doctor)|db-mcp eval(?!.*--recall)"
)


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        )
    ]


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    """A folder with the files that the examples name."""
    folder = tmp_path_factory.mktemp("reader")
    assert harness.run(folder, "seed").returncode == 0
    shutil.copy(folder / "demo/shop.sqlite", folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in "orders.csv", "march.csv", "prices.csv", "Q3 Sales (final).csv", "exports/us_sales.csv":
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("order_id,line,amount\n1,1,5\n")
    return folder


@pytest.fixture
def folder(furnished, tmp_path):
    return shutil.copytree(furnished, tmp_path / "reader")


def test_the_reference_is_current(db_mcp):
    assert db_mcp("reference").stdout == REFERENCE, "Run ./dev docs."


@pytest.mark.parametrize("block", [block for block in blocks("sh") if "db-mcp " in block.values[0]])
def test_commands(block, folder):
    environment = harness.clean_environment(folder)
    environment["PATH"] = f"{BIN}:{environment['PATH']}"
    for line in block.replace("\\\n", " ").splitlines():
        if not (found := re.match(r"(?:\$ |echo .* \| )?db-mcp (.*)", line)):
            continue
        command, *words = shlex.split(found[1], comments=True)
        known = re.findall(r"--[\w-]+", harness.run(folder, command, "--help").stdout)
        assert known and {word for word in words if word.startswith("--")} <= set(known), line
        if not NOT_RUN.search(line):
            options = {"input": "", "capture_output": True, "text": True, "timeout": PATIENCE}
            done = subprocess.run(
                ["bash", "-c", line.removeprefix("$ ")], cwd=folder, env=environment, **options
            )
            assert done.returncode == 0, f"{line}\n{done.stderr}"


@pytest.mark.parametrize("block", blocks("yaml"))
def test_yaml(block, folder):
    """A settings file is loaded by `init`, which connects to nothing. Any other must at least be YAML."""
    parsed = yaml.safe_load(block)
    assert isinstance(parsed, dict | list)
    if isinstance(parsed, dict) and parsed.keys() & SETTING_KEYS - {"dataset"}:
        (folder / "example.yaml").write_text(block)
        for name in re.findall(r"[\w/]+\.duckdb", block):
            assert harness.run(folder, "import", "orders.csv", "--into", name).returncode == 0
        variables = {name: f"{name}-{'x' * 32}" for name in re.findall(r"\$\{(\w+)", block)}
        sources = [] if "sources" in parsed else ["shop.sqlite"]
        done = harness.run(
            folder, "init", "--client", "cursor", "--config", "example.yaml", *sources, env=variables
        )
        assert done.returncode == 0, done.stderr
