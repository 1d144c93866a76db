"""The manual against the code, and the code against its own architecture."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.generate_command_reference import PAGE, reference

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_command_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run scripts/generate_command_reference.py"


def imports_of(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_analysis_knows_nothing_of_the_server():
    packages = {name.split(".")[0] for name in imports_of("ml")}
    assert "numba" in packages and not packages & {"mandorvol", "flask", "sqlalchemy"}


def test_the_server_uses_only_the_public_names_of_the_analysis():
    used = {name for name in imports_of("server") if name.startswith("mandorvol_ml")}
    assert used and [name for name in used if name.count(".") > 1] == []


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "mandorvol", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = set(re.findall(r"\| +(\w+)$", log, re.MULTILINE))
    assert "click" in loaded and not loaded & {"numpy", "pandas", "flask", "sqlalchemy", "rich"}
