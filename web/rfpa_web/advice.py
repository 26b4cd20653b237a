"""Advice for the pages. The library's messages name commands and options; a page's name its controls.

The pages ask for this with a header. A message's first clause is its cause, and always stays. A later clause
that still names a command or an option once `_CONTROLS` has been applied is left out.
"""

import re
from contextvars import ContextVar
from typing import Annotated

from pydantic import AfterValidator

HEADER = "Rfpa-Advice"
names_controls = ContextVar("names_controls", default=False)
COMMAND = re.compile(r"`rfpa [^`]*`|(?<![^\s`(])--[a-z][a-z-]+(?![\w-]|\.\w)")

_VIEWS = {
    "buildings": "Buildings",
    "find": "Search",
    "log": "Changes",
    "projects": "The Project filter",
    "query --list": "Queries",
    "retired": "The tab Retired plans, under Changes,",
    "types": "Types",
}
_CONTROLS = {
    **{rf"`rfpa {command}`(?= lists)": view for command, view in _VIEWS.items()},
    r"`rfpa history` says why, and .*": "It can be brought back under Changes, from Retired plans.",
    r'list them with `rfpa find "needs review"`[^.]*': "settle each under Review",
    r"set it with `rfpa set PLAN --north[^.]*": "set it under Review",
    r"`rfpa categorize --refresh`": "a refresh by whoever runs this library",
    r" in `rfpa serve`": "",
    r"use --replace\b": "upload it with Replace ticked",
    r"ingest it with --supersedes (.+)": r"upload it with \1 under Supersedes",
    r"--supersedes(?= goes)": "Supersedes",
    r"or --project\b": "or to another project",
    r"ingest its file again with --project": "upload its file to another project",
    r"its earlier --north(.*); give it again": r"the north that it was given earlier\1; set it again",
    r"give --unit": "choose its Unit",
    r"use --same-as": "mark one as the same as the other",
    r"use --north": "press Correct, and turn the arrow",
    r"use --reviewed or --room NAME=TYPE": "settle it under Review",
    r"correct a room's type with --room NAME=TYPE": "press Correct, and change a room's type",
    r"Use --force to remove it all the same; .*": "Press Remove again to see all that would be lost.",
}
_QUOTED = re.compile(r"""(?<!\w)'[^']*'(?!\w)|“[^”]*”""")
_CLAUSES = re.compile(r"(?=; )|(?<=[.?])(?= [A-Z`])")


def in_controls(message: str) -> str:
    """A message that names no command. What it quotes is a user's own text, and is not taken for one.

    >>> in_controls("There is no change 7. `rfpa log` lists them.")
    'There is no change 7. Changes lists them.'
    >>> in_controls("reading it was stopped after 60 s; --timeout allows longer")
    'reading it was stopped after 60 s'
    """
    quotes = _QUOTED.findall(message)
    places = iter(range(len(quotes)))
    bare = _QUOTED.sub(lambda _: f"'{next(places)}'", message)
    if not COMMAND.search(bare):
        return message
    for pattern, words in _CONTROLS.items():
        bare = re.sub(pattern, words, bare)
    kept, *rest = _CLAUSES.split(bare)
    for clause in rest:
        if not COMMAND.search(clause):
            kept += clause
        elif clause.startswith(";") and clause.endswith("."):
            kept += "."
    return re.sub(r"(?<!\w)'(\d+)'(?!\w)", lambda place: quotes[int(place[1])], kept)


def worded(message: str) -> str:
    """A message, for whoever sent the request in hand."""
    return in_controls(message) if names_controls.get() else message


Advice = Annotated[str, AfterValidator(worded)]
"""The type of a response's field that may hold advice."""
