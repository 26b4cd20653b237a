"""For a token limited to the project Open, the rest of the catalog does not exist.

A seeded story of uploads, corrections, undos and removals is played twice: whole, and with all that concerns
the project Hidden left out. Both times a limited editor asks every route the same things.
"""

import os
import random
import re
from dataclasses import dataclass, field

import pytest

from rfpa_catalog.search.named_queries import named_queries
from tests.conftest import emptied
from tests.support.corridor_block import block
from tests.support.files import MYSTERY, ONE_BED, STUDY, turned, write_plans
from tests.support.plans import TWO_BED, door, room
from tests.support.service import Service, answer, upload

OURS, THEIRS = "Open/a.geojson#A", "Hidden/a.geojson#A"
BRIEF = "[rooms]\nbedroom = 3"
SEARCHES = [
    {},
    {"q": "two-bed plans with south balcony"},
    {"q": "in Hidden"},
    {"q": "in Hidde"},
    {"project": "Hidden"},
    {"project": "Hidde"},
    {"category": "1-2-1-1-1"},
    {"category": "1-2-1-1-1/1/1"},
    {"category": "1-2-1-1-1/1/2"},
    {"where": "project=Hidden"},
    {"where": "category=1-2-1-1-1/1/1"},
]
FILES = ["Open/a.geojson", "Open/b.geojson", "Hidden/a.geojson", "Open/tower.geojson"]
FILES += ["Hidden/block.geojson"]
IDS = [
    OURS,
    THEIRS,
    "Open/a.geojson#101",
    "Hidden/a.geojson#",
    "Hidden",
    "Open/tower.geojson#A",
    "a.geojson#A",
]
REVISIONS = [
    {"A": TWO_BED, "B": ONE_BED + MYSTERY},
    {"A": TWO_BED},
    {"101": TWO_BED, "102": ONE_BED + STUDY},
    {"A": turned(TWO_BED, 90), "B": turned(ONE_BED, 90)},
    {"X": (room("Living", 0, 0, 3, 11), room("Vault", 3, 0, 9, 2.5), door(3, 1, 3, 1.9))},
]
BLOCKS = [{None: block(2, 2)}, {None: block(2, 2, without=[(1, 1)])}, {None: turned(block(1, 2), 90)}]
# What differs from one run to the next: times, and opaque ids and versions.
PASSING = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:+]+|\b[0-9a-f]{16}\b")


@dataclass
class Story:
    """One playing. `secrets` are the opaque ids of Hidden's uploads, changes, originals and retired plans."""

    service: Service
    folder: object
    whole: bool
    secrets: dict = field(default_factory=dict)
    told: list = field(default_factory=list)

    def __post_init__(self):
        self.owner = self.service.client("owner", "editor")
        self.guest = self.service.client("guest", "editor", ["Open"])
        self.insider = self.service.client("insider", "editor", ["Hidden"])

    def ask(self, method, route, client=None, **options):
        """Make a request, and note the answer if the guest makes it."""
        response = (client or self.guest).request(method, f"api/{route}", **options)
        assert response.status_code < 500, (route, options, response.text)
        if client in (None, self.guest):
            self.note(f"{method} /api/{route} {options}", f"{response.status_code} {response.text}")
        return response

    def note(self, question, reply):
        self.told.append([PASSING.sub("…", text) for text in (question, reply)])

    def rows(self, client, route, key=None, **params):
        found = answer(client.get(f"api/{route}", params=params))
        return found[key] if key else found

    def plans(self, client):
        return [row["plan_id"] for row in self.rows(client, "plans", "plans")]

    def send(self, client, project, name, revision, **fields):
        file = write_plans(
            self.folder / "sent.geojson", (BLOCKS if name == "block.geojson" else REVISIONS)[revision]
        )
        job = upload(client, project, {name: file}, **fields)
        if client is self.guest:
            self.note("upload", str(job))

    def act_in(self, project, dice):
        """One action within a project, by its own editor or by the owner."""
        member = self.guest if project == "Open" else self.insider
        actor, plans = dice.choice([member, self.owner]), self.plans(member)
        kind = dice.choice(["upload", "upload", "correct", "withdraw", "undo", "return", "remove"])
        if kind == "upload" and dice.random() < 0.3:
            self.send(actor, project, "block.geojson", dice.randrange(len(BLOCKS)))
        elif kind == "upload" or not plans:
            name = dice.choice(["a.geojson", "a.geojson", "b.geojson"])
            fields = dice.choice([{}, {}, {"replace": "true"}, {"supersedes": f"{project}/a.geojson"}])
            self.send(actor, project, name, dice.randrange(len(REVISIONS)), **fields)
        elif kind in ("correct", "withdraw"):
            setting = (
                {"north": "file"} if kind == "withdraw" else {"north": 30, "fields": {"fee": dice.random()}}
            )
            self.ask("post", "corrections", actor, json={"plans": [dice.choice(plans)], **setting})
        elif kind == "remove":
            self.ask(
                "post", "removals", actor, json={"plans": [dice.choice(plans)], "force": dice.random() < 0.7}
            )
        elif kind == "return":
            for row in self.rows(member, "retired", "plans", limit=1):
                self.ask("post", "returns", actor, json={"id": row["retired_id"]})
        else:
            own = [row for row in self.rows(member, "changes", "changes") if row["user"] != "partner"]
            self.ask("post", "undo", member, json={"change": dice.choice(own[:3])["change"]})

    def act_across(self, partner, dice):
        """One change to both projects, which names a room in each. It may be undone at once."""
        plans = [each for client in (self.guest, self.insider) for each in self.plans(client)[:1]]
        if not any(each.startswith("Open/") for each in plans):
            return
        rooms = [self.rows(partner, "plan", "rooms", id=each)[0] for each in plans]
        types = {each["room_id"]: "bedroom" for each in rooms}
        setting = {"plans": plans, "rooms": types, "fields": {"visited": dice.random()}}
        answer(partner.post("api/corrections", json=setting))
        if dice.random() < 0.5:
            latest = self.rows(partner, "changes", "changes")[0]
            answer(partner.post("api/undo", json={"change": latest["change"]}))

    def play(self, seed):
        dice, partner = random.Random(seed), self.service.client("partner", "editor")
        if self.whole:
            self.send(self.owner, "Hidden", "tower.geojson", 0)
            self.send(self.owner, "Hidden", "tower.geojson", 1)
            self.send(self.insider, "Hidden", "a.geojson", 3)
            self.send(self.insider, "Hidden", "block.geojson", 0)
            self.secrets |= self.opaque_ids(self.insider, "Hidden/tower.geojson")
        self.send(self.owner, "Open", "block.geojson", 0)
        self.send(self.owner, "Open", "a.geojson", 0)
        for _ in range(24):
            where, own_dice = (
                dice.choice(["Open", "Open", "Hidden", "Hidden", "both"]),
                random.Random(dice.random()),
            )
            if where == "both":
                self.act_across(partner, own_dice)
            elif where == "Open" or self.whole:
                self.act_in(where, own_dice)
            for route in ("changes", "uploads", "retired"):
                self.ask("get", route)
        for revision in (1, 0):  # so that the last change is within Open
            self.send(self.owner, "Open", "a.geojson", revision, replace="true")
        hidden = self.whole and self.rows(self.insider, "plans")
        for method, route, options in self.questions():
            if self.whole and route in ("facets", "categories", "types", "projects"):  # these are cached
                self.ask(method, route, self.owner, **options)
            self.ask(method, route, **options)
        assert not self.whole or self.rows(self.insider, "plans") == hidden

    def opaque_ids(self, client, file):
        return {
            "uploads": [row["id"] for row in self.rows(client, "uploads", limit=2)],
            "changes": [row["change"] for row in self.rows(client, "changes", "changes", limit=1)],
            "originals": [row["original_id"] for row in self.rows(client, "originals", file=file)],
            "retired": [row["retired_id"] for row in self.rows(client, "retired", "plans", limit=2)],
            "buildings": [row["building_id"] for row in self.rows(client, "buildings", "buildings", limit=1)],
        }

    def questions(self):
        """`(method, route, options)` for all that a user can ask."""
        lists = {"plans": {}, "review": {}, "categories": {}, "types": {}, "similar": {"id": OURS}}
        for search in SEARCHES:
            for route, more in {**lists, "fit": {"width": 14, "depth": 14}}.items():
                yield "get", route, {"params": {**search, **more, "thumbnails": True}}
            yield "get", "facets", {"params": search}
            where = [search["where"]] if "where" in search else []
            yield "post", "check", {"json": {**search, "where": where, "brief": BRIEF}}
            yield "get", "export", {"params": {**search, "format": "csv"}}
        yield "get", "plans", {"params": {"one_per_type": True}}
        yield "get", "fields", {}
        yield "get", "facets", {"params": {"fields": "fee"}}
        for phrase in ("in Hidden", "in Hid", "tower.geojson", "tow", "fee over 0"):
            for route in ("phrase", "completions"):
                yield "get", route, {"params": {"q": phrase}}
        for route, column in (("plans", "fee"), ("changes", "user"), ("retired", "plan_id")):
            yield "get", route, {"params": {"order": f"-{column}", "table": "csv"}}
        ours = self.opaque_ids(self.guest, "Open/a.geojson")
        opaque = {kind: [*self.secrets[kind], *ours[kind]] for kind in ours}
        for each in [*IDS, *FILES, *opaque["retired"], *opaque["buildings"]]:
            for route in ("plan", "drawing", "similar", "instances", "changes", "review/queue"):
                yield "get", route, {"params": {"id": each}}
            for route in ("history", "history/differences", "history/drawing"):
                yield "get", route, {"params": {"id": each}}
            for route in ("compare", "compare/drawing"):
                yield "get", route, {"params": {"a": OURS, "b": each}}
            for route in ("building", "building/drawing", "floor", "floor/lines"):
                yield "get", route, {"params": {"id": each}}
            yield "get", "originals", {"params": {"file": each}}
            yield "get", "export", {"params": {"id": each, "format": "geojson"}}
            yield "get", "queries/needs_review", {"params": {"iou_to": each}}
            yield "post", "corrections", {"json": {"plans": [each], "rooms": {"bedrom": "study"}}}
            yield "post", "losses", {"json": {"plans": [each]}}
            yield "post", "edits", {"json": {"id": each, "edits": [{"kind": "drop", "rooms": ["bedrom"]}]}}
            yield "post", "edits", {"json": {"id": OURS, "edits": [{"kind": "merge", "plan": each}]}}
        for route in ("me", "projects", "changes", "uploads", "retired", "files", "queries", "buildings"):
            yield "get", route, {}
        for project in ("Open", "Hidden", "Hidde"):
            yield "post", "evaluate", {"json": {"projects": [project], "brief": BRIEF}}
            for role in ("truth", "train", "reference"):
                yield "post", "evaluate", {"json": {"projects": ["Open"], role: project}}
            yield "get", "review/room-name", {"params": {"project": project, "name": "Qzx 7"}}
            for route in ("changes", "retired", "files", "review/queue", "buildings"):
                yield "get", route, {"params": {"project": project}}
        yield "get", "standards", {}
        yield "post", "check/table", {"json": {"standard": "ndss"}}
        yield "post", "check/table", {"json": {"brief": BRIEF, "table": "csv"}}
        for each in IDS:
            yield "post", "check/drawing", {"json": {"standard": "ndss", "id": each}}
        for name in named_queries():
            yield "get", f"queries/{name}", {}
        for each in opaque["uploads"]:
            yield "get", f"uploads/{each}", {}
            yield "get", f"uploads/{each}/files", {}
            yield "post", f"uploads/{each}/retry", {}
        for each in opaque["originals"]:
            yield "get", f"originals/{each}", {}
        outline = write_plans(self.folder / "site.geojson", {None: [room("Outline", 0, 0, 14, 14)]})
        yield "post", "fit", {"files": {"outline": ("site.geojson", outline.read_bytes())}}
        yield "post", "cypher", {"json": {"cypher": "MATCH (p:Plan) RETURN count(p)"}}
        yield "post", "uploads", {"data": {"project": "Hidden"}, "files": {"files": ("a.geojson", b"{}")}}
        for each in [*range(1, 6), "1", *opaque["changes"]]:
            yield "post", "undo", {"json": {"change": each}}
        for each in opaque["retired"]:
            yield "post", "returns", {"json": {"id": each}}
        for edit in ({"kind": "same_as", "plan": THEIRS}, {"kind": "drop", "rooms": ["Bathroom"]}):
            yield "post", "edits", {"json": {"id": OURS, "edits": [edit]}}
        for selection in ({"plans": [THEIRS]}, {"project": "Hidden"}, {"find": "all plans"}):
            yield "post", "corrections", {"json": {**selection, "north": 10}}
            yield "post", "losses", {"json": selection}
            yield "post", "removals", {"json": {**selection, "force": True}}
        yield "get", "changes", {}


def played(database, folder, seed, **options):
    with emptied(database) as catalog, Service(catalog, folder, free_cypher=True) as service:
        story = Story(service, folder, **options)
        story.play(seed)
        return story


@pytest.mark.parametrize("seed", range(int(os.environ.get("RFPA_LEAK_STORIES", "2"))))
def test_other_projects_make_no_difference_to_any_answer(database, tmp_path, seed):
    among_others = played(database, tmp_path / "among", seed, whole=True)
    alone = played(database, tmp_path / "alone", seed, whole=False, secrets=among_others.secrets)
    for got, expected in zip(among_others.told, alone.told, strict=True):
        assert got == expected
    for path, methods in alone.service.app.openapi()["paths"].items():
        for method in methods.keys() if path != "/health" else ():
            asked = re.compile(f"{method} {re.sub('{.*}', '[^ /]+', path)} ")
            assert any(asked.match(question) for question, _ in alone.told), f"ask {method} {path} too"
