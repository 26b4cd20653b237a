"""Settling, from its neighbours, which terminal of the grammar a word is.

The "+" of "3+ bed" is "or more", and that of "1 bed + study" is "and". A rule takes a word of one kind in its
`Place`, and returns the words that stand for it. Where two readings are natural, it asks `choices.either`.
"""

from rfpa_catalog.search.phrases.context.attachment import JOINS
from rfpa_catalog.search.phrases.context.nouns import NOUNS
from rfpa_catalog.search.phrases.context.place import apply_rules
from rfpa_catalog.search.phrases.context.prepositions import PLACES
from rfpa_catalog.search.phrases.context.scopes import SCOPES
from rfpa_catalog.search.phrases.context.signs import SIGNS, SPACES
from rfpa_catalog.search.phrases.words import Choices, Word


def settle(words: list[Word], choices: Choices) -> list[Word]:
    """The words as terminals of the grammar."""
    for rules in (SPACES, SIGNS, NOUNS, PLACES, JOINS, SCOPES):
        words = apply_rules(rules, words, choices)
    return words
