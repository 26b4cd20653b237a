"""Removing a plan from a building that has been edited."""

import pytest

from rfpa_catalog.errors import RefusedError
from tests.support.corridor_block import plan_with, write_block
from tests.support.joined_flats import FIRST, ROOMS_OF_A, ROOMS_OF_B, faults, ingest
from tests.support.snapshots import all_text

ON_FLOORS = "MATCH (p:Plan)-[:ON_FLOOR]->() RETURN count(p) AS plans"
SCALE = {"kind": "scale", "line": [[0, 0], [10, 0]], "metres": 11}


@pytest.mark.parametrize(("gone", "left"), [(ROOMS_OF_A, ROOMS_OF_B), (ROOMS_OF_B, ROOMS_OF_A)])
@pytest.mark.parametrize("scaled", [False, True])
def test_one_half_of_a_split_is_removed_and_the_other_stays_whole(
    catalog, cypher, tmp_path, gone, left, scaled
):
    ingest(catalog, tmp_path)
    if scaled:
        catalog.edit(FIRST, edits=[SCALE])
    catalog.edit(FIRST, split=ROOMS_OF_B)
    with pytest.raises(RefusedError, match="an edit"):
        catalog.remove(plan_with(catalog, gone[0]))
    catalog.remove(plan_with(catalog, gone[0]), force=True)
    buildings = all_text(catalog, "RfpaPacked|RfpaStoredBuilding|RfpaBuildingRevision")
    assert [name for name in gone + left if name in buildings] == left
    assert (cypher(ON_FLOORS), faults(catalog)) == ([{"plans": 1}], [])
    floor = catalog.floor(plan_with(catalog, left[0]))
    assert (sorted(space["name"] for space in floor["spaces"]), floor["misfits"]) == (sorted(left), [])


@pytest.mark.parametrize(
    "edit",
    [
        {"kind": "join", "rooms": [[2, 2, 1], [2, 6, 1]]},
        {"kind": "divide", "room": [2, 2, 1], "line": [[3, 0], [3, 5]]},
        {"kind": "drop", "rooms": [[2, 6, 1]]},
        {
            "kind": "add_room",
            "at": [2, 8, 1],
            "outline": [[0, 7.5], [5, 7.5], [5, 9], [0, 9]],
            "name": "Store 10",
        },
    ],
)
def test_only_the_edited_flat_needs_force_and_its_edit_goes_with_it(catalog, cypher, tmp_path, edit):
    catalog.ingest(write_block(tmp_path / "p" / "block.geojson"))
    edited = plan_with(catalog, "Bedroom 10")
    catalog.edit(edited, edits=[edit])
    assert catalog.remove(plan_with(catalog, "Bedroom 00")) == 1
    assert [row["additions"] for row in catalog.losses(edited)] == [["an edit"]]
    catalog.remove(edited, force=True)
    buildings = all_text(catalog, "RfpaPacked|RfpaStoredBuilding|RfpaBuildingRevision")
    assert [name for name in ("Living", "Kitchen", "Bedroom", "Store") if f"{name} 10" in buildings] == []
    assert (cypher(ON_FLOORS), faults(catalog)) == ([{"plans": 4}], [])
    assert catalog.remove(project="p") == 4
