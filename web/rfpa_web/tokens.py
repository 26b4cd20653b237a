"""Tokens, and the browser sessions that stand for them. Only their digests are kept."""

import hashlib
import json
import secrets
import time
import unicodedata
from collections.abc import Sequence
from typing import Any

from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.text import suggestion
from rfpa_web.ledger import Ledger, now
from rfpa_web.users import Role, User

SESSION_SECONDS = 30 * 24 * 3600


class Tokens:
    """Every check reads the ledger, so that what another process revokes ends at once."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def create(self, name: str, role: Role, *, projects: Sequence[str] | None = None) -> str:
        """A new token. It cannot be shown again."""
        if not name.strip() or not name.isprintable():
            raise UsageError(f"{name!r} cannot name a token. Use the name of the person or script.")
        if projects is not None and not all(project.strip() for project in projects):
            raise UsageError("A project needs a name.")
        # Ingest spells a project's name so, whichever way the file system does.
        projects = projects and [unicodedata.normalize("NFC", project) for project in projects]
        token = f"rfpa_{secrets.token_urlsafe(32)}"
        row = _digest(token), name, role, None if projects is None else json.dumps(projects), now()
        with self._ledger.transaction() as ledger:
            if not ledger.execute("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?, ?, NULL)", row).rowcount:
                raise RefusedError(f"There is a token called {name!r}. Revoke it, or choose another name.")
        return token

    def first(self) -> str | None:
        """An editor's token called `owner`, unless there has ever been a token."""
        with self._ledger.transaction() as ledger:
            used = ledger.execute("SELECT 1 FROM tokens").fetchone()
        return None if used else self.create("owner", "editor")

    def listed(self) -> list[dict[str, Any]]:
        """The `name`, `role`, `projects` and time `created` of each token in force."""
        with self._ledger.transaction() as ledger:
            rows = ledger.execute(
                "SELECT name, role, projects, created FROM tokens WHERE revoked IS NULL ORDER BY name"
            ).fetchall()
        return [
            {"name": name, "role": role, "projects": projects and json.loads(projects), "created": created}
            for name, role, projects, created in rows
        ]

    def revoke(self, name: str) -> None:
        """End a token, and with it its sessions."""
        with self._ledger.transaction() as ledger:
            ended = ledger.execute(
                "UPDATE tokens SET revoked = ? WHERE name = ? AND revoked IS NULL", (now(), name)
            ).rowcount
        if not ended:
            hint = suggestion(name, (token["name"] for token in self.listed()))
            raise NotFoundError(f"There is no token called {name!r}.{hint}")

    def user_of(self, token: str) -> User | None:
        """Whose token this is, if it is in force."""
        return self._user("digest = ?", _digest(token))

    def sign_in(self, token: str) -> str | None:
        """The secret of a new session, if the token is in force."""
        if self.user_of(token) is None:
            return None
        session = secrets.token_urlsafe(32)
        with self._ledger.transaction() as ledger:
            ledger.execute("DELETE FROM sessions WHERE expires < ?", (time.time(),))
            row = _digest(session), _digest(token), time.time() + SESSION_SECONDS
            ledger.execute("INSERT INTO sessions VALUES (?, ?, ?)", row)
        return session

    def user_in(self, session: str) -> User | None:
        """Whose session this is, if it and its token are in force."""
        test = "digest = (SELECT token FROM sessions WHERE sessions.digest = ? AND expires > ?)"
        return self._user(test, _digest(session), time.time())

    def sign_out(self, session: str) -> None:
        """End one session."""
        with self._ledger.transaction() as ledger:
            ledger.execute("DELETE FROM sessions WHERE digest = ?", (_digest(session),))

    def _user(self, test: str, *values: str | float) -> User | None:
        with self._ledger.transaction() as ledger:
            query = f"SELECT name, role, projects FROM tokens WHERE revoked IS NULL AND {test}"
            row = ledger.execute(query, values).fetchone()
        return User(row[0], row[1], row[2] and json.loads(row[2])) if row else None


def _digest(secret: str) -> str:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
