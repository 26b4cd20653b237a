"""Who is asking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Role = Literal["reader", "editor"]


@dataclass(frozen=True)
class User:
    """Readers read. Editors also upload, correct and remove, under their `name`.

    Attributes:
        projects: The only projects that exist for them; None for all.
    """

    name: str
    role: Role = "reader"
    projects: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.projects, str):
            raise TypeError("projects is a list of names, not one name")
        if self.projects is not None:
            object.__setattr__(self, "projects", tuple(self.projects))
