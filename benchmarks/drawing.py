"""How long a drawing takes, beside shapely's bare SVG of the same rooms, and how large it is."""

import argparse

from benchmarks import synthetic
from benchmarks.timing import duration, seconds
from rfpa_catalog.drawing import draw

FORMS = {"in full": {}, "with overlays": {"graph": True, "quadrants": True}, "thumbnail": {"thumbnail": True}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=200)
    plans = synthetic.plans(parser.parse_args().plans)
    floor = seconds(lambda: [room.polygon.svg() for plan in plans for room in plan.rooms])
    for name, options in FORMS.items():
        ours = seconds(lambda options=options: [draw(plan, **options) for plan in plans])
        size = sum(len(draw(plan, **options).encode()) for plan in plans) / len(plans)
        each, bare = duration(ours / len(plans)), duration(floor / len(plans))
        cells = each, f"shapely's outlines: {bare}", f"{ours / floor:.1f}× the time", f"{size / 1000:.1f} kB"
        print(f"| A drawing, {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
