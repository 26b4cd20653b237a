"""Any condition has words, which are read as the same condition."""

import random

import pytest

from rfpa_catalog import limits
from rfpa_catalog.search.phrases import read_phrase, reading_words
from rfpa_catalog.search.phrases.logic import all_of, parts_of
from rfpa_catalog.search.tree import Order, Reading
from tests.search.phrases.trees import NAMES, condition

ORDERS = [
    None,
    None,
    Order("area"),
    Order("area", True),
    Order("gia"),
    Order("bedrooms", True),
    Order("floor"),
]


@pytest.mark.parametrize("seed", range(200))
def test_words_are_read_back_as_their_conditions(seed):
    rng = random.Random(seed)
    words = "?" * (limits.PHRASE_LENGTH + 1)
    while len(words) > limits.PHRASE_LENGTH:
        asked = Reading(
            parts_of(all_of(condition(rng) for _ in range(rng.randint(1, 2)))), rng.choice(ORDERS)
        )
        words = reading_words(asked)
    again = read_phrase(words, lambda: NAMES)
    assert (again.conditions, again.order) == (asked.conditions, asked.order), words
