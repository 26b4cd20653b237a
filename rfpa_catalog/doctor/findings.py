"""What a check has to say."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Status = Literal["ok", "warning", "fault"]
MEND = "Run `rfpa doctor --mend`."


class Finding(NamedTuple):
    """One outcome of a check.

    Attributes:
        mend: What to do about it.
        subjects: The ids, names or paths of all that it is about.
    """

    check: str
    status: Status
    detail: str
    mend: str = ""
    subjects: Sequence[str] = ()


def about(
    check: str, detail: str, subjects: Iterable[str], mend: str, *, status: Status = "fault"
) -> list[Finding]:
    """A finding about these subjects, or none if there are none."""
    found = sorted(subjects)
    return [Finding(check, status, f"{detail}: {len(found):,}", mend, found)] if found else []
