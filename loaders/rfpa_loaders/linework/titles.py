"""What the title of a view says: that it is a plan, of which storey, or a section or a second plan."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from rfpa_catalog.reading.vocabulary import fold
from rfpa_loaders.storey_titles import ROOF, TYPICAL, storey_number

# All are matched against text without its case and accents.
_NO_PLAN = re.compile(
    r"\b(sections?|sectional|sec\.? ?[a-z] ?- ?[a-z]|el[ei]v[ae]tions?|details?|enlarged|key ?plan"
    r"|(side|front|rear|back) view|coupe|facade|doorsnede|alzado|seccion|cortes?|fachada|elevacao|elevacion"
    r"|vista (frontal|lateral|posterior)|detal[hl]e|sezione|prospetto|przekroj|elewacja|rez [a-z1-9]|pohled"
    r"|pohlad|prerez|presek|metszet|sectiune|fatada|kesiti?|gorunusu?|potongan|tampak|mat (cat|dung)|разрез"
    r"|фасад|قطاع|واجهه)\b|schnitt|ansicht|fassade|剖面|立面|断面"
)
_SECOND_PLAN = re.compile(
    r"ceiling|elec?tri|lighting|wiring|power|furniture|plumbing|drainage|sanitary|heating|hvac|\broof plan"
    r"|flooring|tiling|framing|foundation|column|beam|cent(re|er) ?line|e?struc?tur|decken|elektr|moblier"
    r"|hidraul|hidrossan|esgoto|cobertura|mobiliario|instala[cl]|cimentac|plafon|tesisat|pondasi|listrik"
    r"|天花|顶棚|地面|插座|开关"
)
_SUPERSEDED = re.compile(r"^(?!.*propos).*(\bexist[ei]n|demoli|bestand|estado actual|stato di fatto|原始)")
_ROOF = re.compile(r"\broof|cobertura|cubierta|techos|\batap\b|toiture|dachaufsicht|屋顶|屋面")
_PLAN = re.compile(
    r"\b(plan|plani|planta|pianta|rzut|pudorys|podorys|tloris|osnova|alaprajz|denah|mat bang|план|مسقط)\b"
    r"|grundriss|plattegrond|平面"
)
_VARIANT = re.compile(
    r"\b(option|variante?|alternative?|type|typ|tipo|block|bloco|blok|wing|tower|torre|building|house|haus"
    r"|casa|villa|plot|flat|unit|apartment)[ .:#-]*(\d+[a-z]?|[a-z]\d*)\b|\b([a-z])[ -](wing|block|blok)\b"
)
_ABOVE_GROUND = re.compile(r"(ober|unter)geschoss|\b[ou]g\b|etage|verdieping|pietro|nadstropje|andar")
_SEVERAL = re.compile(r"(\d(st|nd|rd|th|\.|o)?|geschoss) ?(-|–|&|,|to|and|bis|ao?) ?\d")
_LONGEST = 80  # characters


@lru_cache(maxsize=65_536)
def is_title(text: str, *, names_a_room: bool = False) -> bool:
    """Whether a text is the title of a view. "Kitchen detail" is one, and "Ground floor WC" names a room."""
    if len(text) > _LONGEST:
        return False
    drawn = _NO_PLAN.search(fold(text)) or (_PLAN.search(fold(text)) and "open" not in text.casefold())
    return bool(drawn) or (not names_a_room and storey_number(text) is not None)


def shows_no_plan(title: str) -> bool:
    """Whether a title is that of a section, an elevation, a detail or a key plan."""
    return _NO_PLAN.search(fold(title)) is not None and not _PLAN.search(_NO_PLAN.sub("", fold(title)))


def is_second_plan(title: str) -> bool:
    """Whether a title is that of a plan redrawn for its ceiling, wiring, furniture or structure."""
    return _SECOND_PLAN.search(fold(title)) is not None


def is_superseded(title: str) -> bool:
    """Whether a title is that of a plan as it was before it is altered."""
    return _SUPERSEDED.search(fold(title)) is not None


def is_roof(title: str) -> bool:
    """Whether a title is that of a roof or a roof terrace."""
    return storey_number(title) == ROOF or _ROOF.search(fold(title)) is not None


def count_from_ground(titles: Sequence[str], titled: set[int]) -> bool:
    """Whether a building's titles tell how far above the ground each storey is.

    A "first floor" is on the ground in America, so it tells only where `titled`, the storeys that the whole
    file names, has a ground floor too. A view that stands for several storeys has no one number.

    >>> [count_from_ground([title], {1, 2}) for title in ("1. OG", "First floor", "1.-4. OG")]
    [True, False, False]
    """
    storeys = {fold(title): level for title in titles if (level := storey_number(title)) is not None}
    if any(level == TYPICAL or _SEVERAL.search(title) for title, level in storeys.items()):
        return False
    return any(0 in titled or _ABOVE_GROUND.search(title) for title in storeys)


def variant(title: str) -> str:
    """The words by which a title tells its building from others that look alike.

    >>> variant("Option B: ground floor"), variant("Ground floor")
    ('option b', '')
    """
    found = _VARIANT.search(fold(title))
    return found[0] if found else ""
