"""Parsing settled words by `grammar.lark`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rfpa_catalog.search.phrases.words import QUOTATION, UnreadError, Word

_MOST_WORDS = 60  # between two commas
_MOST_OF_A_KIND = 12
_ADVICE = {
    "SIDE": "Say what lies {0}: “{0} balcony”, or “{0}-facing”.",
    "LINK": "Say which room is “{0}” which, as in “balcony off the living room”.",
    "ORDINAL": "“{0}” is read only of a floor, as in “{0} floor”.",
    "DIMENSION": "Give a length for “{0}”, as in “living room at least 3.5 m wide”.",
    "EXTENT": "Give a figure for “{0}”, as in “{0} 60 to 75 m²”.",
    "FACING": "Give a side for “{0}”, as in “south-facing”.",
    "AREA": "Give a figure before “{0}”.",
    "FLOOR": "Say which “{0}”, as in “ground floor” or “2 storeys”.",
    "SORT": "Plans can be sorted by area, GIA, bedrooms or an own field.",
    "OR": "“{0}” joins two conditions, and “flat” or “plan” is none. To leave houses out, say “no houses”.",
}


class Node(NamedTuple):
    """What one rule of the grammar matched."""

    rule: str
    parts: "list[Node | Word]"

    def nodes(self, *rules: str) -> "list[Node]":
        """Its own parts that are nodes: all, or those of some rules."""
        return [part for part in self.parts if isinstance(part, Node) and (not rules or part.rule in rules)]

    def own(self, *kinds: str) -> list[Word]:
        """Its own parts that are words of some kinds."""
        return [part for part in self.parts if isinstance(part, Word) and part.kind in kinds]

    def words(self, *kinds: str) -> list[Word]:
        """The words at any depth within it: all, or those of some kinds."""
        found = [word for part in self.parts for word in (part.words() if isinstance(part, Node) else [part])]
        return [word for word in found if not kinds or word.kind in kinds]

    def refuse(self, advice: str) -> UnreadError:
        """The error for words that parse, but cannot be asked."""
        start, end = min(word.start for word in self.words()), max(word.end for word in self.words())
        return UnreadError(f"{QUOTATION} cannot be read. {advice}", Word("", None, start, end))


def parse(words: Sequence[Word]) -> Node:
    """The best parse of the words. Raises `UnreadError`, naming the word at which none goes on."""
    _check_length(words)
    tree = _tree(tuple(word.kind for word in words))
    if isinstance(tree, int):
        raise _error(words, tree)

    def node(tree: Any) -> Node:
        parts = [words[int(part)] if isinstance(part, str) else node(part) for part in tree.children]
        return Node(str(tree.data), parts)

    return node(tree)


def _check_length(words: Sequence[Word]) -> None:
    """Refuse what nobody means to ask. The time to parse grows with the cube of the words between commas."""
    seen: Counter[str] = Counter()
    for word in words:
        if word.kind == "COMMA":
            seen = Counter(OPEN=seen["OPEN"])
        seen[word.kind] += 1
        seen["OPEN"] -= word.kind == "CLOSE"
        if seen[word.kind] > _MOST_OF_A_KIND or seen.total() > _MOST_WORDS:
            raise UnreadError(
                f"Too much is said at once, up to {QUOTATION}. Part the conditions with commas.", word
            )


@lru_cache(maxsize=256)  # a phrase's other readings, and its completions, often have the same terminals
def _tree(kinds: tuple[str, ...]) -> Any:
    """Lark's tree, with places in `kinds` as its leaves; or the place at which no parse goes on."""
    from lark import UnexpectedInput

    try:
        return _parser().parse(kinds)
    except UnexpectedInput as error:
        token = str(getattr(error, "token", ""))
        return int(token) if token.isdigit() else len(kinds)


def _error(words: Sequence[Word], at: int) -> UnreadError:
    """The error for a phrase that cannot go on with the word at `at`."""
    for word in (*words[max(at - 1, 0) : at], *words[at : at + 1]):
        if word.kind in _ADVICE and not (at == len(words) and word.kind in ("OR", "LINK")):
            return UnreadError(_ADVICE[word.kind].format(word.text), word)
    if at == len(words):
        return UnreadError(f"The phrase ends after “{words[-1].text}”. Say what should follow it.", words[-1])
    after = f" after “{words[at - 1].text}”" if at else " at the start"
    advice = "Part the conditions with commas, as in “2 bed, no balcony, 60 to 75 m²”."
    return UnreadError(f"“{words[at].text}” cannot be read{after}. {advice}", words[at])


@cache
def _parser() -> Any:
    from lark import Lark, Token
    from lark.lexer import Lexer

    class Settled(Lexer):
        """Hands the parser each word's kind, and its place in the list."""

        def __init__(self, _: Any) -> None: ...

        def lex(self, kinds: Sequence[str]) -> Iterator[Token]:  # type: ignore[override]
            return (Token(kind, str(at)) for at, kind in enumerate(kinds))

    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="earley", lexer=Settled, maybe_placeholders=False, keep_all_tokens=True)
