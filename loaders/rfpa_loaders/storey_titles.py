"""The storey that a title names, in the languages of the vocabulary."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from rfpa_catalog.reading.vocabulary import fold, spaced

# A block's typical floor, an attic and a flat roof: above whichever storeys there are.
TYPICAL, ATTIC, ROOF = 997, 998, 999

# Case and accents do not matter in these.
_FLOOR = (
    r"(flo+r|flr|fl|store?y|level|(ober)?geschoss|og|stock|étage|niveau|verdieping|planta|piso|nivel|andar"
    r"|pavimento|pavto|pav|piano|våning|etasje|sal|kerros|krs|piętro|этаж\w?|kat|lantai|lt|etaj|np|nadstropje"
    r"|sprat|emelet|tầng|lầu|الدور|الطابق|طبقه)\.?"
)
_ORDINALS = (
    r"f(ir|ri)st|ist|erste[rs]?|premier|eerste|primer[ao]?|primeir[ao]|primo|перв\w+|birinci|satu|i|(ال)?أول"
    r"|upper|alta|superior|sup|atas",
    r"sec[ou]+nd[oe]?|iind|zweite[rs]?|deuxième|tweede|segund[ao]|втор\w+|ikinci|dua|ii|الثاني|دوم",
    r"third|iiird|dritte[rs]?|troisième|derde|tercer[ao]?|terceir[ao]|terzo|трет\w+|tiga|iii|الثالث|سوم",
    r"fou?rth|vierte[rs]?|cuart[ao]|iv",
    "fifth|quint[ao]",
    "sixth|sext[ao]",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
)
_NAMED = {
    -1: r"(basement|cellar|lower( ground)?) (flo+r|level|plan)|^basement$|(unter|keller)geschoss|[uk]g"
    r"|sous.sol|(semi)?sótano|souterrain|interrato|kellarikerros|källarplan|подвала?|sub.?solo|bodrum"
    r"|piwnic[ay]|suterén|tầng hầm|البدروم",
    0: r"(gr[oau]+n?[dg]|grd|gr\.?|main|stilt) ?(flo+r|flr|fl|level|plan)|g\.? ?f\.? (flo+r|plan)"
    r"|erdgeschoss|eg|rez.de.chaussée|r\.?d\.?c|begane grond|planta baja|térre[oa]|pav\w*\.? inferior"
    r"|piano terra|bottenvåning|stueetage|stueplan|alakerta|parterr?[eu]?|zemin kat|přízemí|prízemie"
    r"|pritličj[ae]|prizemlj[ae]|földszinti?|ισ[οό]γε[ιί]ου?|lantai (dasar|bawah)|trệt|الأرضي|همکف",
    ATTIC: r"(attic|loft|top) (flo+r|level|plan)|dachgeschoss|attikageschoss|dg|combles|ullakko|poddasz[ae]"
    r"|podkroví|mansard[aă]?|çatı kat|sótão",
    ROOF: r"(terrace|roof|roof ?top|roof deck|mumty) flo+r|(terrace|roof deck|mumty) plan"
    r"|(planta|de) azoteas?",
    1: r"^(grundriss )?(obergeschoss|og)|^(plan )?(de l.|d.)?étage$|^verdieping$|f\.? ?f\.? plan"
    r"|övervåning|yläkerta|upstairs|rzut piętra|^piętro$|^plan etaj$",
}
_TYPICAL = (
    r"\btyp(ical|\.)? (flo+r|level|storey)|regelgeschoss|étage (courant|type)"
    r"|(planta|piso|piano|pav\w*\.?|andar) (tipo|típic[ao])|normal kat|типовой этаж|标准层|المتكرر"
)
_NUMBER_FIRST = (
    rf"(?<![\w.:])(-?\d\d?) ?((\.|st|nd|rd|th|er|e|ème|°|(r|d|t|er)?[oa]|-?й|-?го)\.? ?{_FLOOR}"
    r"|og|krs|этаж\w?|piętro)(?!\w)|^(\d\d?) ?(f\b|階|层)"
)
_NUMBER_LAST = rf"\b(?!fl\b|fl\d|lt ?-)({_FLOOR} ?|r ?\+ ?)(-?\d{{1,3}})(?![.,:]?\d| ?[x×])"
_CHINESE = "一二三四五六七八九"


@lru_cache(maxsize=65_536)
def storey_number(title: str) -> int | None:
    """The storey that a title names, with the ground floor as 0, or `TYPICAL`, `ATTIC` or `ROOF`; else None.

    >>> [storey_number(title) for title in ("2. Obergeschoss", "GROUND FLOOR PLAN", "Level -1", "Floor plan")]
    [2, 0, -1, None]
    """
    text = spaced(title)
    if below := re.search(r"\b(\d)\.? ?(ug|untergeschoss)\b", text):
        return -int(below[1])
    if chinese := re.search(f"地下|(?<!十)([首底{_CHINESE}])[层層楼](?!梯)", text):
        return max(_CHINESE.find(chinese[1]), 0) if chinese[1] else -1
    return next(
        (_number(found, number) for each, number in _patterns() if (found := each.search(text))), None
    )


def _number(found: re.Match[str], number: int | None) -> int:
    return int(re.findall(r"-?\d+", found[0])[0]) if number is None else number


@cache
def _patterns() -> list[tuple[re.Pattern[str], int | None]]:
    """Each pattern in the order in which they are tried, with its storey; None where it holds the number."""
    patterns = [
        (_TYPICAL, TYPICAL),
        (_NUMBER_FIRST, None),
        *((rf"\b({words})\b", number) for number, words in _NAMED.items()),
        *(
            (rf"\b(({words}) {_FLOOR}|{_FLOOR} ({words}))(?!\w)", number)
            for number, words in enumerate(_ORDINALS, 1)
        ),
        (_NUMBER_LAST, None),
    ]
    return [(re.compile(fold(pattern)), number) for pattern, number in patterns]
