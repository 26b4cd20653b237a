"""Checking each plan against its ground truth, or partner: the plan whose file has the same name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any, cast

import numpy as np

from rfpa_catalog.evaluation.estimates import mean
from rfpa_catalog.evaluation.method import Method
from rfpa_catalog.evaluation.model_files import without_role
from rfpa_catalog.evaluation.rules import SIDES
from rfpa_catalog.evaluation.schedule import room_label
from rfpa_catalog.evaluation.sets import PlanSet, Sample
from rfpa_catalog.evaluation.steps import PASSED, WHY_UNCHECKED, Links, Verdict, with_links
from rfpa_catalog.metrics.category import Category, categorize
from rfpa_catalog.metrics.ged import BUDGET, Distance, rfp_ged
from rfpa_catalog.metrics.graph import room_graph
from rfpa_catalog.metrics.iou import Shapes
from rfpa_catalog.plan import ROOM_TYPES, Plan

_LINKS = ("no link", "a wall", "a door")
_DOOR_MISSES = {0: "lack their door", 2: "have a door that is not asked for"}  # by the plan's own link


class Truth:
    """A set's plans paired with their partners.

    Attributes:
        pairs: Each plan that was read and its partner, by the plan's name.
        unpaired: For each other plan, why it has no partner.
        unused: The names in the ground truth that are no plan's partner.
        plans: The two plans of each pair, with the links by which their distance is measured.
        walls_only: Whether one side has no doors at all, so that the other's count as shared walls.
        contacts: Whether the model was given doors and draws none. Rooms that have a door must then touch.
        links: Which links step 2 compares otherwise.
    """

    def __init__(self, generated: PlanSet, truth: PlanSet, method: Method) -> None:
        self.source = truth
        self._doors_only, self._budget = method.doors_only, 0 if method.rough else BUDGET
        self._asks_graph = method.by_truth(2)
        self.walls_only = not (generated.has_doors and truth.has_doors)
        given = cast(Links, method.given.get(2, "doors"))
        self.contacts = given == "doors" and truth.has_doors and not generated.has_doors
        self.links: Links = "adjacency" if self.walls_only else given
        self.pairs: dict[str, tuple[Sample, Sample]] = {}
        self.unpaired: dict[str, str] = {}
        used = set()
        for sample, partners in zip(generated.samples, _partners(generated, truth), strict=True):
            used.update([partner.name for partner in partners])
            if problem := _pairing_problem(partners):
                self.unpaired[sample.name] = problem
            elif sample.plan:
                self.pairs[sample.name] = sample, partners[0]
        self.unused = [sample.name for sample in truth.samples if sample.name not in used]
        measured: Links = "adjacency" if self.walls_only else "doors" if self._doors_only else "walls"
        self._whole = {
            name: (ours.plan, theirs.plan)
            for name, (ours, theirs) in self.pairs.items()
            if ours.plan and theirs.plan
        }
        self.plans = {name: _both(pair, measured) for name, pair in self._whole.items()}
        self.none_paired = len(self.unused) == len(truth.samples)

    @property
    def no_graphs(self) -> bool:
        """Whether graphs cannot be compared, because only doors are to count and one side has none."""
        return self._doors_only and self.walls_only

    def held_to(self, given: str) -> str:
        """What the plans are held to in place of something that their model was given, as a table says it."""
        if given in ("rooms", "quadrants"):
            return given
        if self.contacts and not self.no_graphs:
            return "doors as contacts"
        return "doors, walls" if self.links == "walls" else "doors" if self.no_graphs else self.links

    def judge(self, name: str, plan: Plan, _: Category, step: int, earlier: Sequence[int]) -> Verdict:
        """Steps 1 to 3 ask for the partner's program, graph and quadrants."""
        if name in self.unpaired:
            return Verdict("untold", (self.unpaired[name],), goes_on=self.none_paired)
        if step == 2 and self.no_graphs:
            return Verdict("untold", (WHY_UNCHECKED["doors"],), goes_on=True)
        ours, theirs = pair = self._whole[name]
        if step == 3:
            if "unknown" in (ours.north_source, theirs.north_source) and ours.north != theirs.north:
                return Verdict("untold", (WHY_UNCHECKED["north"],))
            same_graph = 2 in earlier and self._asks_graph and not (self.no_graphs or self.contacts)
            reasons = _quadrant_misses(*_both(pair, self.links), linked=same_graph)
        else:
            reasons = _count_misses(ours, theirs)  # graphs of different rooms differ, even at an RFP-GED of 0
        if step == 2 and not reasons:
            reasons = (
                _contact_misses(*pair) if self.contacts else self._graph_misses(*_both(pair, self.links))
            )
        return Verdict("failed", tuple(reasons)) if reasons else PASSED

    def to_dict(self) -> dict[str, Any]:
        """The mean RFP-GED and RFP-IoU of all pairs, whatever step they reach, and the unpaired names."""
        pairs = list(self.plans.values())
        ours = 2 * np.arange(len(pairs))
        ious = (
            Shapes([plan for pair in pairs for plan in pair]).rfp_iou(ours, ours + 1).tolist()
            if pairs
            else []
        )
        geds = [rfp_ged(*pair, budget=self._budget) for pair in pairs if not self.no_graphs]
        doors = [
            rfp_ged(*pair, doors_only=True, budget=self._budget) for pair in pairs if not self.walls_only
        ]
        return {
            "pairs": len(pairs),
            **mean(geds).named("rfp_ged"),
            **mean(doors).named("door_rfp_ged"),
            **mean(ious, most=1.0).named("rfp_iou"),
            "no_truth": [{"plan": name, "reason": reason} for name, reason in self.unpaired.items()],
            "no_plan": self.unused,
        }

    def _graph_misses(self, ours: Plan, theirs: Plan) -> list[str]:
        if not (distance := rfp_ged(ours, theirs, budget=self._budget)):
            return []
        by_doors = self.links == "doors"
        return [f"its RFP-GED{' by doors' * by_doors} from the ground truth is {distance!r}"] + [
            f"{rooms} {_DOOR_MISSES[found]}"
            if by_doors
            else f"{rooms} have {_LINKS[found]}, not {_LINKS[wanted]}"
            for rooms, found, wanted in _link_differences(ours, theirs, distance)
        ]


def _both(pair: tuple[Plan, Plan], links: Links) -> tuple[Plan, Plan]:
    return with_links(pair[0], links), with_links(pair[1], links)


def _partners(generated: PlanSet, truth: PlanSet) -> list[list[Sample]]:
    """For each sample, the ground truth that has its name."""
    wanted = _keys(generated.samples)
    paths = {key for keys in wanted for key in keys if key.startswith("/")}
    by_key = defaultdict(list)
    for sample, keys in zip(truth.samples, _keys(truth.samples), strict=True):
        own = [key for key in keys if key.startswith("/")]
        taken = own[-1].count("/") > 1 and not paths.isdisjoint(own)  # a/0.png is then not b/0.png's as well
        for key in own if taken else keys:
            by_key[key].append(sample)
    for keys in wanted:  # DStruct2Design keeps one ground truth for the plans of each folder
        keys.append(f"{keys[0].rpartition('/')[0]}/ground_truth")
    return [next((by_key[key] for key in keys if key in by_key), []) for keys in wanted]


def _keys(samples: Sequence[Sample]) -> list[list[str]]:
    """Each sample's keys for pairing, best first: path, file name and, if the set is one file, dwelling."""
    plans_in = Counter(sample.parts[0] for sample in samples)
    keys = []
    for file, dwelling in (sample.parts for sample in samples):
        path = PurePosixPath(file.casefold())
        whole, within = f"/{path.parent / path.stem}", f"#{dwelling}" if plans_in[file] > 1 else ""
        own = [whole + within, without_role(whole) + within, without_role(path.stem) + within]
        keys.append([*dict.fromkeys([*own, dwelling.casefold()] if within and len(plans_in) == 1 else own)])
    return keys


def _pairing_problem(partners: Sequence[Sample]) -> str:
    if not partners:
        return "no ground truth has its name"
    if partners[1:]:
        return f"its ground truth may be {partners[0].name} or {partners[1].name}; keep one"
    name, plan, failure, *_ = partners[0]
    return "" if plan else f"its ground truth {name} gives no plan: {failure}"


def _count_misses(ours: Plan, theirs: Plan) -> list[str]:
    return [
        f"its {room_type} count is {ours.count(room_type)}, not {theirs.count(room_type)}"
        for room_type in ROOM_TYPES
        if ours.count(room_type) != theirs.count(room_type)
    ]


def _contact_misses(ours: Plan, theirs: Plan) -> list[str]:
    """The rooms that have a door in the ground truth and do not touch, when as few as possible are so."""
    ours, theirs = with_links(ours, "adjacency"), with_links(with_links(theirs, "doors"), "adjacency")
    differences = _link_differences(ours, theirs, rfp_ged(ours, theirs))
    return [f"{rooms} do not touch, so can have no door" for rooms, _, wanted in differences if wanted]


def _link_differences(ours: Plan, theirs: Plan, distance: Distance) -> list[tuple[str, int, int]]:
    """Each two rooms whose link differs from their partners', in words, with the weights of both links."""
    names = [room.name for room in ours.rooms]
    found, wanted = room_graph(ours).weights.tolist(), room_graph(theirs).weights.tolist()
    return [
        (f"{room_label(names, a)} and {room_label(names, b)}", found[a][b], wanted[c][d])
        for (a, c), (b, d) in combinations(distance.pairs, 2)
        if found[a][b] != wanted[c][d]
    ]


def _quadrant_misses(ours: Plan, theirs: Plan, *, linked: bool) -> list[str]:
    """How the rooms' quadrants differ. If `linked`, rooms of one type are told apart by their links too."""
    found, wanted = categorize([ours, theirs])
    reasons = []
    for room_type in ROOM_TYPES:
        sides, truth = (
            _quadrants_in_words(ours, found, room_type),
            _quadrants_in_words(theirs, wanted, room_type),
        )
        if sides != truth:
            reasons.append(f"{room_type} is {sides}, not {truth}")
    if linked and not reasons and found.location_signature != wanted.location_signature:
        return ["rooms of one type, with different links, have swapped quadrants"]
    return reasons


def _quadrants_in_words(plan: Plan, category: Category, room_type: str) -> str:
    rooms = zip(plan.rooms, category.quadrants, strict=True)
    sides = sorted(SIDES[side] for room, side in rooms if room.type == room_type)
    return f"in the {' and '.join(sides)}" if sides else "absent"
