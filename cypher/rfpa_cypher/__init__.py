"""The schema, the store's statements and the named queries, each whole in a `.cypher` file."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def statement(name: str) -> str:
    """The text of a file, such as `store/lock`."""
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def statements(name: str) -> list[str]:
    """The statements of a file that holds several."""
    return [part for part in statement(name).split(";\n") if part.strip()]
