"""Print the RFP-A paper's tables 2 to 6 in Markdown, and draw its figure 8. Times are CPU time."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from benchmarks.paper import correlations, efficiency, links
from benchmarks.paper.tables import print_table
from rfpa_catalog import RfpaError, read_plans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="of plans in any format; the default is generated plans")
    parser.add_argument("--plans", type=int, default=1000, help="to generate, or to draw from the folder")
    parser.add_argument("--pairs", type=int, default=200, help="for tables 3 and 4; the paper took a million")
    parser.add_argument("--figure", type=Path, help="the picture file for figure 8")
    parser.add_argument("--fid", action="store_true", help="add FID to table 3; needs the fid extra")
    options = parser.parse_args()
    try:
        library = read_plans(options.folder) if options.folder else synthetic.plans(options.plans)
    except RfpaError as error:
        parser.error(str(error))
    random = np.random.default_rng(0)
    plans = [library[index] for index in random.permutation(len(library))[: options.plans]]
    if len(plans) < 3 or options.pairs < 2:
        parser.error("it takes three plans and two pairs at the least")
    pairs = np.array([random.choice(len(plans), 2, replace=False) for _ in range(options.pairs)])
    print(f"{len(plans):,} of {len(library):,} plans from {options.folder or 'benchmarks.synthetic'}")

    print_table(f"Table 2: the mean links of a room, in {len(library):,} plans", links.table_2(library))
    measures = correlations.measures(plans, pairs, fid=options.fid)
    print_table(f"Table 3: Pearson's r over {len(pairs):,} pairs", correlations.table_3(measures))
    print_table("Within programs", correlations.within_programs(plans))
    if options.figure:
        correlations.figure_8(measures, options.figure)
    times = efficiency.pair_times(plans, pairs)
    print_table("Table 4: the time for a pair", efficiency.table_4(times))
    print_table("Table 5: the time to categorise", efficiency.table_5(plans, times))
    print_table("How often β is right", efficiency.rough_accuracy(plans))
    print_table("Table 6: search order, over all pairs", efficiency.table_6(plans[:100]))


if __name__ == "__main__":
    main()
