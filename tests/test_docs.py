"""The manual: its links lead somewhere, its examples run, and it leaves no command out."""

import re
from pathlib import Path

import pytest
import typer

from rfpa_catalog.demo import write_library
from rfpa_catalog.store import properties
from rfpa_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def text(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", text(file), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_page_is_linked_to():
    everything = "".join(map(text, PAGES))
    assert [page.name for page in PAGES[1:] if not re.search(rf"[(/]{page.name}[)#]", everything)] == []


def test_every_command_and_option_is_documented():
    everything = "".join(map(text, PAGES))
    for name, command in typer.main.get_command(app).commands.items():
        assert f"`rfpa {name}" in text("commands.md")
        for each in getattr(command, "commands", {name: command}).values():
            for option in each.params:
                spellings = [word for word in option.opts if word.startswith("-")]
                assert not spellings or any(word in everything for word in spellings), (name, spellings)


def test_every_public_property_is_in_the_schema():
    names = properties.PLAN | properties.ROOM | properties.CATEGORY
    assert [
        name for name in names if not name.startswith("rfpa_") and f"`{name}`" not in text("cypher.md")
    ] == []


def test_the_cypher_examples_find_something(catalog, tmp_path):
    catalog.ingest(*write_library(tmp_path))
    examples = blocks("cypher.md", "cypher")
    assert len(examples) >= 6
    assert [example for example in examples if not catalog.query_rows(example)] == []


def test_the_phrases_are_read(catalog, tmp_path):
    catalog.ingest(write_library(tmp_path)[0], project="Mill Lane")
    rows = re.findall(r"^\|[^|]*\|([^|]*)\|", text("find.md").partition("## Options")[0], re.MULTILINE)
    phrases = re.findall(r"`(.+?)`", "".join(rows))
    assert len(phrases) > 30
    assert "all plans" not in [catalog.find(phrase).reading for phrase in phrases]


def test_the_python_examples_run(catalog, database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RFPA_CATALOG", database)
    exec("\n".join(blocks("python.md", "python")), {})
    assert catalog.projects()["Studies"] == 1
    assert (tmp_path / "a.svg").exists()
