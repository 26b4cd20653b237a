"""`similar` against ranking every plan, on a real database."""

from dataclasses import replace
from functools import cache
from random import Random

import pytest
from shapely import affinity

from benchmarks import synthetic
from rfpa_catalog import categorize, rfp_ged, rfp_iou
from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.metrics.ged import Graphs
from rfpa_catalog.metrics.program import room_difference
from rfpa_catalog.search import nearest_categories, similar
from rfpa_catalog.search.find import COLUMNS
from tests.conftest import emptied
from tests.support import plans as named
from tests.support.command import Command

KEYS = ("room_difference", "rfp_ged", "same_location", "rfp_iou", "plan_id")


def mapped(plan, change, **more):
    rooms = tuple(room._replace(polygon=change(room.polygon)) for room in plan.rooms)
    return replace(plan, rooms=rooms, openings=(), **more)


def stretched(plan, x, y):
    return mapped(plan, lambda shape: affinity.scale(shape, x, y, origin=(0, 0)))


def turned(plan, degrees, **more):
    return mapped(plan, lambda shape: affinity.rotate(shape, degrees, origin=(0, 0)), **more)


def library():
    """Varied flats; crowds that share a location or a graph; copies; and plans that know little."""
    random = Random(4)
    flats = synthetic.plans(150, 7)

    def varied(plan):
        return stretched(plan, random.uniform(0.85, 1.15), random.uniform(0.85, 1.15))

    crowd = [varied(plan) for plan in (flats[0], named.two_bed()) for _ in range(45)]
    crowd += [turned(varied(flats[0]), 90 * random.randrange(4)) for _ in range(20)]
    crowd += [stretched(varied(named.two_bed()), -1, 1) for _ in range(10)]
    crowd += [turned(varied(flats[0]), angle) for angle in (20, 44, 44.95, 45, 45.05, 46, -44, -46, 70)]
    crowd += [turned(varied(flats[0]), 30, north=-30.0) for _ in range(3)]
    odd = [build() for build in named.AWKWARD.values()] + [named.two_bed()] * 4
    odd += [replace(varied(named.two_bed()), north_source="unknown") for _ in range(3)]
    odd += [replace(named.two_bed(), scaled=False), varied(named.doorless())]
    odd += [*synthetic.plans(3, 7, style="oblique"), *synthetic.plans(2, 7, style="curved")]
    return {"flats": flats, "crowd": crowd, "odd": odd}


@pytest.fixture(scope="module")
def filled(database):
    with emptied(database) as catalog:
        for project, plans in library().items():
            catalog.add([replace(plan, plan_id=str(i)) for i, plan in enumerate(plans)], project=project)
        yield catalog


@pytest.fixture(scope="module")
def stored(filled):
    return {plan.plan_id: plan for plan in filled.plans(filled.find().ids)}


category = cache(categorize)


def brute_force(plan, others, any_orientation=False):
    """The definition, pair by pair."""
    poses = [plan]
    if any_orientation:
        hands = plan, replace(stretched(plan, -1, 1), north=-plan.north)
        poses = [turned(hand, 90 * turns) for hand in hands for turns in range(4)]
    ours = [(pose, categorize(pose).location_signature) for pose in poses]
    rows = []
    for other in others:
        if other.plan_id != plan.plan_id:
            theirs = category(other)
            same, iou = max(
                (where == theirs.location_signature, rfp_iou(pose, other)) for pose, where in ours
            )
            rooms = room_difference(category(plan).program, theirs.program)
            rows.append((rooms, int(rfp_ged(plan, other)), same, iou, other.plan_id))
    return sorted(rows, key=lambda row: (row[0], row[1], not row[2], -row[3], row[4]))


def keys(found):
    return [tuple(row[key] for key in KEYS) for row in found]


ASKED = [*(f"flats/{i}" for i in range(8)), "crowd/50", "crowd/121", "crowd/123", "crowd/126", "crowd/130"]
ASKED += [f"odd/{i}" for i in (0, 2, 3, 5, 7, 10, 13, 15, 18)]


@pytest.mark.parametrize("plan_id", ASKED)
def test_it_equals_ranking_every_plan(filled, stored, plan_id, monkeypatch):
    monkeypatch.setattr(similar, "_SPARE", 0)  # so that the ceilings decide
    expected = brute_force(stored[plan_id], stored.values())
    for k in (1, 10, 60):
        assert keys(filled.similar(plan_id, k=k)) == expected[:k]


@pytest.mark.parametrize("plan_id", ["flats/0", "flats/3", "crowd/50", "crowd/120", "odd/1"])
def test_any_orientation_equals_ranking_every_plan(filled, stored, plan_id, monkeypatch):
    monkeypatch.setattr(similar, "_SPARE", 0)
    expected = brute_force(stored[plan_id], stored.values(), any_orientation=True)
    for k in (3, 70):
        found = keys(filled.similar(plan_id, k=k, any_orientation=True))
        assert found == [(*row[:3], pytest.approx(row[3], abs=1e-8), row[4]) for row in expected[:k]]


def test_k_beyond_the_catalog_gives_all_the_others(filled, stored):
    found = filled.similar("flats/9", k=10**12)
    assert keys(found) == brute_force(stored["flats/9"], stored.values())
    assert len(found) == len(stored) - 1
    assert [plan.plan_id for plan in found.plans] == found.ids
    assert all(row["rfp_ged_exact"] and row["difference"] and set(COLUMNS) <= set(row) for row in found)


def test_a_program_that_the_catalog_lacks(filled, stored):
    plan = named.build(*(named.room("study", 3 * i, 0, 3 * i + 3, 4) for i in range(4)))
    assert keys(filled.similar(plan)) == brute_force(plan, stored.values())[:10]


def test_copies_tie_and_go_by_id(filled):
    found = filled.similar(named.two_bed(), k=5)
    assert found.ids == ["odd/13", "odd/6", "odd/7", "odd/8", "odd/9"]
    assert {(row["rfp_iou"], row["difference"]) for row in found} == {(1, "no difference to speak of")}


def test_one_per_type_is_the_full_ranking_without_later_copies(filled):
    ranked, types = filled.similar("odd/6", k=60).ids, {}
    for plan_id in ranked:
        types.setdefault(tuple(filled.instances(plan_id).ids), plan_id)
    found = filled.similar("odd/6", k=8, one_per_type=True)
    assert found.ids == list(types.values())[:8] != ranked[:8]
    assert [(row["instances"], row["is_copy"]) for row in found] == [
        (len(ids), "odd/6" in ids) for ids in types
    ][:8]


def test_a_stored_plan_is_left_out_by_id_or_as_a_plan(filled, stored):
    assert filled.similar("odd/6", k=4).ids == ["odd/13", "odd/7", "odd/8", "odd/9"]
    assert filled.similar(stored["odd/6"]) == filled.similar("odd/6")


def test_it_says_how_a_plan_is_turned(filled):
    copy = turned(stretched(replace(filled.plan("flats/5"), plan_id=""), -1, 1), 90)
    (row,) = filled.similar(copy, k=1, any_orientation=True)
    assert (row["plan_id"], row["same_location"], row["rfp_iou"]) == ("flats/5", True, 1)
    assert row["difference"] == "it is mirrored and turned 90° anticlockwise"
    (row,) = filled.similar(
        turned(replace(filled.plan("flats/5"), plan_id=""), 90), k=1, any_orientation=True
    )
    assert (row["mirrored"], row["quarter_turns"], row["difference"]) == (
        False,
        3,
        "it is turned 90° clockwise",
    )


def test_of_orientations_that_tie_it_names_the_one_that_moves_no_room(filled):
    plan = named.mirrored()
    shut = replace(
        plan, links=tuple(link._replace(kind="wall") if link.b == 5 else link for link in plan.links)
    )
    (row,) = filled.similar(shut, k=1, any_orientation=True, where={"name": "6"}, project="odd")
    assert row["difference"] == "it is mirrored; the balcony opens off the living room"


@pytest.mark.parametrize(
    ("phrase", "filters"),
    [
        ("south balcony", {}),
        ("four bedrooms", {}),
        ("", {"area": "70:80"}),
        ("2 bed", {"project": "flats"}),
        ("", {"bedrooms": 9}),
    ],
)
def test_it_ranks_what_find_finds(filled, stored, phrase, filters):
    allowed = filled.find(phrase, **filters)
    found = filled.similar("crowd/50", phrase, **filters)
    assert keys(found) == brute_force(stored["crowd/50"], [stored[each] for each in allowed.ids])[:10]
    assert (found.reading, found.left_out) == (allowed.reading, allowed.left_out)


def test_it_tells_what_it_left_out_and_what_the_plan_does_not_know(filled):
    found = filled.similar("odd/10", "south balcony")
    assert found.left_out == {"north": 2}
    assert found.notes[-1] == "This plan has no known north, so up is taken as north."


def test_a_limited_user_sees_only_their_projects(filled, stored):
    limited = filled.acting_as("guest", projects=["flats"])
    theirs = [plan for plan in stored.values() if plan.plan_id.startswith("flats/")]
    assert keys(limited.similar("flats/0")) == brute_force(stored["flats/0"], theirs)[:10]
    with pytest.raises(NotFoundError):
        limited.similar("crowd/0")
    assert filled.acting_as("nobody", projects=[]).similar(named.two_bed()) == []


def test_few_polygons_are_read(filled, monkeypatch):
    read, scored = [], similar._scored
    monkeypatch.setattr(similar, "_SPARE", 0)
    monkeypatch.setattr(similar, "_scored", lambda *given: read.extend(given[-1]) or scored(*given))
    assert len(filled.similar("crowd/50", k=3)) == 3
    assert 3 <= len(read) <= 10


def test_bad_input_names_the_cause(filled):
    with pytest.raises(NotFoundError, match="Did you mean 'flats/149'"):
        filled.similar("flat/149")
    for k in (0, -1, 2.5, "3"):
        with pytest.raises(UsageError, match="whole number from 1"):
            filled.similar("flats/0", k=k)
    with pytest.raises(UsageError, match="contradicts itself"):
        filled.similar("flats/0", "studio", bedrooms=2)


def test_the_command(filled, database, tmp_path):
    rfpa = Command(database)
    page = tmp_path / "like.html"
    rows = rfpa.json("similar", "flats/0", "-k", 25, "--any-orientation", "--find", "2 bed", "--html", page)
    assert rows == filled.similar("flats/0", "2 bed", k=25, any_orientation=True)
    text = page.read_text(encoding="utf-8")
    places = [text.index(f"</span> {row['plan_id']}</h2>") for row in rows]
    assert places == sorted(places)
    assert "Did you mean" in rfpa("similar", "flats/1499", code=1).stderr
    rfpa("similar", "flats/0", "-k", 0, code=2)


def test_the_command_takes_a_file(filled, database, tmp_path):
    (path,) = synthetic.write_pngs(tmp_path, 1, 7)
    lines = Command(database)("similar", path, "-k", 2).stdout.splitlines()
    assert lines[2].split()[:5] == ["flats/0", "0", "0", "yes", "1.000"]
    assert lines[-1] == "2 plans"


def test_large_graphs_come_in_order_of_their_exact_distance():
    ours, *forms = [categorize(plan).graph_form for plan in synthetic.plans(9, 2, style="house")]
    exact = Graphs([*forms, ours]).rfp_ged(len(forms), range(len(forms))).upper.tolist()
    levels = list(nearest_categories._by_distance(ours, forms))
    assert [distance for distance, *_ in levels] == sorted(set(exact))
    for distance, signatures, inexact in levels:
        assert signatures == [
            nearest_categories.signature(f) for f, each in zip(forms, exact, strict=True) if each == distance
        ]
        assert not inexact


def test_a_search_that_runs_out_of_budget_says_so(monkeypatch):
    ours, *forms = [categorize(plan).graph_form for plan in synthetic.plans(4, 2, style="house")]
    monkeypatch.setitem(Graphs.rfp_ged.__kwdefaults__, "budget", 1)
    levels = list(nearest_categories._by_distance(ours, forms))
    assert sum(len(signatures) for _, signatures, _ in levels) == len(forms)
    assert any(inexact for *_, inexact in levels)


def test_it_follows_changes_to_the_catalog(catalog):
    """It empties the catalog, so it comes last."""
    assert catalog.similar(named.two_bed()) == []
    catalog.add([replace(named.one_room(), plan_id="studio")], project="p")
    assert catalog.similar(named.two_bed()).ids == ["p/studio"]
    catalog.add(
        [replace(named.doorless(), plan_id="bare"), replace(named.mirrored(), plan_id="m")], project="p"
    )
    assert catalog.similar(named.two_bed()).ids == ["p/m", "p/bare", "p/studio"]
    catalog.remove("p/m")
    catalog.set("p/bare", north=90)
    assert keys(catalog.similar(named.two_bed())) == brute_force(
        named.two_bed(), catalog.plans(["p/bare", "p/studio"])
    )
