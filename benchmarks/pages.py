"""A page of 48 drawings, complete in Chromium, against a static copy of it."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from benchmarks import catalogs
from benchmarks.http import PAGE, PHRASES
from benchmarks.service import serving
from benchmarks.timing import duration, within

# A page is complete at the end of the first frame that holds all its drawings, counted from navigation.
STOPWATCH = f"""
window.complete = new Promise((resolve) => {{
  const painted = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
  new MutationObserver((_, observer) => {{
    const drawn = document.querySelectorAll(".thumbnail svg").length === {PAGE};
    if (!drawn || !document.querySelector("#foot")) return;
    observer.disconnect();
    painted();
  }}).observe(document, {{ childList: true, subtree: true }});
}});"""
STATIC_COPY = """() => {
  const copy = document.documentElement.cloneNode(true);
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText));
  for (const fetched of copy.querySelectorAll("script, link, img")) fetched.remove();
  const style = `<link rel="icon" href="data:,"><style>${rules.join("")}</style></head>`;
  return "<!doctype html>" + copy.outerHTML.replace("</head>", style);
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with (
        serving(catalogs.filled(arguments.plans)) as (_, port, token, _),
        file_server() as (folder, copies),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page, home = browser.new_page(viewport={"width": 1400, "height": 1000}), f"http://127.0.0.1:{port}/"
        page.set_default_timeout(120_000)
        page.add_init_script(STOPWATCH)
        page.goto(f"{home}sign-in#token={token}")
        page.wait_for_selector(".facets a")
        for number, phrase in enumerate(PHRASES):
            search, copy = f"{home}?{urlencode({'q': phrase})}", f"{number}.html"
            load(page, search)
            (folder / copy).write_text(page.evaluate(STATIC_COPY), encoding="utf-8")
            rounds = [
                (load(page, search), load(page, f"{search}&page={2 + each}"), load(page, copies + copy))
                for each in range(arguments.rounds)
            ]
            drawn, fresh, static = map(statistics.median, zip(*rounds, strict=True))
            job = f"{PAGE} drawings of “{phrase}” in Chromium, {arguments.plans:,} plans"
            within(job, drawn, "a static copy", static, 5)
            within(f"{job}, none drawn before", fresh, "a static copy", static, 5)
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
        print(f"| The first visit, with no script in the browser's cache | {duration(load(page, search))} |")


def load(page: Page, address: str) -> float:
    """The seconds until a page is complete. Its counts then arrive, so that they weigh on no other run."""
    page.goto("about:blank")
    page.goto(address, wait_until="commit")
    seconds = float(page.evaluate("complete"))
    page.wait_for_selector(".facets a")
    return seconds


@contextmanager
def file_server() -> Iterator[tuple[Path, str]]:
    """A folder, and the address at which a plain web server gives its files."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "-d", folder]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                yield Path(folder), next(iter(server.stdout or ())).partition("(")[2].partition(")")[0]
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
