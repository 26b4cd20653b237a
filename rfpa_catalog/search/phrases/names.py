"""Finding, in a phrase, the names of projects, files and plans, and own fields with their values.

A name is taken where the phrase marks it, with quotes or a word such as "project", and otherwise only where
the phrase cannot be read without it. So a project called "South Terrace" does not capture `south terrace`.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from rfpa_catalog.search.phrases.words import UnreadError, Word, plain
from rfpa_catalog.search.tree import AnyOf, Condition, Field, Named, Names
from rfpa_catalog.text import suggestion

_MARK = re.compile(r'\b(?P<what>project|file|named|called|field)s?\b[\s:=]*"?|(?<![\w"])"(?=\S)')
_CATEGORY = re.compile(r"\bcategory[\s:=]+([0-9][\w/-]*)")
_BEFORE_VALUE = re.compile(
    r"(?:[\s:=<>]|!=|\b(?:is|not|or|of|from|up|to|until|since|before|after|between|and)\b)*"
)
_GIVEN_VALUE = re.compile(r'"([^"]*)"|([0-9]{4}-[01][0-9](?:-[0-3][0-9])?)\b')
_MARKED = {"project": "project", "file": "file", "named": "plan", "called": "plan", "field": "field"}


class _Mention(NamedTuple):
    """A name where it stands in a phrase, with what kind of thing it names and what it asks."""

    start: int
    end: int
    what: str
    name: str
    asks: Condition | str


def marked_names(phrase: str, names: Callable[[], Names]) -> list[Word]:
    """The names that the phrase marks as such. Raises `UnreadError` for one that the catalog lacks."""
    text = plain(phrase)
    found = [
        Word("NAME", Named("category", phrase[slice(*match.span(1))]), *match.span())
        for match in _CATEGORY.finditer(text)
    ]
    for mark in _MARK.finditer(text):
        if any(word.start <= mark.start() < word.end for word in found):
            continue
        what = _MARKED.get(mark["what"])
        held = _mentions(phrase, names(), what)
        keys = [
            each
            for each in held
            if each.what == "field" and _BEFORE_VALUE.fullmatch(text, each.end, mark.start())
        ]
        if not what and (key := _longest(phrase, keys, names())):  # status is "built"
            found += _with_values(phrase, key)
        elif name := _longest(
            phrase, [each for each in held if each.start == mark.end()], names(), is_exact=True
        ):
            found += _with_values(phrase, replace(name, start=mark.start()))
        elif what and (
            name := _longest(phrase, [each for each in held if each.end == mark.start() - 1], names())
        ):
            found = [word for word in found if word.end <= name.start] + [replace(name, end=mark.end("what"))]
        elif what:
            wanted = re.split('[,;"”]', phrase[mark.end() :])[0].strip()
            near = suggestion(wanted, [name for kind, name, _ in _held(names()) if kind == what])
            missing = Word("NAME", None, mark.end(), mark.end() + len(wanted))
            raise UnreadError(f"There is no {what} called {wanted!r}.{near}", missing)
    return found


def name_at(phrase: str, at: int, names: Names) -> list[Word]:
    """The longest name that covers a place in the phrase, with the values that follow a field's name."""
    covering = [each for each in _mentions(phrase, names, None) if each.start <= at < each.end]
    # The 70 of "over 70" is not the plan of that name.
    name = _longest(phrase, [each for each in covering if not each.name.isdigit()], names)
    return _with_values(phrase, name) if name else []


def all_names(names: Names) -> list[str]:
    """Every name and text value, to suggest from."""
    return [name for _, name, _ in _held(names)]


def _held(names: Names) -> Iterator[tuple[str, str, Condition | str]]:
    """Each name, with what it names and what it asks; a field's own name asks nothing by itself."""
    held: dict[Literal["project", "file", "plan"], tuple[str, ...]]
    held = {"project": names.projects, "file": names.files, "plan": names.plans}
    for what, some in held.items():
        yield from ((what, name, Named(what, name)) for name in some)
    for key, values in names.fields:
        yield "field", key, key
        yield from (("value", value, Field(key, value)) for value in values if isinstance(value, str))


def _places(name: str, text: str) -> Iterator[tuple[int, int]]:
    """Where a name stands in a plain phrase: as it is written, or with other spaces and hyphens."""
    parts = re.findall(r"[^\W_]+", written := plain(name))
    if written.strip() and all(part in text for part in parts):
        loose = r"[\s_.-]*".join(parts) or "(?!)"
        yield from (
            match.span() for match in re.finditer(rf"(?<!\w)(?:{re.escape(written)}|{loose})(?!\w)", text)
        )


def _mentions(phrase: str, names: Names, what: str | None) -> list[_Mention]:
    """Each place where a name stands: of any kind, or of one."""
    text = plain(phrase)
    held = [each for each in _held(names) if what in (None, each[0])]
    return [_Mention(start, end, *each) for each in held for start, end in _places(each[1], text)]


def _longest(phrase: str, mentions: list[_Mention], names: Names, *, is_exact: bool = False) -> Word | None:
    """The longest of some mentions, as a word. With `is_exact`, "mill" is not also "Mill"."""
    if not mentions:
        return None
    start, end, *_ = max(mentions, key=lambda each: each.end - each.start)
    found = [each for each in mentions if (each.start, each.end) == (start, end)]
    exact = [each for each in found if is_exact and each.name == phrase[start:end]]
    meant = list(dict.fromkeys(each.asks for each in exact or found))
    said = phrase[start:end]
    end += plain(phrase[end : end + 1]) == '"'
    if keys := [asked for asked in meant if isinstance(asked, str)]:
        return Word("KEY", (keys[0], dict(names.fields)[keys[0]]), start, end)
    fields = {asked.key for asked in meant if isinstance(asked, Field)}
    if len(fields) > 1 or (fields and any(isinstance(asked, Named) for asked in meant)):
        ways = sorted(
            fields | {asked.what.replace("plan", "named") for asked in meant if isinstance(asked, Named)}
        )
        raise UnreadError(
            f"“{said}” names several things. Say {' or '.join(f'“{way} {said}”' for way in ways)}.",
            Word("NAME", None, start, end),
        )
    conditions = tuple(asked for asked in meant if not isinstance(asked, str))
    return Word("NAME", conditions[0] if len(conditions) == 1 else AnyOf(conditions), start, end)


def _with_values(phrase: str, name: Word) -> list[Word]:
    """A name; and after a field's name, the values of it that follow: `status built or planned`."""
    found, text = [name], plain(phrase)
    while name.kind == "KEY" and (gap := _BEFORE_VALUE.match(text, found[-1].end)):
        if len(found) > 1 and gap[0].strip() not in ("or", "to", "and"):
            break
        at, values = gap.end(), name.value[1]
        spelled: dict[str, str | bool] = {"true": True, "yes": True, "false": False, "no": False}
        spelled = spelled if any(isinstance(value, bool) for value in values) else {}
        spelled |= {value: value for value in values if isinstance(value, str)}
        quote = text[at : at + 1] == '"'
        ends = [
            (end, each == phrase[start:end], each)
            for each in spelled
            for start, end in _places(each, text)
            if start == at + quote and (not quote or text[end : end + 1] == '"')
        ]
        if ends:
            end, _, each = max(ends)
            if each == "no" and re.match(r" \w", text[end:]):  # "sold no balcony"
                break
            found.append(Word("VALUE", spelled[each], at, end + quote))
        elif quoted := _GIVEN_VALUE.match(text, at):
            found.append(Word("VALUE", phrase[slice(*quoted.span(quoted.lastindex or 0))], *quoted.span()))
        else:
            break
    return found
