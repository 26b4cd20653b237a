"""The checks and headers that every route has, whichever app it is mounted in."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from neo4j.exceptions import Neo4jError
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from rfpa_catalog.errors import DatabaseError
from rfpa_web import advice, limits
from rfpa_web.database_watch import answer_unless_database_hangs
from rfpa_web.error_responses import EXPECTED_ERRORS, error_response, problem_response

_SECONDS_TO_COMMIT = 0.5
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "connect-src 'self'; font-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SecureRoute(APIRoute):
    """Refuses changes from other sites and bodies past their limit, and turns our errors into responses.

    An included router cannot bring middleware or exception handlers with it, but it keeps its route class.
    """

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await answer_unless_database_hangs(
            super().handle,
            scope,
            receive,
            send,
            refusal=lambda error: with_security_headers(error_response(error)),
        )

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_with_retry(request: Request) -> Response:
            """Neo4j lets a read see part of a change that is committing, so a failed read is tried again."""
            try:
                return await handle(request)
            except Exception as error:
                from_neo4j = isinstance(error, DatabaseError) and isinstance(error.__cause__, Neo4jError)
                if isinstance(error, EXPECTED_ERRORS) and not from_neo4j:
                    raise
            await asyncio.sleep(_SECONDS_TO_COMMIT)
            return await handle(request)

        async def handle_securely(request: Request) -> Response:
            advice.names_controls.set(request.headers.get(advice.HEADER) == "controls")
            try:
                if (
                    request.method not in SAFE_METHODS
                    and not bearer_token(request)
                    and is_same_origin(request) is False
                ):
                    raise HTTPException(403, "A page of another site cannot make changes here.")
                # A route that declares no body reads its own, once it knows the user, and sets its own limit.
                request = with_body_limit(request, limits.BODY_BYTES) if self.body_field else request
                response = await (handle_with_retry if request.method == "GET" else handle)(request)
            except EXPECTED_ERRORS as error:
                response = error_response(error)
            except ClientDisconnect:
                response = problem_response(400, "The request was cut off.")
            return with_security_headers(response)

        return handle_securely


def with_security_headers(response: Response) -> Response:
    """The response, with those of `HEADERS` that it does not set itself."""
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def bearer_token(request: Request) -> str | None:
    """The token in `Authorization`. A browser never adds that by itself."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def is_same_origin(request: Request) -> bool | None:
    """Whether the browser says that a page of this host and port sent this; None if it does not say."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    if origin := request.headers.get("origin"):
        return origin.partition("://")[2] == urlsplit(str(request.url)).netloc
    return None


def with_body_limit(request: Request, size: int) -> Request:
    """The same request, which raises 413 as soon as its body is known to be over `size` bytes."""
    too_large = HTTPException(413, f"This request may be at most {size / 2**20:,g} MiB.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > size:
        raise too_large
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > size:
            raise too_large
        return message

    return Request(request.scope, receive)
