"""The errors that a user can cause. Each message names the cause and, where it can, the remedy."""

from collections.abc import Iterable
from typing import Any


class RfpaError(Exception):
    """The base of every error that the library raises on purpose."""


class UsageError(RfpaError, ValueError):
    """An option, phrase, profile or brief that cannot be acted on."""


class PhraseError(UsageError):
    """A search phrase that cannot be read.

    Attributes:
        phrase: The phrase as it was given.
        start, end: Where in it the words at fault stand.
        nearest: Whole phrases that are close to it and can be read, the best first. There may be none.
    """

    def __init__(
        self, message: str, *, phrase: str = "", start: int = 0, end: int = 0, nearest: Iterable[str] = ()
    ) -> None:
        super().__init__(message)
        self.phrase, self.start, self.end, self.nearest = phrase, start, end, tuple(nearest)


class UnreadableError(RfpaError):
    """A file that gives no plan. The message is the cause; whoever reports it adds the file's name.

    Attributes:
        layouts: What the file shows all the same, as layouts with underlays, for a dry run to draw.
    """

    layouts: Iterable[Any] = ()


class OtherFormatError(UnreadableError):
    """A loader found, once it looked inside, that the file is not in its format. The next one is tried."""


class NoPlanError(UnreadableError):
    """A sound drawing or document that shows no floor plan: a letter, a section or a scan.

    In a folder it is skipped. Named by itself, it fails.
    """


class RepeatedPlansError(UnreadableError):
    """A file whose plans another file of the same ingest gives, such as a DWG's plot. It is skipped."""


class NotFoundError(RfpaError, LookupError):
    """A plan, project, room or named query that does not exist."""


class DatabaseError(RfpaError):
    """The database cannot be fetched, started, reached, signed in to or understood."""


class RefusedError(RfpaError):
    """An action that would destroy someone's work, or that the user is not allowed."""


def cause_of(error: Exception) -> str:
    """Why a file could not be read, in words for a user, given any exception from reading it."""
    if isinstance(error, RfpaError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be opened: {error.strerror}"
    return f"it cannot be read and may be damaged ({type(error).__name__}: {error})"
