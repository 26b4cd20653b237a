"""Which stored file a file is: moves, copies, uploads, other buildings, successors and cut-off files."""

import json
import shutil
import zipfile
from dataclasses import replace
from random import Random

import pytest

from rfpa_catalog import Report
from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.ingest import writer
from tests.support.files import MYSTERY, ONE_BED, STUDY, counts, shifted, turned, write_plans
from tests.support.plans import TWO_BED, two_bed
from tests.support.revised_block import CORNER_FLAT, Block

FLATS = {"A": TWO_BED, "B": shifted(ONE_BED, 20)}
REVISED = {"A": TWO_BED, "B": shifted(ONE_BED + STUDY, 20)}
OTHER_BUILDING = {"A": CORNER_FLAT, "B": shifted(CORNER_FLAT, 20)}
A = "Mill/plan.geojson#A"


@pytest.fixture
def file(catalog, tmp_path):
    """It is stored, and flat A has a client."""
    stored = write_plans(tmp_path / "Mill" / "plan.geojson", FLATS)
    catalog.ingest(stored)
    catalog.set(A, fields={"client": "Ng"})
    return stored


def ngs(catalog):
    return [row["plan_id"] for row in catalog.find(also=["client"]) if row["client"] == "Ng"]


def upload(catalog, path, project="Mill", **options):
    return catalog.ingest(path, project=project, uploaded=True, **options)


def all_turned(flats, degrees):
    return {name: turned(parts, degrees) for name, parts in flats.items()}


def norths(catalog):
    return [row["north"] for row in catalog.find()]


def test_swapped_numbers_are_reported_and_the_old_id_finds_a_renamed_flat(catalog, rfpa, file):
    write_plans(file, {"B": FLATS["A"], "C": FLATS["B"]})
    report = rfpa.json("ingest", file)
    (row,) = report["files"]
    assert (row["status"], row["replaced"], report["change"]) == ("replaced", 2, 3)
    assert [(each["from"][-1], each["to"][-1]) for each in row["renamed"]] == [("A", "B"), ("B", "C")]
    assert ngs(catalog) == [catalog.plan(A).plan_id] == ["Mill/plan.geojson#B"]

    write_plans(file, {"A": FLATS["A"]})
    printed = rfpa("ingest", file).stdout
    assert "Retired: Mill/plan.geojson#C" in printed
    assert f"Renamed: Mill/plan.geojson#B to {A}" in printed


@pytest.mark.parametrize("uploaded", [False, True])
def test_another_building_under_a_stored_name_fails_unless_it_replaces(catalog, file, uploaded):
    options = {"project": "Mill", "uploaded": uploaded}
    report = catalog.ingest(write_plans(file, OTHER_BUILDING), **options)
    assert (counts(report), report.change, report.files[0]["offers"]) == (
        {"failed": 1},
        None,
        {"replace": True},
    )
    assert counts(catalog.ingest(file, replace=True, **options)) == {"added": 2, "removed": 2}
    assert ngs(catalog) == catalog.find("needs review").ids == []
    catalog.ingest(write_plans(file, FLATS), replace=True, **options)
    assert ngs(catalog) == [A]


def test_an_unsure_match_carries_nothing_and_names_its_candidate(catalog, file):
    write_plans(file, {"X": shifted(turned(TWO_BED, 90), 60), "B": FLATS["B"]})
    assert counts(catalog.ingest(file)) == {"added": 1, "replaced": 1, "removed": 1}
    assert ngs(catalog) == []
    assert A in catalog.show("Mill/plan.geojson#X")["review"][0]
    catalog.ingest(file, project="Quay")
    assert "Mill" not in catalog.show("Quay/plan.geojson#X")["review"][0]


@pytest.mark.parametrize(
    ("place", "given", "flats", "expected"),
    [
        ("Mill/renamed.geojson", "Mill", FLATS, "Mill/renamed.geojson#A"),
        ("Mill/sub/plan.geojson", "Mill/sub", FLATS, "Mill/sub/plan.geojson#A"),
        ("Mill/sub/plan.geojson", "Mill", REVISED, "Mill/sub/plan.geojson#A"),
        ("Mill Lane/plan.geojson", "Mill Lane", FLATS, "Mill Lane/plan.geojson#A"),
        ("drive/Mill/plan.geojson", "drive/Mill", FLATS, A),
        ("drive/Mill/plan.geojson", "drive/Mill", REVISED, A),
    ],
)
def test_a_file_that_moved_gives_no_doubles_and_keeps_its_options(
    catalog, file, tmp_path, place, given, flats, expected
):
    catalog.ingest(file, north=40)
    file.unlink()
    write_plans(tmp_path / place, flats)
    assert counts(catalog.ingest(tmp_path / given)) == {"unchanged" if flats is FLATS else "replaced": 2}
    assert (ngs(catalog), norths(catalog)) == ([expected], [40, 40])
    assert catalog.ingest(tmp_path / given).change is None


def test_a_file_that_is_renamed_inside_its_zip_has_moved(catalog, tmp_path):
    text, sent = write_plans(tmp_path / "a.geojson", FLATS).read_text(), tmp_path / "sent.zip"
    for names, total in ((["a.geojson"], 2), (["b.geojson"], 2), (["b.geojson", "c.geojson"], 4)):
        with zipfile.ZipFile(sent, "w") as archive:
            for name in names:
                archive.writestr(name, text)
        catalog.ingest(sent)
        assert len(catalog.find()) == total


def test_another_building_does_not_take_over_from_a_namesake_that_is_gone(catalog, file):
    file.unlink()
    write_plans(file.parent / "sub" / file.name, OTHER_BUILDING)
    assert counts(catalog.ingest(file.parent)) == {"added": 2}
    assert ngs(catalog) == [A]


def test_one_file_of_an_uploaded_folder_revises_it_if_only_it_fits(catalog, tmp_path):
    write_plans(tmp_path / "sent" / "north" / "plan.geojson", FLATS)
    write_plans(tmp_path / "sent" / "south" / "plan.geojson", OTHER_BUILDING)
    upload(catalog, tmp_path / "sent")
    assert counts(upload(catalog, write_plans(tmp_path / "plan.geojson", FLATS))) == {"unchanged": 2}
    assert counts(upload(catalog, write_plans(tmp_path / "plan.geojson", REVISED))) == {"replaced": 2}
    assert catalog.find("study").ids == ["Mill/north/plan.geojson#B"]

    write_plans(tmp_path / "sent" / "west" / "plan.geojson", FLATS)
    assert counts(upload(catalog, tmp_path / "sent")) == {"replaced": 2, "unchanged": 2, "added": 2}
    assert counts(upload(catalog, tmp_path / "plan.geojson")) == {"added": 2}


@pytest.mark.parametrize("stored_first", [False, True])
@pytest.mark.parametrize("uploaded", [False, True])
def test_a_successor_is_added_with_an_offer_and_supersedes_when_told(catalog, file, stored_first, uploaded):
    options = {"project": "Mill", "uploaded": uploaded}
    second = write_plans(file.with_name("P02.geojson"), all_turned(REVISED, 90))
    if stored_first:
        report = catalog.ingest(second, **options)
        assert (counts(report), report.files[0]["offers"]) == (
            {"added": 2},
            {"supersedes": "Mill/plan.geojson"},
        )
        assert "--supersedes" in report.warnings[0]["message"]
        catalog.set("Mill/P02.geojson#B", fields={"client": "Ng"})
    for _ in "twice", "harmlessly":
        assert catalog.ingest(second, supersedes="Mill/plan.geojson", **options).failed == []
        assert catalog.find().ids == ["Mill/P02.geojson#A", "Mill/P02.geojson#B"]
        assert len(ngs(catalog)) == 1 + stored_first
    assert counts(catalog.ingest(file)) == {"skipped": 1}
    assert counts(catalog.ingest(file, supersedes="P02.geojson")) == {"replaced": 2}
    assert ngs(catalog)[0] == A


def test_a_superseded_file_is_skipped_when_it_is_copied_or_put_away(catalog, file, tmp_path):
    catalog.ingest(write_plans(file.with_name("P02.geojson"), REVISED), supersedes=file.name)
    copy = shutil.copytree(file.parent, tmp_path / "drive" / "Mill")
    assert counts(catalog.ingest(copy)) == {"unchanged": 2, "skipped": 1}
    (file.parent / "Superseded").mkdir()
    file.rename(file.parent / "Superseded" / file.name)
    assert counts(catalog.ingest(file.parent)) == {"unchanged": 2, "skipped": 1}


def test_superseding_needs_one_file_and_one_that_is_stored(catalog, file):
    write_plans(file.with_name("P02.geojson"), REVISED)
    with pytest.raises(UsageError, match="one file"):
        catalog.ingest(file.parent, supersedes=str(file))
    with pytest.raises(NotFoundError, match="P01"):
        catalog.ingest(file, supersedes="P01.geojson")


def test_undo_takes_back_a_move_and_a_supersession(catalog, file):
    second = write_plans(file.with_name("P02.geojson"), REVISED)
    catalog.undo(catalog.ingest(second, supersedes=str(file)).change)
    assert (ngs(catalog), counts(catalog.ingest(file))) == ([A], {"unchanged": 2})
    renamed = file.rename(file.with_name("P01.geojson"))
    catalog.undo(catalog.ingest(renamed).change)
    assert ngs(catalog) == [A]


def test_a_table_that_is_cut_off_inside_a_flat_retires_nothing(catalog, tmp_path):
    file = Block(Random(1), flats=4).write(tmp_path / "Mill" / "block.csv")
    catalog.ingest(file)
    rows = file.read_text().splitlines(keepends=True)
    second = next(
        index for index, row in enumerate(rows) if index and row.split(",")[0] != rows[1].split(",")[0]
    )
    for ending in ("", rows[second + 2][:30]):
        file.write_text("".join(rows[: second + 2]) + ending)
        report = catalog.ingest(file)
        assert (report.removed, len(report.failed), len(catalog.find())) == (0, 1, 4)


def test_a_file_that_is_partly_unreadable_retires_nothing(catalog, file):
    bow_tie = type(ONE_BED[0].polygon)([(0, 0), (5, 5), (5, 0), (0, 5)])
    write_plans(file, {"B": FLATS["B"], "101": (TWO_BED[0]._replace(polygon=bow_tie), *TWO_BED[1:])})
    assert counts(catalog.ingest(file)) == {"replaced": 1, "failed": 1}
    assert ngs(catalog) == [A]


def test_a_name_that_is_too_long_fails_alone(catalog, file):
    write_plans(file.with_name("long.geojson"), {"é" * 4500: TWO_BED, "B": CORNER_FLAT})
    report = catalog.ingest(file.parent)
    assert counts(report) == {"added": 1, "unchanged": 2, "failed": 1}
    assert len(str(report.failed)) < 400
    assert counts(catalog.ingest(file, project="p" * 9000)) == {"failed": 1}
    plans = [replace(two_bed(), plan_id=name) for name in ("x" * 9000, "y" * 7900)]
    assert counts(catalog.add(plans, project="p")) == {"added": 1, "failed": 1}


def test_a_corrected_north_turns_and_reaches_flats_that_are_added(catalog, file):
    catalog.set(catalog.find().ids, north=25)
    catalog.ingest(write_plans(file, all_turned(FLATS | {"C": shifted(CORNER_FLAT, 40)}, 90)))
    assert norths(catalog) == [295] * 3


def test_a_north_that_was_given_at_ingest_turns_too(catalog, file):
    catalog.ingest(file, north=25)
    assert counts(catalog.ingest(write_plans(file, all_turned(FLATS, 90)))) == {"replaced": 2}
    assert (norths(catalog), counts(catalog.ingest(file))) == ([295] * 2, {"unchanged": 2})
    catalog.ingest(write_plans(file, FLATS), north=10)
    assert norths(catalog) == [10] * 2


def test_a_new_north_that_disagrees_with_the_correction_waits_for_a_person(catalog, file):
    catalog.ingest(write_plans(file, FLATS, north=10))
    catalog.set(A, north=25)
    catalog.ingest(write_plans(file, REVISED, north=10))
    assert norths(catalog) == [25, 10]
    catalog.ingest(write_plans(file, all_turned(FLATS, 90), north=295))
    assert norths(catalog) == [295, 295]
    for flats in (FLATS, REVISED):
        catalog.ingest(write_plans(file, flats, north=100))
        assert (norths(catalog), catalog.find("north unknown").ids) == ([None, 100], [A])
    catalog.set(A, north="file")
    assert norths(catalog) == [100, 100]


def test_a_large_revision_that_is_interrupted_is_finished_on_the_same_flats(
    catalog, cypher, tmp_path, monkeypatch
):
    monkeypatch.setattr(writer, "BATCH", 2)
    sites = [shifted(CORNER_FLAT if index == 3 else ONE_BED + MYSTERY, 20 * index) for index in range(9)]
    file = write_plans(tmp_path / "p" / "row.geojson", dict(enumerate(sites)))
    catalog.ingest(file)
    cypher("MATCH (p:Plan) SET p.site = toInteger(p.dwelling)")
    catalog.set(catalog.find().ids, north=0)
    write_plans(file, {8 - index: turned(parts, 180) for index, parts in enumerate(sites)})
    update, calls = writer.update_plans, []

    def interrupted(entry, updates):
        calls.append(update(entry, updates))
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(writer, "update_plans", interrupted)
    with pytest.raises(KeyboardInterrupt):
        catalog.ingest(file)
    assert counts(catalog.ingest(file)) == {"unchanged": 2, "replaced": 7}
    rows = cypher("MATCH (p:Plan) RETURN p.name AS name, p.site AS site, p.north AS north ORDER BY site")
    assert rows == [{"name": f"row.geojson#{8 - site}", "site": site, "north": 180} for site in range(9)]


def test_other_projects_make_no_difference_to_a_limited_user(catalog, file, tmp_path):
    guest = catalog.acting_as("guest", projects=["Open"])
    report = guest.ingest(file, project="Open")
    assert (counts(report), report.warnings, ngs(catalog)) == ({"added": 2}, [], [A])
    with pytest.raises(NotFoundError):
        guest.ingest(file, project="Open", supersedes="Mill/plan.geojson")
    moved = shutil.move(file, tmp_path / "moved.geojson")
    assert (counts(guest.ingest(moved, project="Open")), ngs(catalog)) == ({"added": 2}, [A])


def test_a_stored_report_is_worded_for_its_viewer(catalog, file, tmp_path):
    upload(catalog, write_plans(tmp_path / "first.geojson", {"A": TWO_BED}), "Open")
    file.unlink()
    stored = json.loads(
        json.dumps(upload(catalog, write_plans(tmp_path / file.name, FLATS), "Open").stored())
    )
    everything, limited = (Report.from_stored(stored, projects=each).to_dict() for each in (None, ["Open"]))
    assert (everything["change"], everything["added"]) == (4, 2)
    assert A in str(everything["warnings"])
    assert "Mill" not in str(limited)
    assert "the same flat as Open/first.geojson#A" in limited["warnings"][-1]["message"]
    assert limited["change"] == catalog.acting_as("guest", projects=["Open"]).log()[0]["change"]
