"""The floor editor in Chromium: opening 20 flats of 200, an edit, and a drawing of many lines.

python -m benchmarks.floor_editor [--storeys 10] [--lines 50000] [--rounds 5]
"""

import argparse
import random
import shutil
import statistics
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from benchmarks import catalogs
from benchmarks.editing import EDIT, OPENING
from benchmarks.service import serving
from benchmarks.timing import duration, within
from rfpa_catalog import Catalog
from tests.support.block_of_flats import block_of_flats
from tests.support.dxf_authoring import Draft
from tests.support.files import write_plans

PER_FLOOR = 20

# Each time ends with the first frame in which the editor has nothing left to wait for.
STOPWATCH = """
const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
window.shown = async (start = 0) => {
  do await frame();
  while (!document.querySelector(".layers[data-box]") || document.querySelector(".floor-editor[aria-busy]"));
  return (performance.now() - start) / 1000;
};
window.opened = shown();"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storeys", type=int, default=10)
    parser.add_argument("--lines", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    layout = block_of_flats(options.storeys * PER_FLOOR, per_floor=PER_FLOOR).layout()
    catalogs.discard(folder := catalogs.database("floor-editor"))
    with tempfile.TemporaryDirectory() as scratch, Catalog.open(folder) as catalog:
        block = write_plans(Path(scratch, "block.geojson"), {None: [*layout.spaces, *layout.gaps]})
        _hatched(options.lines).doc.saveas(drawing := Path(scratch, "lines.dxf"))
        assert not catalog.ingest(block, drawing, project="p").failed
    with serving(folder) as service, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page, home = (
            browser.new_page(viewport={"width": 1400, "height": 1000}),
            f"http://127.0.0.1:{service.port}/",
        )
        page.set_default_timeout(120_000)
        page.add_init_script(STOPWATCH)
        page.goto(f"{home}sign-in?next=?view=compare#token={service.token}")
        page.wait_for_selector("main .view")
        # The first round is left out: in it the server loads its libraries.
        rounds = [_round(page, home, number % options.storeys) for number in range(1 + options.rounds)][1:]
        lines = len(service.api.get("floor/lines", params={"id": "p/lines.dxf"}).json()["lines"])
    opening, edit, opening_lines, zoom = map(statistics.median, zip(*rounds, strict=True))
    within(
        f"Open {PER_FLOOR} flats of {options.storeys * PER_FLOOR} in Chromium", opening, "the aim", OPENING, 1
    )
    within("Show an edit of one of them", edit, "the aim", EDIT, 1)
    within(f"Open a drawing of {lines:,} lines", opening_lines, "the aim", OPENING, 1)
    print(f"| Draw them again after a zoom | {duration(zoom)} |")


def _hatched(count: int) -> Draft:
    """A flat with so many short lines strewn over it."""
    draft, chance = Draft().flat(), random.Random(0)
    for _ in range(count):
        x, y = chance.uniform(0, 9), chance.uniform(0, 9.6)
        draft.line((x, y), (x + chance.uniform(0.1, 0.3), y + chance.uniform(-0.2, 0.2)), "Furniture")
    return draft


def _round(page: Page, home: str, storey: int) -> tuple[float, float, float, float]:
    """The seconds to open a storey, to show an edit, to open the drawing and to zoom it."""
    opening = _open(page, home, id="p/block.geojson", storey=storey)
    page.locator(".flat-name").first.click()
    edit = _press(page, "Make shared")
    _press(page, "Undo")
    return opening, edit, _open(page, home, id="p/lines.dxf"), _press(page, "Zoom out")


def _open(page: Page, home: str, **place: str | int) -> float:
    page.goto(f"{home}?{urlencode({'view': 'floor', **place})}", wait_until="commit")
    return float(page.evaluate("opened"))


def _press(page: Page, label: str) -> float:
    timed = "(button) => { const start = performance.now(); button.click(); return shown(start); }"
    return float(page.get_by_role("button", name=label, exact=True).evaluate(timed))


if __name__ == "__main__":
    main()
