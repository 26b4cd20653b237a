"""Seeded designs of one storey, in the form of the demo's: rooms on both sides of a passage or a dining room."""


def house(random):
    """A design with a living room across its front, and one to four bedrooms behind."""
    west, middle, east = (round(random.uniform(*span), 1) for span in ((3, 4), (1.1, 1.4), (3, 4)))
    spine = random.choice(("Hall", "Dining"))
    middle += 2 * (spine == "Dining")
    front, back = round(random.uniform(3.4, 4.6), 1), 0
    columns = (0, west, "W"), (west + middle, west + middle + east, "E")
    kinds = [["Kitchen", "Bathroom", "Bedroom"], ["Bedroom", *random.choice(([], ["Store"], ["Bedroom"]))]]
    kinds[1] += random.choice((["En suite"], ["En suite"], []))
    depths = {"Kitchen": (2.4, 3.4), "Bedroom": (3, 4.2), "Store": (1.3, 1.7)}
    rooms = {}
    for (left, right, side), stack in zip(columns, random.sample(kinds, 2), strict=True):
        bottom, before = front, None
        for kind in stack:
            top = round(bottom + random.uniform(*depths.get(kind, (1.5, 1.9))), 1)
            name = f"{kind} {len(rooms) + 1}" if kind == "Bedroom" else kind
            rooms[name] = {"at": [left, bottom, right, top], "off": [spine], "windows": side}
            if kind == "En suite" and before.startswith("Bedroom"):
                rooms[name]["off"] = [before]
            else:
                back = max(back, top)
            if kind == "Kitchen" and random.random() < 0.4:
                rooms[name]["open"] = rooms[name].pop("off")
            if kind == "Bedroom" and random.random() < 0.3:
                edges = (left - 1.5, left) if side == "W" else (right, right + 1.5)
                rooms[f"Balcony {len(rooms)}"] = {
                    "at": [edges[0], bottom + 0.2, edges[1], top - 0.2],
                    "off": [name],
                }
                rooms[name]["windows"] = ""
            bottom, before = top, name
    rooms[spine] = {"at": [west, front, west + middle, back], "open": ["Living room"]}
    width = west + middle + east * random.choice((0, 1))
    rooms["Living room"] = {"at": [0, 0, width, front], "windows": "SW", "entrance": "S"}
    return {"rooms": rooms}
