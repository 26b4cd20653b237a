"""A word among its neighbours, and the passes that settle each word by a rule for its kind."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from rfpa_catalog.search.phrases.words import Choices, UnreadError, Word

EDGE = Word("EDGE")  # what lies beyond either end of a phrase
UNITS = ("AREA", "LENGTH")
MEASURES = ("EXTENT", "DIMENSION")
FIGURE = ("CMP", "NUMBER", "TO", "AFTER")
QUALITIES = ("TRAIT", "EXTREME", "SIDE", "FACING")
ENDS = ("EDGE", "COMMA", "CLOSE")
LONGEST_LIST = 12  # the highest number in a list of counts or floors


class Place(NamedTuple):
    """A word, the settled words before it, and those still to come. A rule may change either list."""

    done: list[Word]
    word: Word
    rest: list[Word]
    choices: Choices

    def back(self, *skipped: str) -> Word:
        """The nearest word before, passing over those of some kinds."""
        return next((word for word in reversed(self.done) if word.kind not in skipped), EDGE)

    def ahead(self, *skipped: str) -> Word:
        """The nearest word after, passing over those of some kinds."""
        return next((word for word in self.rest if word.kind not in skipped), EDGE)

    def beyond(self, word: Word) -> "Place":
        """The place of a word that lies ahead."""
        at = next((at for at, each in enumerate(self.rest) if each is word), len(self.rest))
        return Place([*self.done, self.word, *self.rest[:at]], word, self.rest[at + 1 :], self.choices)

    def behind(self, word: Word) -> "Place":
        """The place of a word that lies before."""
        at = next((at for at, each in enumerate(self.done) if each is word), 0)
        return Place(self.done[:at], word, [*self.done[at + 1 :], self.word, *self.rest], self.choices)

    def is_uncounted(self) -> bool:
        """Whether the word, a room, has no number before it."""
        return self.back(*QUALITIES, "AFTER").kind != "NUMBER"

    def refuse(self, advice: str) -> UnreadError:
        """The error for a word that cannot be read here."""
        return UnreadError(f"“{self.word.text}” cannot be read here. {advice}", self.word)


Rules: TypeAlias = Mapping[str, Callable[[Place], list[Word]]]


def apply_rules(rules: Rules, words: list[Word], choices: Choices) -> list[Word]:
    """The words after one pass from left to right, with the rule for each one's kind."""
    done: list[Word] = []
    rest = list(words)
    while rest:
        word = rest.pop(0)
        stands_for = rules[word.kind](Place(done, word, rest, choices)) if word.kind in rules else [word]
        done += stands_for
    return done
