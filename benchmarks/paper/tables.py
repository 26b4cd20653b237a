"""Tables in Markdown."""

Table = list[list[str]]
"""Rows of cells, with the headings first."""


def print_table(title: str, table: Table) -> None:
    print(f"\n### {title}\n")
    for row in (table[0], ["---"] * len(table[0]), *table[1:]):
        print(f"| {' | '.join(row)} |", flush=True)
