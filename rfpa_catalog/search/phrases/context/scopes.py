"""The "or" and the brackets that people leave unspoken: "studios and 1 beds", "no ground floor studios"."""

from dataclasses import replace

from rfpa_catalog.search.phrases.context.place import (
    EDGE,
    FIGURE,
    Place,
    Rules,
)
from rfpa_catalog.search.phrases.words import Word


def _counts_bedrooms(place: Place) -> bool:
    """Whether a count of the plan's bedrooms comes next: "2 bed", "studio"."""
    return place.ahead().kind == "STUDIO" or place.ahead(*FIGURE, "OR").kind == "BED"


def _bedroom_counts(place: Place) -> list[Word]:
    """No plan is both, so "studios and 1 beds" is either."""
    if place.word.value in ("stop", "but") or place.back("HOME", "PEOPLE", "NUMBER").kind not in (
        "BED",
        "STUDIO",
    ):
        return [place.word]
    if place.ahead().kind == "AND" and _counts_bedrooms(place.beyond(place.ahead())):
        return []
    is_plain = place.ahead().kind != "CMP" and place.back("HOME", "BED", "NUMBER").kind not in (
        "CMP",
        "AFTER",
    )
    is_denied = place.word.kind == "COMMA" and place.back("HOME", "BED", "STUDIO", "NUMBER").kind == "NO"
    return [place.word.as_a("OR") if _counts_bedrooms(place) and is_plain and not is_denied else place.word]


def _names_plans(word: Word) -> bool:
    """Whether a word is a kind of plan in the plural: "flats", "houses", "maisonettes"."""
    said = word.text.lower()
    is_kind = word.kind in ("HOME", "STUDIO", "FLOOR", "CLOSE") or word.value == "house"
    return is_kind and said.endswith("s") and not said.startswith(("stor", "floor", "level"))


def _and(place: Place) -> list[Word]:
    """ "Houses and maisonettes" lists both kinds."""
    end = place.ahead("CMP", "NUMBER", "BED", "ORDINAL", "FLOOR", "ASPECT", "FACT", "HOME", "STUDIO", "OPEN")
    run = place.rest if end is EDGE else place.rest[: place.rest.index(end)]
    if _names_plans(place.back()) and any(map(_names_plans, run)) and place.choices.either(True):
        return _parallel(place._replace(word=place.word.as_a("OR")))
    return _bedroom_counts(place)


def _parallel(place: Place) -> list[Word]:
    """ "1 bed with study or 2 bed with balcony" has two halves, each of which begins with its bedrooms."""
    if not _counts_bedrooms(place):
        return [place.word]
    start = max((at + 1 for at, word in enumerate(place.done) if word.kind in ("COMMA", "OPEN")), default=0)
    end = next((at for at, word in enumerate(place.rest) if word.kind in ("COMMA", "CLOSE")), len(place.rest))
    halves = place.done[start:], place.rest[:end]
    said = [
        [word.kind for word in half if word.kind not in (*FIGURE, "BED", "STUDIO", "PEOPLE", "OR", "NAME")]
        for half in halves
    ]
    has_house = "FACT" in said[1][:1] and said[0] == ["HOME"]
    if not (has_house or all(set(each) - {"HOME"} for each in said)) or not _counts_bedrooms(
        place._replace(rest=halves[0])
    ):
        return [place.word]
    place.done.insert(start, place.word.as_a("OPEN"))
    place.rest.insert(end, place.word.as_a("CLOSE"))
    return [place.word.as_a("CLOSE"), place.word, place.word.as_a("OPEN")]


def _denied_plans(place: Place) -> list[Word]:
    """ "No ground floor studios" leaves out the plans that are both."""
    run = []
    for word in place.rest:
        if word.kind not in (
            "ASPECT",
            "SIDE",
            "FACING",
            "ORDINAL",
            "FLOOR",
            "FACT",
            "NUMBER",
            "BED",
            "STUDIO",
            "HOME",
        ):
            break
        run.append(word)
        if word.kind in ("HOME", "STUDIO", "BED") or word.value == "house":
            terms = sum(each.kind in ("ASPECT", "FACING", "FLOOR", "FACT", "BED", "STUDIO") for each in run)
            is_head = word.plural or place.beyond(word).ahead().kind == "HOME" or word.kind == "HOME"
            if terms > 1 and place.choices.either(place.word.value == "no" and is_head):
                place.rest.insert(len(run), word.as_a("CLOSE"))
                return [place.word, replace(place.word, kind="OPEN")]
            if is_head:
                break
    return [place.word]


SCOPES: Rules = {"AND": _and, "COMMA": _bedroom_counts, "OR": _parallel, "NO": _denied_plans}
