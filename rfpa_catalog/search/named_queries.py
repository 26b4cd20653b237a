"""The named queries of `rfpa_cypher`. Their opening comments say how a phrase reaches them.

After the first line, which says what the query answers, a file may have:

    // words: en suite, ensuite     phrases for `find`, which then uses the query's unindented WHERE
    // needs: doors                 its prerequisites; plans without them are counted as left out
    // settled: p.bathrooms = 0     a test of the plans for which that WHERE is right even without them
    // excludes: closed_kitchen     the queries that no plan matches together with this one
    // $width: the least opening    a parameter, and what it means

A parameter stands in the query as `/*$width*/ 1.2`, so that the file also runs as it is, with that default.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, Self

from rfpa_catalog.errors import UsageError
from rfpa_catalog.text import suggestion
from rfpa_cypher import FOLDER, statement

_PARAMETER = re.compile(r"/\*\$(\w+)\*/ ([0-9.]*[0-9])")
_LARGEST_VALUE = 1e6


class Parameter(NamedTuple):
    """A number that a named query takes."""

    default: float
    means: str


class NamedQuery(NamedTuple):
    """A `.cypher` file of the `queries` folder."""

    name: str
    answers: str
    cypher: str
    words: list[str]
    needs: list[str]
    excludes: list[str]
    parameters: dict[str, Parameter]

    @property
    def condition(self) -> str:
        """Its test of the plan `p`: the text from its unindented WHERE to the next clause."""
        return re.split(r"\n(?=[A-Z])", self._bare.partition("\nWHERE ")[2])[0]

    @property
    def settled(self) -> str:
        """A test that `condition` is right about `p` even without the prerequisites."""
        line = re.search(r"^// settled: (.+)$", self._bare, re.MULTILINE)
        return f"({line[1]})" if line else "false"

    @property
    def columns(self) -> list[str]:
        """The names of its columns, from its last unindented RETURN."""
        items = re.split(r"\n(?=[A-Z])", self.cypher.rpartition("\nRETURN ")[2])[0]
        while (outside := re.sub(r"[([{][^][(){}]*[])}]", "", items)) != items:
            items = outside
        return [item.split()[-1] for item in items.split(",")]

    @property
    def _bare(self) -> str:
        return _PARAMETER.sub(r"\2", self.cypher)

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """The query with these numbers in place of its defaults."""
        for key, value in values.items():
            if key not in self.parameters:
                takes = f" It takes {', '.join(self.parameters) or 'none'}."
                raise UsageError(
                    f"{self.name} has no parameter {key!r}.{suggestion(key, self.parameters) or takes}"
                )
            if (
                isinstance(value, bool)
                or not isinstance(value, int | float)
                or not 0 <= value <= _LARGEST_VALUE
            ):
                raise UsageError(f"{key} is {self.parameters[key].means}: a number from 0 up, not {value!r}.")
        cypher = _PARAMETER.sub(lambda at: f"{values[at[1]]:f}" if at[1] in values else at[0], self.cypher)
        return self._replace(cypher=cypher)


@cache
def named_queries() -> dict[str, NamedQuery]:
    """Every named query, by name."""
    return {file.stem: _read(file.stem) for file in sorted((FOLDER / "queries").glob("*.cypher"))}


def _read(name: str) -> NamedQuery:
    cypher = statement(f"queries/{name}")
    header = dict(re.findall(r"^// (\$?\w+): (.+)$", cypher, re.MULTILINE))
    lists = {key: text.split(", ") for key, text in header.items()}
    words, needs, excludes = (lists.get(key, []) for key in ("words", "needs", "excludes"))
    parameters = {
        key: Parameter(float(default), header[f"${key}"]) for key, default in _PARAMETER.findall(cypher)
    }
    answers = cypher.partition("\n")[0].removeprefix("// ")
    return NamedQuery(name, answers, cypher, words, needs, excludes, parameters)
