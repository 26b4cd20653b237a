"""What the pages show names controls, never commands. The API and the command go on naming commands."""

import ast
from pathlib import Path

import pytest

import rfpa_catalog
import rfpa_loaders
from rfpa_web.advice import COMMAND, in_controls
from tests.support.files import write_plans
from tests.support.service import answer

PAGES = {"Rfpa-Advice": "controls"}
# What no page shows: the work of whoever runs the server, and the commands that have no view.
NOT_SHOWN = (
    *("doctor/", "server/", "store/backup", "store/restore", "store/connection", "store/guard"),
    *("ingest/dry_run", "ingest/workers/cluster", "output_files", "reading/profile"),
    *(f"evaluation/{name}" for name in ("evaluate", "outcome", "steps", "sets", "pair_plots", "provenance")),
)


def messages():
    """Each text in the library's source that names a command or an option, with X for the values in it."""
    for package in (rfpa_catalog, rfpa_loaders):
        top = Path(package.__file__).parent
        for file in top.rglob("*.py"):
            source = file.read_text(encoding="utf-8")
            if COMMAND.search(source) and not file.relative_to(top).as_posix().startswith(NOT_SHOWN):
                yield from filter(COMMAND.search, texts(ast.parse(source)))


def texts(node):
    match node:
        case ast.Expr(ast.Constant()):
            pass  # a docstring
        case ast.Constant(str(text)):
            yield text
        case ast.JoinedStr(parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in parts)
            yield from (text for part in parts if not isinstance(part, ast.Constant) for text in texts(part))
        case _:
            yield from (text for child in ast.iter_child_nodes(node) for text in texts(child))


def test_no_message_of_the_library_names_a_command_in_the_pages():
    found = list(messages())
    assert len(found) > 20
    assert [each for each in map(in_controls, found) if COMMAND.search(each)] == []


def test_the_pages_own_words_name_no_command():
    scripts = Path(__file__).parents[2].glob("web/rfpa_web/static/**/*.js")
    assert [each.name for each in scripts if "rfpa " in each.read_text(encoding="utf-8")] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "it looks like a.dxf; if it revises that one, ingest it with --supersedes 'M/a.dxf'",
            "it looks like a.dxf; if it revises that one, upload it with 'M/a.dxf' under Supersedes",
        ),
        ("It is odd; run `rfpa new-thing`. It stays.", "It is odd. It stays."),
        ("There is no plan 'a; use --replace'.", "There is no plan 'a; use --replace'."),
        (
            "There is no plan 'a; use --replace'. `rfpa find` lists the ids.",
            "There is no plan 'a; use --replace'. Search lists the ids.",
        ),
        ("Block A --old.dxf holds no plan", "Block A --old.dxf holds no plan"),
    ],
)
def test_advice_is_reworded_or_left_out_and_a_users_text_stays(message, shown):
    assert in_controls(message) == shown


def test_only_the_pages_are_told_of_controls(service, catalog, tmp_path):
    catalog.ingest(write_plans(tmp_path / "a.geojson", north="unknown"), project="Mill")
    client = service.client("rita")
    for headers, note, detail in (
        ({}, "`rfpa set", "`rfpa buildings`"),
        (PAGES, "Review", "Buildings lists"),
    ):
        found = answer(client.get("api/plans", params={"q": "south balcony"}, headers=headers))
        assert note in found["notes"][0]
        assert detail in answer(client.get("api/building?id=gone", headers=headers), 404)["detail"]
