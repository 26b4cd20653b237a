"""RFP-GED, signatures and RFP-IoU beside networkx and OpenCV, each on one thread.

Our batch times include preparing the plans. The peers' graphs and masks are made before their clock starts.
"""

import argparse
import warnings
from collections.abc import Sequence

import cv2
import networkx as nx
import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

from benchmarks import synthetic
from benchmarks.timing import duration, faster, seconds
from rfpa_catalog.metrics.category import categorize
from rfpa_catalog.metrics.ged import Graphs, rfp_ged
from rfpa_catalog.metrics.graph import graph_signature
from rfpa_catalog.metrics.iou import Shapes
from rfpa_catalog.plan import ROOM_TYPES, Plan

PIXEL = 18 / 256  # metres, as in RPLAN
FORBIDDEN = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=2000)
    parser.add_argument("--pairs", type=int, default=100_000, help="in a batch")
    parser.add_argument("--peer-pairs", type=int, default=200, help="the first of them, which the peers get")
    options = parser.parse_args()
    plans = synthetic.plans(options.plans)
    pairs = np.random.default_rng(0).integers(len(plans), size=(options.pairs, 2))
    ged(plans, pairs, options.peer_pairs)
    signatures(plans)
    iou(plans, pairs, options.peer_pairs)
    harder_plans()


def ged(plans: Sequence[Plan], pairs: np.ndarray, peer_pairs: int) -> None:
    few = [(plans[a], plans[b]) for a, b in pairs[:peer_pairs]]
    batch = seconds(lambda: Graphs.from_plans(plans).rfp_ged(*pairs.T, threads=1)) / len(pairs)
    single = seconds(lambda: [rfp_ged(a, b) for a, b in few], 10) / len(few)
    for peer, padded in (("networkx `graph_edit_distance`", False), ("the same, given our padding", True)):
        theirs = _networkx_seconds(few, padded=padded)
        faster("Exact RFP-GED, a pair, in a batch", batch, peer, theirs, 10_000)
        faster("Exact RFP-GED, a pair, as one call", single, peer, theirs, 500)


def signatures(plans: Sequence[Plan]) -> None:
    graphs = [plan.to_networkx() for plan in plans]
    with warnings.catch_warnings(action="ignore"):
        theirs = seconds(
            lambda: [nx.weisfeiler_lehman_graph_hash(graph, "weight", "type") for graph in graphs]
        )
    ours = seconds(lambda: [graph_signature(plan) for plan in plans])
    peer = "networkx `weisfeiler_lehman_graph_hash`"
    faster("Graph signature, a plan, in a batch", ours / len(plans), peer, theirs / len(plans), 5)


def iou(plans: Sequence[Plan], pairs: np.ndarray, peer_pairs: int) -> None:
    cv2.setNumThreads(1)
    few = pairs[:peer_pairs]
    masks = [(room_masks(plans[a]), room_masks(plans[b])) for a, b in few]
    answers = [opencv_iou(a, b) for a, b in masks]
    assert np.allclose(answers, Shapes(plans).rfp_iou(*few.T), atol=1e-4), "OpenCV finds other scores"
    theirs = seconds(lambda: [opencv_iou(a, b) for a, b in masks]) / len(few)
    ours = seconds(lambda: Shapes(plans).rfp_iou(*pairs.T, threads=1)) / len(pairs)
    faster("RFP-IoU, a pair of plans, in a batch", ours, "OpenCV `matchTemplate`", theirs, 100)


def harder_plans(count: int = 20) -> None:
    """Plans that RPLAN has none of, and for which there is no target."""
    print("\n| Plans | Categorising one | RFP-GED, a pair | Exact | RFP-IoU, a pair |\n|---|---|---|---|---|")
    for style in ("flat", "oblique", "curved", "house", "coliving"):
        print(f"| {style} | {' | '.join(_times(synthetic.plans(count, style=style)))} |", flush=True)


def room_masks(plan: Plan) -> dict[str, list[np.ndarray]]:
    """Each room's pixels in a 256 px picture of the plan, cropped to the room."""
    masks: dict[str, list[np.ndarray]] = {}
    for room in plan.rooms:
        west, south, east, north = room.polygon.bounds
        x, y = np.meshgrid(
            np.arange(west + PIXEL / 2, east, PIXEL), np.arange(south + PIXEL / 2, north, PIXEL)
        )
        masks.setdefault(room.type, []).append(shapely.contains_xy(room.polygon, x, y).astype(np.float32))
    return masks


def opencv_iou(a: dict[str, list[np.ndarray]], b: dict[str, list[np.ndarray]]) -> float:
    total = 0.0
    for room_type in a.keys() & b.keys():
        scores = np.array([[_mask_iou(ours, theirs) for theirs in b[room_type]] for ours in a[room_type]])
        total += scores[linear_sum_assignment(scores, maximize=True)].sum()
    return total / sum(max(len(a.get(room_type, ())), len(b.get(room_type, ()))) for room_type in a | b)


def _times(plans: Sequence[Plan]) -> list[str]:
    pairs = np.triu_indices(len(plans), 1)
    graphs, shapes = Graphs.from_plans(plans), Shapes(plans)
    lower, upper = graphs.rfp_ged(*pairs)
    return [
        duration(seconds(lambda: categorize(plans)) / len(plans)),
        duration(seconds(lambda: graphs.rfp_ged(*pairs, threads=1)) / len(lower)),
        f"{np.mean(lower == upper):.0%}",
        duration(seconds(lambda: shapes.rfp_iou(*pairs, threads=1)) / len(lower)),
    ]


def _networkx_seconds(pairs: Sequence[tuple[Plan, Plan]], *, padded: bool) -> float:
    """Adding or deleting a room is free. With `padded` it is done for networkx, which shortens its search."""
    graphs = [
        (_padded(a, b), _padded(b, a)) if padded else (a.to_networkx(), b.to_networkx()) for a, b in pairs
    ]
    room_cost = FORBIDDEN if padded else 0
    answers: list[float] = []
    time = seconds(lambda: answers.extend(_networkx_ged(a, b, room_cost) for a, b in graphs), 1)
    assert answers == [rfp_ged(a, b) for a, b in pairs], "networkx finds other distances"
    return time / len(pairs)


def _padded(plan: Plan, other: Plan) -> nx.Graph:
    graph = plan.to_networkx()
    for room_type in ROOM_TYPES:
        for _ in range(other.count(room_type) - plan.count(room_type)):
            graph.add_node(len(graph), type=room_type)
    return graph


def _networkx_ged(a: nx.Graph, b: nx.Graph, room_cost: float) -> float:
    return nx.graph_edit_distance(
        a,
        b,
        node_subst_cost=lambda ours, theirs: 0 if ours["type"] == theirs["type"] else FORBIDDEN,
        node_del_cost=lambda _: room_cost,
        node_ins_cost=lambda _: room_cost,
        edge_subst_cost=lambda ours, theirs: abs(ours["weight"] - theirs["weight"]),
        edge_del_cost=lambda link: link["weight"],
        edge_ins_cost=lambda link: link["weight"],
    )


def _mask_iou(a: np.ndarray, b: np.ndarray) -> float:
    a, b = (a, b) if a.size >= b.size else (b, a)
    rows, columns = b.shape[0] - 1, b.shape[1] - 1
    field = cv2.copyMakeBorder(a, rows, rows, columns, columns, cv2.BORDER_CONSTANT)
    shared = cv2.matchTemplate(field, b, cv2.TM_CCORR).max()
    return float(shared / (a.sum() + b.sum() - shared))


if __name__ == "__main__":
    main()
