"""The colours of drawings. Floors are pale, so that names and door swings read on all of them."""

INK = "#2b2d31"
GREY = "#6b6e75"
PAPER = "#fff"
GLASS = "#e4f0f5"
SHARED = "#e3e3e3"
DOOR_LINK = "#c8402f"  # the paper draws doors red
WALL_LINK = "#3d6fa8"
QUADRANT = "#17756b"
FIRST, SECOND = "#2563a8", "#d9701a"  # two plans that are compared; told apart by the colour-blind too
WARNING = "#c2281d"

FLOORS = {
    "living": "#f6e8cd",
    "bedroom": "#dde6ef",
    "bathroom": "#d3e9e6",
    "kitchen": "#f3dbcb",
    "balcony": "#e0ebd0",
    "dining": "#f5e2c9",
    "study": "#e5e0ee",
    "hall": "#f6f3ec",
    "stair": "#efece5",
    "storage": "#e7e2d8",
    "other": "#ececec",
}
SIZES = ("#f1eaa6", "#f6d9a8", "#bcd7ee", "#c9e3b8", "#d7c9ec", "#efc8e0")  # by bedrooms, on a key plan
UNSIZED, UNCHOSEN = "#f7d4d0", "#faf9f6"  # there, a plan that needs review, and one beside the marked plan
DWELLINGS = (
    *("#f6d9a8", "#bcd7ee", "#c9e3b8", "#f3c4bd", "#d7c9ec", "#b5e2dc"),
    *("#f1eaa6", "#efc8e0", "#d9c7ae", "#c3caf2", "#dbe8a2", "#f7c9a3"),
)
