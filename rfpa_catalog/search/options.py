"""The options of a search, such as `--bedrooms 2:3` and `--where status=built`, read into conditions."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, cast

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search.conditions import MEASURES
from rfpa_catalog.search.names import names_for, own_fields
from rfpa_catalog.search.tree import STEP, Between, Condition, Count, Field, Measure, Named, Not, Room, Span
from rfpa_catalog.store.disclosure import check_askable
from rfpa_catalog.store.properties import PLAN, PREFIX
from rfpa_catalog.store.store import Store
from rfpa_catalog.text import first_few, parse_value, suggestion

Range: TypeAlias = float | str | tuple[float | None, float | None]
"""A number, a pair, or text such as `2`, `60:75` or `3:`."""

_COUNTS = {"bedrooms": "bedroom", "bathrooms": "bathroom", "balconies": "balcony"}
_AREA_TOLERANCE = 0.05  # `--area 70` is within this share of 70
_LARGEST_NUMBER = 1e6
_COMPARISON = re.compile(r"\s*(!=|>=|<=|=|>|<)\s*(.*)", re.DOTALL)


class Filters(TypedDict, total=False):
    """The options that narrow a search, beside its phrase.

    Attributes:
        where: Properties with their values or ranges, or texts such as `status=built` and `cost>=200`.
        conditions: More phrases. Each is read by itself, so no "without" in one reaches another.
    """

    bedrooms: Range | None
    bathrooms: Range | None
    balconies: Range | None
    area: Range | None
    project: str | None
    category: str | None
    where: Mapping[str, Any] | Sequence[str] | None
    conditions: Sequence[str] | None


def read_options(store: Store, filters: Filters, notes: list[str]) -> Iterator[Condition]:
    """The conditions of all options but `conditions`. It adds to `notes` what the user should know."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise UsageError(
            f"There is no filter {unknown.pop()!r}. There are {', '.join(Filters.__annotations__)}."
        )
    for option, room_type in _COUNTS.items():
        if (count := cast("Range | None", filters.get(option))) is not None:
            yield Count(Room(room_type), _option_span(count, whole=True))
    if (area := filters.get("area")) is not None:
        low, high = _option_span(area, whole=False)
        tolerance = _AREA_TOLERANCE * (low == high)
        yield Measure("area", Span(low * (1 - tolerance), high * (1 + tolerance)))
    if (project := filters.get("project")) is not None:
        store.scope(project)
        yield Named("project", project)
    if category := filters.get("category"):
        yield Named("category", category)
    where = filters.get("where") or ()
    if isinstance(where, Mapping):
        yield from (_property(store, key, "=", value, notes) for key, value in where.items())
    else:
        yield from (
            _property(store, *_split(text), notes) for text in ([where] if isinstance(where, str) else where)
        )


def check_key(store: Store, key: str) -> None:
    """Refuse a key that is neither one of the catalog's properties nor an own field that the viewer sees."""
    check_askable(store, None, [key])
    if key not in PLAN and not store.read("search/has_field", key=key, value=None):
        own = own_fields(store)
        hint = suggestion(key, [*own, *(each for each in PLAN if not each.startswith(PREFIX))])
        hint = hint or (f" The own fields are {first_few(own, most=12)}." if own else "")
        raise UsageError(f"No plan has a field called {key!r}.{hint}")


def _split(text: str) -> tuple[str, str, Any]:
    if not (match := _COMPARISON.search(text, 1)):
        raise UsageError(f"{text!r} is not of the form key=value, key=low:high or key>=value.")
    return text[: match.start()], match[1], parse_value(match[2])


def _property(store: Store, key: str, sign: str, value: Any, notes: list[str]) -> Condition:
    """A comparison of one property. Text that a plan has, such as `1:50`, is that text and no range."""
    if sign == "!=":
        return Not(_property(store, key, "=", value, notes))
    check_askable(store, None, [key])
    is_figure = key in _COUNTS or key in MEASURES
    items = value if isinstance(value, list | tuple) else [value]
    if value is None or not all(_is_plain(item) for item in items):
        raise UsageError(f"{key} cannot be compared with {value!r}.")
    if sign == "=" and isinstance(value, list):
        check_key(store, key)
        return Field(key, cast("Any", tuple(value)))
    may_be_held = sign == "=" and not is_figure and not isinstance(value, tuple)
    if may_be_held and store.read("search/has_field", key=key, value=value):
        return Field(key, value)
    check_key(store, key)
    if sign == "=" and isinstance(value, str) and (match := _COMPARISON.match(value)):
        return _property(store, key, match[1], parse_value(match[2]), notes)
    if sign != "=":
        ends: tuple[Any, ...] = (value, None) if ">" in sign else (None, value)
    elif isinstance(value, tuple):
        ends = value
    elif is_figure:
        ends = _ends(value) * (1 + (len(_ends(value)) == 1))
    elif isinstance(value, str) and value.count(":") == 1:
        ends = tuple(value.split(":"))
    else:
        held = dict(names_for(store, str(value)).fields).get(key, ())
        near = suggestion(str(value), [each for each in held if isinstance(each, str)])
        notes.append(f"no plan's {key} is {value!r}" + near.replace(" Did", "; did").removesuffix("?"))
        return Field(key, value)
    return _range(key, ends, strict=sign in ("<", ">"), is_figure=is_figure)


def _range(key: str, ends: Sequence[Any], *, strict: bool, is_figure: bool) -> Condition:
    """A property between two ends, of which one may be missing. They are text unless both are numbers."""
    texts = ["" if end is None else str(end).strip() for end in ends]
    numbers = [
        _number(text) if text else limit for text, limit in zip(texts, (-math.inf, math.inf), strict=False)
    ]
    if len(texts) != 2 or not any(texts) or (is_figure and None in numbers):
        raise UsageError(f"{key} needs a value or a range, such as {key}=2, {key}=60:75 or {key}>=3.")
    (low, high), (first, last) = numbers, texts
    if low is None or high is None:
        if last and first.lower()[: len(last)] > last.lower():
            raise _backwards(first, last)
        return Not(Between(key, last, first)) if strict else Between(key, first, last)
    if low > high:
        raise _backwards(first, last)
    whole = key in _COUNTS or key in ("storeys", "bedspaces", "entrance_floor")
    low, high = low + STEP * strict, high - STEP * strict
    if whole:
        low, high = (
            each if math.isinf(each) else f(each) for each, f in ((low, math.ceil), (high, math.floor))
        )
    if not is_figure:
        return Field(key, Span(low, high))
    span = Span(low if key == "entrance_floor" else max(low, 0), high)
    if span.low > span.high:
        raise UsageError(f"No plan's {key} can be that.")
    return Count(Room(_COUNTS[key]), span) if key in _COUNTS else Measure(key, span)


def _option_span(given: Range, *, whole: bool) -> Span:
    ends = _ends(given)
    numbers = [_number(str(end)) for end in ends if end not in (None, "")]
    found = [number for number in numbers if number is not None and number >= 0]
    if len(ends) > 2 or not found or len(found) < len(numbers):
        raise UsageError(f"{given!r} is no number or range. Write 2, 60:75, 3: or :80.")
    if found[0] > found[-1]:
        raise _backwards(f"{found[0]:g}", f"{found[-1]:g}")
    if found[-1] > _LARGEST_NUMBER or (whole and any(number % 1 for number in found)):
        raise UsageError(f"No plan has {found[-1]:g} of those. Give a whole number, such as 2.")
    return Span(0 if ends[0] in (None, "") else found[0], math.inf if ends[-1] in (None, "") else found[-1])


def _ends(given: Any) -> tuple[Any, ...]:
    if isinstance(given, str):
        return tuple(re.split(r":|(?<=\d)-", given))
    return tuple(given) if isinstance(given, tuple | list) else (given,)


def _number(text: str) -> float | None:
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None


def _is_plain(value: Any) -> bool:
    """Whether Neo4j can take it as a parameter, or it is the missing end of a range."""
    return value is None or isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**63)


def _backwards(low: str, high: str) -> UsageError:
    return UsageError(f"The range from {low} to {high} runs backwards. Did you mean {high} to {low}?")
