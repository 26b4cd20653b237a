"""Errors as responses: always JSON, with one sentence in `detail`."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from rfpa_catalog.errors import DatabaseError, NotFoundError, PhraseError, RefusedError, RfpaError
from rfpa_web.advice import worded

_LOG = logging.getLogger("rfpa_web")
EXPECTED_ERRORS = (RfpaError, HTTPException, RequestValidationError, UnicodeEncodeError)


class Problem(BaseModel):
    """Why a request was not carried out, and what to do."""

    detail: str
    phrase: str | None = Field(None, description="A phrase that was refused.")
    start: int | None = Field(None, description="The first of its characters that are at fault, from 0.")
    end: int | None = Field(None, description="The first after those.")
    nearest: list[str] | None = Field(None, description="Phrases close to it that can be asked.")


# For OpenAPI. Given as a `model`, it would take each route's own media type.
_JSON = {"application/json": {"schema": Problem.model_json_schema()}}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request cannot be carried out as it is.", "content": _JSON},
    503: {"description": "The database is not answering.", "content": _JSON},
}


def status_and_message(error: Exception) -> tuple[int, str]:
    """The HTTP status and message for an error. One that may name the server's folders is only logged."""
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 422, "; ".join(map(_validation_message, error.errors()[:5]))
        case UnicodeEncodeError():
            return 400, "The request holds half of a surrogate pair, which is not valid text."
        case DatabaseError():
            _LOG.error("%s", error)
            return 503, "The database is not answering. Try again shortly; the server's log has the cause."
        case NotFoundError():
            return 404, str(error)
        case RefusedError():
            return 403, str(error)
        case RfpaError():
            return 400, str(error)
    return 500, "The server met a fault. Its log has the cause."


@contextmanager
def refusal_as_conflict() -> Iterator[None]:
    """Answer a change that the catalog refuses with 409, since 403 would blame the user's rights."""
    try:
        yield
    except RefusedError as error:
        raise HTTPException(409, str(error)) from error


def error_response(error: Exception) -> Response:
    """The response for an error."""
    status, detail = status_and_message(error)
    headers = {"Retry-After": "2"} if status == 503 else getattr(error, "headers", None)
    about = ("phrase", "start", "end", "nearest") if isinstance(error, PhraseError) else ()
    return problem_response(status, worded(detail), headers, **{name: getattr(error, name) for name in about})


def problem_response(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **more: object
) -> Response:
    """A `Problem` as a response. It is ASCII, so that it can quote any input."""
    return Response(json.dumps({"detail": detail, **more}), status, headers, "application/json")


def _validation_message(fault: Mapping[str, Any]) -> str:
    why = "No parameter has this name" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"{'.'.join(map(str, fault['loc']))}: {why}"
