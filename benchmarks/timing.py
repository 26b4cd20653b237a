"""Timing and reporting, shared by every benchmark."""

import statistics
import time
from collections.abc import Callable


def seconds(job: Callable[[], object], repeat: int = 3) -> float:
    """The shortest wall time of several runs."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def by_turns(*jobs: Callable[[], object], rounds: int = 15) -> list[float]:
    """The median time of each job. They take turns, so that a busy machine slows them alike."""
    times = [[seconds(job, 1) for job in jobs] for _ in range(rounds)]
    return [statistics.median(taken) for taken in zip(*times, strict=True)]


def faster(job: str, ours: float, peer: str, theirs: float, target: float) -> None:
    """Report a job that should be at least `target` times as fast as its peer."""
    ratio = theirs / ours
    _report(job, ours, peer, theirs, f"{ratio:,.1f}× as fast", f"≥ {target:,g}×", ratio >= target)


def within(job: str, ours: float, floor: str, theirs: float, target: float) -> None:
    """Report a job that should take at most `target` times as long as its floor."""
    ratio = ours / theirs
    _report(job, ours, floor, theirs, f"{ratio:,.2f}× the time", f"≤ {target:,g}×", ratio <= target)


def duration(value: float) -> str:
    """Seconds in the unit that suits them."""
    scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{value * scale:,.0f} {unit}" if value * scale >= 100 else f"{value * scale:.3g} {unit}"


def _report(job: str, ours: float, peer: str, theirs: float, ratio: str, target: str, met: bool) -> None:
    cells = job, duration(ours), f"{peer}: {duration(theirs)}", ratio, target + ("" if met else " **missed**")
    print("| " + " | ".join(cells) + " |", flush=True)
