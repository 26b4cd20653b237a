"""Reading what architects type, and refusing the rest."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from rfpa_catalog.errors import PhraseError, UsageError
from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.search.phrases import completions, read_phrase, reading_words, vocabulary
from rfpa_catalog.search.tree import NONE, Count, Faces, Feature, Linked, Names, Not, Room, Span
from tests.search.phrases.trees import NAMES


def lines_of(name):
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()[1:]


def readings():
    for line in lines_of("readings.txt"):
        if not line.startswith(" "):
            meant = line
        else:
            yield line.strip(), meant


def read(phrase):
    return read_phrase(phrase, lambda: NAMES)


@pytest.mark.parametrize(("phrase", "meant"), list(readings()))
def test_reading(phrase, meant):
    assert reading_words(read(phrase)) == meant


@pytest.mark.parametrize("marked", lines_of("refusals.txt"))
def test_refusal_points_at_the_words_at_fault(marked):
    phrase = marked.replace("⟦", "").replace("⟧", "")
    with pytest.raises(PhraseError) as refusal:
        read(phrase)
    assert (refusal.value.start, refusal.value.end) == (marked.index("⟦"), marked.index("⟧") - 1)


@pytest.mark.parametrize("page", ["guide/find.md", "reference/phrases.md"])
def test_the_phrases_in_the_docs_are_read(page):
    text = (Path(__file__).parents[3] / "docs" / page).read_text(encoding="utf-8")
    tables = re.findall(r"^\|.* As in .*\n((?:\|.*\n)+)", text, re.MULTILINE)
    cells = [row.split("|")[2] for table in tables for row in table.splitlines()]
    phrases = [phrase for cell in cells for phrase in re.findall("`(.+?)`", cell)]
    assert len(phrases) > 20
    assert all(reading_words(read(phrase)) != "all plans" for phrase in phrases)


def test_a_phrase_is_a_tree():
    assert read("2 bed without study, balcony not facing north off the lounge, dual aspect").conditions == (
        Count(Room("bedroom"), Span(2, 2)),
        Count(Room("study"), NONE),
        Count(Room("balcony", (Not(Faces(("N",))), Linked("door", Room("living"))))),
        Feature("dual_aspect"),
    )


@pytest.mark.parametrize(
    ("phrase", "message", "nearest"),
    [
        ("2 badroom", "Did you mean 'bedroom'", "2 bedroom"),
        ("2 bed south", "Say what lies south", "2 bed south balcony"),
        ("2 bed in project Mil Lane", "no project called", "2 bed in project Mill Lane"),
        ("stauts built", "Did you mean 'status'", "status built"),
        ("over 70", "70 what", "over 70 m²"),
        ("2 bed, wheelchair", "turning circle", "2 bed, hall at least 1.2 m wide"),
    ],
)
def test_a_refusal_offers_the_nearest_phrase(phrase, message, nearest):
    with pytest.raises(PhraseError, match=message) as refusal:
        read(phrase)
    assert nearest in refusal.value.nearest


@pytest.mark.parametrize(
    ("phrase", "other"),
    [
        ("2 bed with balcony under 70 m2", "2 bedrooms; a balcony of under 70 m²"),
        ("2 bedrooms with balcony", "2 bedrooms with a door to a balcony"),
        ("T3", "3 bedrooms"),
        ("kitchen in the south-east", "a kitchen facing south-east"),
        ("balcony or terrace over 10 m2", "a balcony or (a terrace of over 10 m²)"),
        ("on the 3rd floor", "on floor 2"),
        ("without balcony and study", "no balcony; a study"),
        ("bedrooms over 12 m2", "a bedroom of over 12 m²"),
    ],
)
def test_another_natural_reading_is_offered(phrase, other):
    assert other in read(phrase).alternatives
    assert reading_words(read(other)) == other


@pytest.mark.parametrize(
    ("phrase", "note"),
    [
        ("3.5 Zimmer", "Switzerland"),
        ("2 bed on 3rd floor", "the ground floor is 0"),
        ("2 bed appartment", "“appartment” is taken as “apartment”"),
        ("3 bed house", "its own front door"),
    ],
)
def test_a_convention_is_said(phrase, note):
    assert any(note in each for each in read(phrase).notes)


@pytest.mark.parametrize("word", ["garbage", "widow", "shaded", "power", "simple", "ballroom", "badroom"])
def test_a_word_is_never_mended_into_another_meaning(word):
    assert vocabulary.mended(word) is None


def test_names_are_not_fetched_for_a_phrase_without_any():
    assert read_phrase("2 bed with south terrace", names=pytest.fail).conditions


def test_a_value_of_two_fields_is_refused():
    names = Names(fields=(("status", ("built",)), ("phase", ("built",))))
    with pytest.raises(PhraseError, match="several things") as refusal:
        read_phrase("built 2 beds", lambda: names)
    assert refusal.value.nearest == ("phase built 2 beds", "status built 2 beds")


def test_no_two_entries_of_the_vocabulary_are_spelled_alike():
    kinds = {entry.kind for entry in vocabulary.entries().values()} - {"QUERY"}
    for entry in (each for kind in kinds for each in vocabulary.spellings(kind)):
        assert vocabulary.entries()[vocabulary.key_of(entry.spelling)][:2] == entry[:2]


def test_each_named_query_is_reached_by_its_first_words():
    for query in named_queries().values():
        for words in query.words[:1]:
            assert read(f"2 bed with {words}").conditions[1:] == (Feature(query.name),)


@pytest.mark.parametrize(
    "phrase", ["2 bed " * 100, "big " * 120, "(" * 240 + "den" + ")" * 240, "den " + "1 m2 or " * 60 + "1 m2"]
)
def test_a_phrase_past_the_limits_is_refused_unparsed(phrase):
    with pytest.raises(UsageError, match=r"limit|Too much"):
        read(phrase)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("2 bed with balc", "2 bed with balcony"),
        ("dual a", "dual aspect"),
        ("2 bed in ald", "2 bed in Alder Court"),
        ("2 bed, ", "2 bed, balcony"),
        ("status b", "status built"),
    ],
)
def test_completions_finish_a_phrase(typed, first):
    found = completions(typed, lambda: NAMES)
    assert found[0] == first
    assert len({read(each).conditions for each in found}) == len(found)


@pytest.mark.slow
def test_any_words_are_read_or_refused():
    rng = random.Random(1)
    words = [entry.spelling for entry in vocabulary.entries().values()]
    phrases = [phrase.split() for phrase, _ in readings()]
    read_ones = 0
    for _ in range(300):
        phrase = list(rng.choice(phrases))
        at = rng.randrange(len(phrase) + 1)
        phrase[at : at + rng.randint(0, 1)] = rng.choice([[], [rng.choice(words)], rng.choice(phrases)[-2:]])
        with suppress(UsageError):
            read_ones += bool(reading_words(read(" ".join(phrase))))
    assert 50 < read_ones < 300
