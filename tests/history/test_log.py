"""The log lists what was stored, and each user sees their own projects' part of it."""

import getpass
import json

import pytest

from rfpa_catalog.errors import NotFoundError, RefusedError
from rfpa_catalog.store import editing
from tests.support.revisions import FLATS, ONLY_A, WITH_STUDY, A, B, last_change

SECRET = "Hidden/a.geojson#A"


def test_each_change_has_who_when_and_what(catalog, revise):
    revise(FLATS)
    catalog.acting_as("ann").set(A, north=25, rooms={"kitchen": "study"}, fields={"status": "built"})
    revise({"A": WITH_STUDY["A"]})
    catalog.remove(A, force=True)
    rows = catalog.log()
    me = getpass.getuser()
    assert [(row["change"], row["by"], row["action"], row["plans"]) for row in rows] == [
        (4, me, "remove", 1),
        (3, me, "ingest", 2),
        (2, "ann", "correct", 1),
        (1, me, "ingest", 2),
    ]
    assert rows[1]["summary"] == "Ingested p/a.geojson: 1 plan revised, 1 plan retired"
    assert all(row["at"].endswith("+00:00") for row in rows)
    assert [row["change"] for row in catalog.log(plan=B)] == [3, 1]
    assert [row["change"] for row in catalog.log(plan=A)] == [4]
    page = catalog.log(limit=2, offset=1)
    assert ([row["change"] for row in page], page.total) == ([3, 2], 4)


def test_nothing_is_listed_that_was_not_stored(catalog, revise, monkeypatch):
    revise(FLATS)
    catalog.set(A, north=25, fields={"n": 1})
    revise(FLATS)
    catalog.set(A, north=25, fields={"n": 1, "never": None})
    catalog.categorize(refresh=True)
    with pytest.raises(RefusedError):
        catalog.remove(A)

    def fail(*_):
        raise OSError

    monkeypatch.setattr(editing, "note_fields", fail)
    with pytest.raises(OSError):
        catalog.set(B, north=5)
    assert (last_change(catalog), catalog.show(B)["north"]) == (2, 0)


def test_a_limited_user_sees_opaque_ids_and_only_their_part(catalog, revise):
    revise(FLATS, "Hidden")
    revise(FLATS)
    catalog.set([A, SECRET], rooms={f"{A}:4": "study", f"{SECRET}:4": "hall"})
    catalog.set(SECRET, north=5)
    ann = catalog.acting_as("ann", projects=["p"])
    ann.set(B, north=10)
    own, shared, _ = rows = ann.log()
    assert "Hidden" not in json.dumps([rows, ann.history(A), ann.history("p/a.geojson"), ann.files()])
    assert (shared["detail"], shared["plans"], rows.total) == ({"rooms": {f"{A}:4": "study"}}, 1, 3)
    assert not any(str(row["change"]).isdigit() for row in (*rows, *ann.history(A)))
    assert catalog.log(project="p", limit=2)[1]["summary"] == shared["summary"]
    with pytest.raises(RefusedError, match=r"it reaches beyond your projects\.$"):
        ann.undo(shared["change"])
    hidden = catalog.acting_as("bo", projects=["Hidden"]).log()[0]["change"]
    for unseen in (5, 4, hidden):
        with pytest.raises(NotFoundError):
            ann.undo(unseen)
    for ask in (
        ann.history,
        ann.draw_history,
        ann.losses,
        ann.bring_back,
        lambda _: ann.log(project="Hidden"),
    ):
        with pytest.raises(NotFoundError):
            ask(SECRET)
    assert ann.undo(own["change"])["undoes"] == own["change"]


def test_a_plan_from_a_project_out_of_sight_has_no_past_there(catalog, revise, tmp_path):
    revise(FLATS, "Hidden")
    catalog.set(SECRET, north=5)
    revise(ONLY_A, "Hidden")
    catalog.ingest(tmp_path / "Hidden", project="p")
    ann = catalog.acting_as("ann", projects=["p"])
    assert catalog.show(SECRET)["plan_id"] == A
    assert SECRET not in ann
    answers = [
        ann.log(),
        ann.history(A),
        ann.history("p/a.geojson"),
        ann.retired(),
        ann.losses(A),
        ann.draw_history(A),
    ]
    assert "Hidden" not in json.dumps(answers)
    assert len(ann.history(A)) == 1
    assert catalog.history(A)[-1]["differences"] == [f"moved from {SECRET}"]


def test_a_room_name_corrects_only_the_plans_that_have_it(catalog, revise):
    revise(WITH_STUDY)
    corrected = catalog.set(project="p", rooms={"study": "bedroom"})
    assert (corrected, corrected.change) == ([A], 2)
    assert catalog.set(project="p", rooms={"study": "bedroom"}).change is None
