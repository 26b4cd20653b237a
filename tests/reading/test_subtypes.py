"""What a room's names and fittings tell beyond its type."""

import pytest
from shapely import box

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.layout import Layout, Space
from rfpa_catalog.plan import SUBTYPES
from rfpa_catalog.reading.subtypes import has_dining
from rfpa_catalog.reading.vocabulary import words_of


def rooms_of(*rooms):
    """The rooms of a flat with a living room and these: each a name, its m², and any fittings."""
    spaces = [
        Space(name, box(2 * n, 0, 2 * n + 2, area / 2), fittings=tuple(fittings))
        for n, (name, area, *fittings) in enumerate([*rooms, ("Kitchen", 8), ("Living", 20)])
    ]
    return assemble(Layout(spaces)).plans[0].rooms[:-2]


NAMES = {
    "wc": "WC, W.C., Gäste-WC, Powder Room, Half Bath, Cloakroom, Lavabo, Toilettes, トイレ, Туалет, WC 2",
    "shower": "Shower Room, DU/WC, Dusche, Salle d'eau, En-suite shower, WC with shower, Душевая, Gästedusche",
    "bath": "Wannenbad, Full bath",
    "utility": "Utility, Utility Cupboard, Laundry, HWR, Buanderie, Área de serviço, Bijkeuken, 洗衣房, KHH",
    "wardrobe": "Walk-in Wardrobe, WIC, Dressing, Ankleide, Vestidor, Cabina armadio, 衣帽间, Inloopkast",
    "pantry": "Pantry, Larder, Speis, Despensa",
    "garage": "Garage, Carport, Cochera",
    "porch": "Porch, Front Porch",
    "terrace": "Terrace, Terrasse, Terraza, Deck",
    "roof_terrace": "Roof Terrace, Dachterrasse, Rooftop terrace, Azotea, Dakterras",
    "loggia": "Loggia, Лоджия",
    "prayer": "Pooja, Prayer Room, Musholla",
    "staff": "Maid's Room, Staff Room, Servant Quarter",
    "guest": "Guest Bedroom, Gästezimmer",
    "scullery": "Scullery, Dirty Kitchen",
    None: "Bathroom, Bad/WC, Bath WC, T&B, Toilet & Bath, Bath/Shower, En-suite, Store, Garage Store, Balcony, "
    "Store (off utility), Bedroom with wardrobe, Hall to garage, Bedroom",
}


@pytest.mark.parametrize("subtype", NAMES)
def test_a_name_tells_a_subtype(subtype):
    names = NAMES[subtype].split(", ")
    found = {name: rooms_of((name, 2.4), ("Bathroom", 5))[0].subtype for name in names}
    assert found == dict.fromkeys(names, subtype)


@pytest.mark.parametrize(
    ("rooms", "subtypes"),
    [
        ([("Toilet", 3.6), ("Toilet", 2.8)], [None, None]),  # as in India
        ([("Toilet", 3.6), ("Toilet", 1.2)], [None, "wc"]),
        ([("Toilet", 4), ("Bathroom", 5)], [None, None]),
        ([("WC", 3)], [None]),  # the dwelling must have somewhere to wash
        ([("WC", 4), ("Bathroom", 5)], ["wc", None]),
        ([("WC", 8), ("Bathroom", 5)], [None, None]),
        ([("WC", 3), ("Banheiro", 4)], [None, None]),  # as in Brazil
        ([("Master WC", 3), ("Bathroom", 5)], [None, None]),
        ([("WC", 1.8, "wc", "shower"), ("Bathroom", 5, "bath", "shower")], ["shower", "bath"]),
        ([("Bathroom", 3.5, "wc", "basin"), ("Bathroom", 5, "wc", "bath")], ["wc", "bath"]),
        ([("Bathroom", 5, "wc", "basin")], [None]),  # its shower may be only a drain
        ([("Toilet", 2.9, "wc"), ("Toilet", 3.6, "wc")], [None, None]),
        ([("Store", 2, "washer"), ("Store", 2, "wardrobe")], ["utility", None]),
    ],
)
def test_size_fittings_and_the_other_rooms_are_weighed(rooms, subtypes):
    assert [room.subtype for room in rooms_of(*rooms)] == subtypes


def test_a_class_or_layer_tells_where_the_name_does_not():
    spaces = [Space("Living", box(0, 0, 4, 5)), Space("G1", box(4, 0, 7, 5), other_names=("12", "Garage"))]
    (plan,) = assemble(Layout(spaces)).plans
    assert (plan.rooms[1].subtype, plan.area, plan.gia) == ("garage", 20, 20)


def test_dining_is_found_among_a_names_uses():
    assert all(map(has_dining, ("Kitchen/Diner", "Kitchen diner", "Living/Dining", "LDK", "Wohnküche")))
    assert not any(map(has_dining, ("Kitchen", "Living", "Kitchen (off dining)")))


def test_the_vocabulary_has_words_for_every_subtype():
    elsewhere = {"garage", "porch", "juliet", "scullery"}
    assert set(SUBTYPES) - set(words_of("subtypes").values()) == elsewhere
