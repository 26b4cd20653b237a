"""Speed, as ratios measured in one run. Run a module with `python -m benchmarks.NAME`."""
