"""Which of the candidates are the walls, judged by what they let one see from each room's name.

From a name, true walls show a room: they stop the view all round, in long unbroken faces, at a size that
suits the name, and they hide the bedrooms and bathrooms next door. Furniture breaks the faces up and shrinks
the room. What several candidates show together is the nearest of what each shows, so sets are cheap to try.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np
import shapely
from scipy.ndimage import grey_opening

from rfpa_catalog.geometry.arrays import Floats, Geometries, Ints
from rfpa_loaders.linework.lines import cross, edges_of, expand_ranges, unit_vectors
from rfpa_loaders.linework.room_names import OPEN_AIR, PRIVATE, RoomName, places_of, size_fit
from rfpa_loaders.linework.wall_candidates import ALL_STYLES, Candidate

_RAYS = 64
_STEP = 2 * np.pi / _RAYS
_DIRECTIONS = unit_vectors((np.arange(_RAYS) + 0.5) * _STEP)
_FARTHEST_WALL = 9.0  # m from a room's name
_NEXT_DOOR = 6.0  # m between the names of neighbouring rooms
_DOOR_RAYS = 5  # that a door or window lets through
_UNBROKEN = 0.3  # the logarithm of the greatest ratio between two neighbouring rays that meet one face
_HINGE = 0.15  # m from its wall
_WORTH_TRYING, _WORTH_ADDING = 1.01, 1.02  # the factors by which one more candidate must raise the scores
_GOOD_ENOUGH, _POOR = 0.93, 0.85  # a reading's score
_ALL_NAMED = 1.04  # the factor on a set that has all the classes that are called walls
_RIVAL = 0.7  # the share of the best candidate's promise that another needs, to be tried
_FILLED_RIVAL = 0.35
_STARTS, _MOST_READINGS, _MOST_NAMES = 3, 7, 60


class _Scored(Protocol):
    score: float


Reading = TypeVar("Reading", bound=_Scored)


def best_reading(
    candidates: Sequence[Candidate],
    credit: Floats,
    names: Sequence[RoomName],
    hinges: Geometries,
    read: Callable[[Geometries], Reading],
) -> Reading:
    """The best that `read` makes of the few likely sets of candidates. A set grows only while that pays.

    Args:
        credit: For each candidate, a factor on the score of a set that has it. Above 1 if called a wall.
        hinges: Of the doors' swings, which hang on walls.
    """
    indoors = [name for name in names if name.use not in OPEN_AIR] or list(names) or _likely_rooms(candidates)
    sights = _Sights(candidates, indoors[:: len(indoors) // _MOST_NAMES + 1])
    near = shapely.STRtree(hinges)
    hung = np.zeros((len(candidates), len(hinges) + 1), bool)
    for row, each in zip(hung, candidates, strict=True):
        row[near.query(each.shapes, "dwithin", _HINGE)[1]] = True
    readings: dict[frozenset[int], tuple[float, Reading]] = {}

    def promise(chosen: list[int]) -> Floats:
        """How good the walls look with each candidate added."""
        reach = np.minimum(sights.reach, sights.reach[chosen].min(axis=0, initial=_FARTHEST_WALL))
        return np.asarray(
            sights.scores(reach) * (2 + (hung | hung[chosen].any(axis=0)).mean(axis=1)) * credit
        )

    def score(chosen: list[int]) -> float:
        if frozenset(chosen) not in readings:
            reading = read(np.concatenate([candidates[each].shapes for each in chosen]))
            factor = (
                np.minimum(credit[chosen], 1).prod() ** 0.5 / _WORTH_ADDING ** (credit[chosen[1:]] <= 1).sum()
            )
            factor *= _ALL_NAMED if named and {*named.values()} <= {*chosen} else 1
            readings[frozenset(chosen)] = reading.score * factor, reading
        return readings[frozenset(chosen)][0]

    single = np.array([each.drawn_as == "single lines" for each in candidates])
    mixed = np.array([each.style == ALL_STYLES for each in candidates])
    plain, alone = ~single & ~mixed, promise([])
    starts = [[each] for each in _likeliest(alone * plain, _STARTS, _RIVAL)]
    # Filled walls are open at every window, so they promise less than they give.
    filled = np.array([each.drawn_as in ("fills", "wide strokes") for each in candidates])
    starts += [
        [each] for each in _likeliest(alone * filled, 1, 0) if alone[each] > _FILLED_RIVAL * alone.max()
    ]
    named = {
        candidates[each][:2]: int(each) for each in np.argsort(alone) if plain[each] and credit[each] > 1
    }
    chosen = max([list(named.values())] * bool(named) + starts, key=score, default=[])
    while chosen and score(chosen) < _GOOD_ENOUGH and len(readings) < _MOST_READINGS:
        gains = promise(chosen) / (promise(chosen)[chosen[0]] / credit[chosen[0]] + 1e-9) - _WORTH_TRYING
        gains[chosen] = 0
        larger = max(
            ([*chosen, each] for each in _likeliest(gains * plain, _STARTS, 0.2)), key=score, default=chosen
        )
        if score(larger) <= score(chosen):
            break
        chosen = larger
    for last_resort, count in (mixed, 2), (single, 1):
        for last in _likeliest(alone * last_resort, count, _RIVAL):
            if max((score for score, _ in readings.values()), default=0) < _POOR * credit[last] ** 0.5:
                score([last])
    return max(readings.values(), key=lambda each: each[0])[1] if readings else read(candidates[0].shapes)


def missing_partitions(
    sightlines: Sequence[shapely.LineString], candidates: Sequence[Candidate]
) -> Geometries:
    """For each line between two names that a wall should part, the longest wall of any class across it."""
    shapes = np.concatenate([[], *(each.shapes for each in candidates if each.drawn_as != "single lines")])
    sightline, shape = shapely.STRtree(shapes).query(np.array(sightlines, object), "crosses")
    lengths = shapely.length(shapes[shape])
    longest = [shape[np.where(sightline == each, lengths, 0).argmax()] for each in np.unique(sightline)]
    return np.asarray(shapes[np.unique(np.array(longest, int))])


def _likeliest(scores: Floats, count: int, share: float) -> list[int]:
    """The indices of up to `count` positive scores, each at least a `share` of the best."""
    return [int(each) for each in np.argsort(-scores)[:count] if scores[each] > max(0, share * scores.max())]


class _Sights:
    """How far one sees from each name in each direction, for each candidate: `reach`, in metres."""

    def __init__(self, candidates: Sequence[Candidate], names: Sequence[RoomName]) -> None:
        self.names = names
        places = places_of(names)
        edges, shape = edges_of(np.concatenate([each.shapes for each in candidates]))
        owner = np.repeat(np.arange(len(candidates)), [len(each.shapes) for each in candidates])[shape]
        low, high = edges.min(axis=1) - _FARTHEST_WALL, edges.max(axis=1) + _FARTHEST_WALL
        self.reach = np.empty((len(candidates), len(names), _RAYS))
        for index, at in enumerate(places):
            near = ((low < at) & (at < high)).all(axis=1)
            self.reach[:, index] = _look_round(edges[near] - at, owner[near], len(candidates))

        steps = places[None] - places[:, None]
        distances = np.hypot(steps[..., 0], steps[..., 1])
        private = np.array([name.use in PRIVATE for name in names])
        self.viewer, other = np.nonzero(
            (private | private[:, None]) & (distances > 1) & (distances < _NEXT_DOOR)
        )
        steps, self.distance = steps[self.viewer, other], distances[self.viewer, other]
        self.ray = (np.arctan2(steps[:, 1], steps[:, 0]) // _STEP).astype(int) % _RAYS

    def scores(self, reach: Floats) -> Floats:
        """From 0 to 1, how like rooms each set's sights are."""
        stopped = reach < _FARTHEST_WALL
        room = grey_opening(reach, size=(1, 1, _DOOR_RAYS), mode="wrap")
        size = size_fit(self.names, (room**2).sum(axis=2) * _STEP / 2)
        unbroken = stopped & (np.abs(np.log(reach / np.roll(reach, 1, axis=2))) < _UNBROKEN)
        seen = np.zeros((len(self.names), len(reach)))
        np.add.at(seen, self.viewer, (reach[:, self.viewer, self.ray] > self.distance).T)
        hidden = 0.5 + 0.5 * 0.6**seen.T
        return np.asarray(
            (unbroken.mean(axis=2) * stopped.mean(axis=2) * (0.15 + 0.85 * size) * hidden).mean(axis=1)
        )


def _look_round(edges: Floats, owner: Ints, count: int) -> Floats:
    """The distance from the origin to the nearest edge of each owner, in each direction."""
    angles = np.arctan2(edges[..., 1], edges[..., 0]) / _STEP - 0.5
    sweep = (angles[:, 1] - angles[:, 0] + _RAYS / 2) % _RAYS - _RAYS / 2
    lowest = np.minimum(angles[:, 0], angles[:, 0] + sweep)
    first = np.ceil(lowest).astype(int)
    edge, ray = expand_ranges(first, np.ceil(lowest + np.abs(sweep)).astype(int) - first)
    ray %= _RAYS
    along = edges[edge, 1] - edges[edge, 0]
    distance = np.abs(cross(edges[edge, 0], along)) / (np.abs(cross(_DIRECTIONS[ray], along)) + 1e-12)
    reach = np.full(count * _RAYS, _FARTHEST_WALL)
    np.minimum.at(reach, owner[edge] * _RAYS + ray, np.maximum(distance, 0.01))
    return reach.reshape(count, _RAYS)


def _likely_rooms(candidates: Sequence[Candidate]) -> list[RoomName]:
    """Places to look from where a view has no names: a grid, where the most widespread walls lie round it."""
    spread = [
        np.minimum(shapely.length(each.shapes), 2 * _FARTHEST_WALL).sum() * (each.drawn_as != "single lines")
        for each in candidates
    ]
    widest = [candidates[each] for each in np.argsort(spread)[-_STARTS:]]
    corners = shapely.get_coordinates(np.concatenate([each.shapes for each in widest]))
    low, high = np.quantile(corners, [0.02, 0.98], axis=0)
    grid = np.linspace(low, high, 14)[1:-1]
    places = [RoomName(x, y, "") for x in grid[:, 0] for y in grid[:, 1]]
    reach = _Sights(widest, places).reach
    enclosed = ((reach < _FARTHEST_WALL).mean(axis=2) > 0.7) & (reach.min(axis=2) > 0.4)
    return [each for each, inside in zip(places, enclosed.any(axis=0), strict=True) if inside] or places
