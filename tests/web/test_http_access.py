"""Tokens, sessions, requests from other sites, and the router in a firm's own app."""

import re
import sys
import uuid
from typing import Annotated

import pytest
from fastapi import FastAPI, Header, HTTPException
from playwright.sync_api import expect

from rfpa_catalog import Catalog, access
from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_web.access_db import AccessDatabase
from rfpa_web.router import library_router
from rfpa_web.tokens import Tokens, meant_project
from rfpa_web.users import User
from tests.conftest import emptied
from tests.support.browser import browser, page  # noqa: F401
from tests.support.command import Command
from tests.support.files import write_plans
from tests.support.service import Service, answer, client_of, running, send, upload

PLAN = "Mill/a.geojson#A"
NOTE = {"plans": [PLAN], "fields": {"note": "seen"}}


@pytest.fixture(scope="module")
def library(database, tmp_path_factory):
    with emptied(database) as catalog:
        catalog.ingest(write_plans(tmp_path_factory.mktemp("plans") / "a.geojson"), project="Mill")
        yield catalog


@pytest.fixture(scope="module")
def service(library, tmp_path_factory):
    with Service(library, tmp_path_factory.mktemp("service")) as service:
        yield service


def signed_in(service, name):
    client = service.client()
    response = client.post("sign-in", json={"token": service.tokens.create(name, "editor")})
    assert response.status_code == 204
    return client, response


def test_only_health_and_the_sign_in_page_are_open(service):
    stranger = service.client()
    assert answer(stranger.get("health")) == {"status": "ok"}
    assert "<form" in stranger.get("sign-in").text
    routes = [
        (method, path) for path, methods in service.app.openapi()["paths"].items() for method in methods
    ]
    routes += [
        ("get", path) for path in ("/", "/docs", "/redoc", "/openapi.json", "/static/x.js", "/health/x")
    ]
    for method, path in set(routes) - {("get", "/health")}:
        for headers in ({}, {"Authorization": "Bearer rfpa_guess"}, {"Authorization": "Bearer"}):
            response = stranger.request(method, path, headers=headers, content=b"{not json")
            assert response.status_code == 401, path


def test_a_reader_changes_nothing(service, library):
    reader, before = service.client("rita"), library.store.write_count()
    assert answer(reader.get("api/me"))["role"] == "reader"
    answer(reader.post("api/corrections", json=NOTE), 403)
    answer(reader.post("api/removals", json={"plans": [PLAN]}), 403)
    answer(send(reader, "Mill", {"b.geojson": b"{}"}), 403)
    assert library.store.write_count() == before


def test_no_secret_is_stored(service):
    token = service.tokens.create("keeper", "reader")
    session = service.tokens.sign_in(token)
    kept = service.db.file.read_bytes()
    assert b"keeper" in kept
    assert token.encode() not in kept and session.encode() not in kept
    assert sys.platform == "win32" or service.db.file.stat().st_mode & 0o077 == 0


def test_revoking_ends_the_sessions_too_and_a_new_token_does_not_revive_them(service):
    client, _ = signed_in(service, "leaver")
    assert answer(client.get("api/me"))["name"] == "leaver"
    Tokens(AccessDatabase(service.db.file)).revoke("leaver")
    answer(client.get("api/me"), 401)
    service.tokens.create("leaver", "editor")
    answer(client.get("api/me"), 401)


def test_signing_out_ends_the_session_on_the_server(service):
    client, _ = signed_in(service, "visitor")
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    assert client.post("sign-out", headers={"Origin": service.address}).status_code == 204
    answer(service.client().get("api/me", headers={"Cookie": cookie}), 401)


def test_one_can_sign_out_of_a_session_that_has_ended(service):
    client, _ = signed_in(service, "revoked")
    service.tokens.revoke("revoked")
    answer(client.post("sign-out", headers={"Origin": "http://127.0.0.1:1"}), 403)
    assert client.post("sign-out", headers={"Origin": service.address}).status_code == 204
    assert not client.cookies


def unused_name(name):
    """A token's name that the same test has not taken in another browser."""
    return f"{name}-{uuid.uuid4().hex[:6]}"


def test_every_tab_shows_who_is_signed_in_now(service, page):  # noqa: F811
    first, second = unused_name("first"), unused_name("second")
    page.goto(f"{service.address}/sign-in#token={service.tokens.create(first, 'editor')}")
    expect(page.locator("#account")).to_contain_text(f"{first} editor")
    other = page.context.new_page()
    other.goto(f"{service.address}/sign-in#token={service.tokens.create(second, 'reader')}")
    expect(page.locator("#account")).to_contain_text(f"{second} reader")
    expect(page.locator("#top")).not_to_contain_text("Upload")
    expect(other.locator("#account")).to_contain_text("Sign out")
    service.tokens.revoke(second)
    other.get_by_role("button", name="Sign out").click()
    other.get_by_label("Token").wait_for()
    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
    expect(page.locator("#account")).to_be_empty()


def test_a_cookie_makes_changes_only_from_our_own_pages(service):
    client, response = signed_in(service, "browsing")
    assert "HttpOnly" in response.headers["set-cookie"] and "SameSite=lax" in response.headers["set-cookie"]
    foreign = [
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": service.address + "0"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ]
    for headers in foreign:
        answer(client.post("api/corrections", json=NOTE, headers=headers), 403)
    for headers in ({"Origin": service.address}, {"Sec-Fetch-Site": "same-origin"}):
        assert answer(client.post("api/corrections", json=NOTE, headers=headers)) == {"changed": 1}
    token = {"token": service.tokens.create("planted", "reader")}
    answer(service.client().post("sign-in", json=token, headers={"Origin": "http://127.0.0.1:1"}), 403)


def test_behind_tls_the_cookie_is_secure(service):
    token = {"token": service.tokens.create("remote", "reader")}
    cookie = service.client().post("sign-in", json=token, headers={"X-Forwarded-Proto": "https"})
    assert cookie.headers["set-cookie"].startswith("__Host-") and "Secure" in cookie.headers["set-cookie"]


def test_the_docs_name_every_route_and_fetch_nothing_from_outside(service):
    response = service.client("developer").get("docs")
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert all(path in response.text for path in service.app.openapi()["paths"])
    assert not re.search(r'(src|href)="(https?:)?//', response.text)


def test_a_sign_in_link_leaves_no_trace_and_leads_only_to_our_pages(service, page):  # noqa: F811
    token, asked = service.tokens.create(unused_name("linked"), "reader"), []
    page.on("request", lambda request: asked.append(request.url + request.headers.get("referer", "")))
    page.goto(f"{service.address}/docs?x=1#Me")
    page.get_by_label("Token").fill("rfpa_guess")
    page.keyboard.press("Enter")
    page.get_by_text("not in force").wait_for()
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{service.address}/docs?x=1#Me")

    with running(FastAPI()) as elsewhere:
        page.goto(f"{service.address}/sign-in?next={elsewhere}/#token={token}")
        page.wait_for_url(re.compile(f"^{service.address}/(?!sign-in)"))
    assert not any(token in each for each in asked)


def test_a_page_on_another_port_can_neither_change_nor_show_plans(service, library, page):  # noqa: F811
    page = page.context.new_page()  # on which errors are let pass: Firefox logs one for all that it blocks
    token = service.tokens.create(unused_name("lured"), "editor")
    page.goto(f"{service.address}/sign-in?next=docs#token={token}")
    page.wait_for_url("**/docs")
    before = library.store.write_count()
    with running(FastAPI()) as neighbour:
        page.goto(f"{neighbour}/openapi.json")
        with page.expect_event("requestfailed"):
            shown = page.evaluate(
                """async (address) => {
                    const body = new FormData();
                    body.append("project", "Mill");
                    body.append("files", new File(["{}"], "x.geojson"));
                    const options = {method: "POST", body, credentials: "include", mode: "no-cors"};
                    await fetch(`${address}/api/uploads`, options).catch(() => {});
                    const image = new Image();
                    image.src = `${address}/api/drawing?id=Mill/a.geojson%23A`;
                    return image.decode().then(() => true, () => false);
                }""",
                service.address,
            )
    assert not shown
    assert answer(service.client(unused_name("auditor"), "editor").get("api/uploads")) == []
    assert library.store.write_count() == before


def test_the_router_mounts_in_another_app_with_that_apps_users(library, tmp_path):
    staff = {"ann": User("ann", "editor"), "guest": User("guest", projects=["Other"])}

    def current_user(x_user: Annotated[str | None, Header()] = None):
        if x_user == "nobody":
            raise HTTPException(401, "Sign in at the intranet.")
        return staff.get(x_user)

    app = FastAPI()
    own_driver = Catalog(library.store.connection.driver)
    with pytest.raises(UsageError, match="ledger"):
        library_router(own_driver, user=current_user)
    app.include_router(library_router(own_driver, user=current_user, ledger=tmp_path / "l"), prefix="/plans")
    with running(app) as address, client_of(f"{address}/plans/") as client:
        answer(client.get("api/plans"), 401)
        answer(client.get(""), 401)
        assert "intranet" in answer(client.get("api/plans", headers={"X-User": "nobody"}), 401)["detail"]
        assert answer(client.get("api/plans", headers={"X-User": "guest"}))["total"] == 0
        client.headers["X-User"] = "ann"
        assert answer(client.get("api/plans"))["total"] == 1
        assert not answer(client.get("api/me"))["can_sign_out"]
        assert "no plan" in answer(client.get("api/plan?id=x"), 404)["detail"]
        answer(client.post("api/corrections", json=NOTE, headers={"Origin": "http://127.0.0.1:1"}), 403)
        answer(client.post("api/corrections", content=b" " * (2**20 + 1)), 413)
        answer(client.post("api/corrections", json=NOTE))
        assert answer(client.get("api/plan", params={"id": PLAN}))["changed_by"] == "ann"
        assert upload(client, "Mill", {"x.txt": b"no plan"})["report"]["failed"]
        assert "/plans/api/plans" in answer(client.get(f"{address}/openapi.json"))["paths"]


def test_the_first_token_is_made_once(tmp_path):
    tokens = Tokens(AccessDatabase(tmp_path / "access.sqlite"))
    assert tokens.user_of(tokens.create_first()) == User("owner", "editor")
    with pytest.raises(RefusedError, match="Revoke it"):
        tokens.create("owner", "reader")
    with pytest.raises(NotFoundError, match="Did you mean 'owner'"):
        tokens.revoke("ownr")
    tokens.revoke("owner")
    assert tokens.create_first() is None


def test_each_server_and_database_has_tokens_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(access, "user_data_path", lambda *_, **__: tmp_path)
    one = access.access_file_at("bolt://127.0.0.1:7687")
    assert one == access.access_file_at("neo4j://127.0.0.1", "neo4j")
    assert one not in (
        access.access_file_at("bolt://127.0.0.1:1"),
        access.access_file_at("bolt://127.0.0.1", "b"),
    )


def test_the_token_commands_need_no_database(tmp_path):
    rfpa = Command(tmp_path / "catalog")
    made = rfpa.json("token", "create", "client", "--role", "editor", "--project", "A", "--project", "B")
    tokens = Tokens(AccessDatabase(access.access_file_at(tmp_path / "catalog")))
    assert list(made) == ["token"]
    assert tokens.user_of(made["token"]) == User("client", "editor", ["A", "B"])
    assert [(row["name"], row["projects"]) for row in rfpa.json("token", "list")] == [("client", ["A", "B"])]
    rfpa("token", "revoke", "client")
    assert tokens.user_of(made["token"]) is None
    assert [file.name for file in (tmp_path / "catalog").iterdir()] == ["access.sqlite"]
    rfpa("token", "create", "first", "--project", "Mill Lane")
    assert "'Mill Lane'?" in rfpa("token", "create", "second", "--project", "Mill lane", code=1).stderr


def test_a_token_is_not_made_for_a_slip(library, database, tmp_path):
    rfpa = Command(database, RFPA_ACCESS_FILE=str(tmp_path / "access"))
    assert "Did you mean 'Mill'" in rfpa("token", "create", "a", "--project", "mill", code=1).stderr
    assert "project" not in rfpa("token", "create", "a", "--project", "Mill").stderr
    assert "'Quay' yet" in rfpa("token", "create", "b", "--project", "Quay").stderr
    rfpa("token", "create", "c", "--project", "Mills", "--force")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("Mill Lane ", "Mill Lane"),
        ("Mill Lnae", "Mill Lane"),
        ("MillLane", "Mill Lane"),
        ("Zurich Phase 1", "Zürich phase 1"),
        ("Zu\u0308rich phase 1", None),
        ("Zürich phase 2", None),
        ("Mill Lane II", None),
        ("Quay Street", None),
    ],
)
def test_what_looks_like_a_slip(name, meant):
    assert meant_project(name, ["Mill Lane", "Zürich phase 1"]) == meant
