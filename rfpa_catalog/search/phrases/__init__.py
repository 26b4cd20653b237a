"""Search phrases: from an architect's words to a tree of conditions, and back.

    phrase → `words` → `context` → `grammar` → `meaning`, `rooms`, `figures` → tree → `wording`

The words are in `vocabulary.toml`, and the ways to put them together in `grammar.lark`.
"""

from rfpa_catalog.search.phrases.completion import completions
from rfpa_catalog.search.phrases.reader import read_phrase
from rfpa_catalog.search.phrases.wording import reading_words, words_of

__all__ = ["completions", "read_phrase", "reading_words", "words_of"]
