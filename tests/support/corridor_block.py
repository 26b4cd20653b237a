"""A small block to store, revise and compare: flats in a row along a corridor, with a stair at its end."""

import ezdxf

from tests.support.files import shifted, write_plans
from tests.support.plans import door, room

FLAT_WIDTH = 8


def flat(place, storey=0, *, bedroom_depth=4):
    """A one-bedroom flat, the `place`th along the corridor. Its rooms' names end in its storey and place."""
    tag = f"{storey}{place}"
    parts = (
        room(f"Living {tag}", 0, 0, 5, 5, storey),
        room(f"Kitchen {tag}", 0, 5, 5, 7.5, storey),
        room(f"Bathroom {tag}", 5, 0, 8, 2.5, storey),
        room(f"Bedroom {tag}", 5, 2.5, 8, 2.5 + bedroom_depth, storey),
        door(1, 0, 1.9, 0, storey),
        door(1, 5, 1.9, 5, storey),
        door(5, 1, 5, 1.8, storey),
        door(5, 3, 5, 3.9, storey),
    )
    return shifted(parts, place * FLAT_WIDTH)


def core(storey=0, places=3):
    return (
        room("Common corridor", 0, -2, places * FLAT_WIDTH, 0, storey),
        room("Common stair", -3, -2, 0, 4, storey),
        door(0, -1.5, 0, -0.6, storey),
    )


def block(storeys=2, places=3, *, without=()):
    """The parts of a block, less the flats at some (storey, place)."""
    flats = [(storey, place) for storey in range(storeys) for place in range(places)]
    return [
        *(part for storey in range(storeys) for part in core(storey, places)),
        *(part for storey, place in flats if (storey, place) not in without for part in flat(place, storey)),
    ]


def write_block(path, parts=None):
    return write_plans(path, {None: block() if parts is None else parts})


def write_sketch(path):
    """A drawing in which no room closes."""
    drawing = ezdxf.new(units=6)
    for x in range(0, 12, 3):
        drawing.modelspace().add_line((x, 0), (x + 1, 8))
    drawing.modelspace().add_text("Kitchen", height=0.2).set_placement((1, 2))
    path.parent.mkdir(exist_ok=True)
    drawing.saveas(path)
    return path


def plan_with(catalog, room_name):
    """The id of the plan that has the room of this name."""
    query = "MATCH (p:RfpaPlan)-[:HAS_ROOM]->({name: $name}) RETURN p.plan_id"
    return catalog.store.connection.read(query, name=room_name)[0][0]
