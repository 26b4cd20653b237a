"""A user of the pages, in a browser. Import both fixtures: `from tests.support.visiting import browser, visit`."""

import time
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser, is_firefox

__all__ = ["PHONE", "TABLET", "Visitor", "browser", "visit"]

DESKTOP = {"viewport": {"width": 1400, "height": 1000}}
TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True}
PHONE = {**TABLET, "viewport": {"width": 360, "height": 740}}
PATIENCE = 120_000  # ms: a first search may have kernels to compile
expect.set_options(timeout=PATIENCE / 4)


class Visitor:
    """A page, with all that went wrong on it. `refusals` are the statuses that the test means to meet."""

    def __init__(self, page, home):
        self.page, self.home, self.faults, self.refusals = page, home, [], set()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", self._failed)
        page.on("dialog", self._failed)
        page.on("console", self._logged)
        page.on("request", self._requested)

    def open(self, view=None, **parameters):
        self.page.goto(f"{self.home}?{urlencode({'view': view, **parameters} if view else parameters)}")
        return self.settled()

    def settled(self):
        """The page, once all its parts have loaded."""
        self.page.wait_for_selector("main .view")
        self.page.wait_for_selector("[aria-busy]", state="detached")
        return self.page

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        return self.settled()

    def follow(self, name):
        return self.press(name, "link")

    def tap(self, target):
        """Touch an element; in Firefox, click it."""
        (target.click if is_firefox(self.page.context.browser) else target.tap)()

    def download(self, name):
        """The file that a button saves. Playwright tells of no download that a script makes in Firefox."""
        folder, deadline = self.page.context.browser.downloads, time.monotonic() + PATIENCE / 1000
        before = set(folder.iterdir())
        self.press(name)
        while time.monotonic() < deadline:
            new = list(set(folder.iterdir()) - before)
            if len(new) == 1 and new[0].suffix not in (".part", ".crdownload") and new[0].stat().st_size:
                return new[0]
            self.page.wait_for_timeout(50)
        raise AssertionError(f"{name} saves no file")

    def tab_to(self, target):
        """Reach an element by the Tab key alone."""
        for _ in range(80):
            self.page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {target}")

    def names(self):
        """The names on the cards."""
        return self.settled().locator(".card .name").all_inner_texts()

    def text(self):
        return self.settled().locator("main").inner_text()

    def _failed(self, fault):
        self.faults.append(fault)

    def _logged(self, message):
        if message.type in ("error", "warning") and not any(
            str(each) in message.text for each in self.refusals
        ):
            self.faults.append(message.text)

    def _requested(self, request):
        if not request.url.removeprefix("blob:").startswith(self.home):
            self.faults.append(f"a request for {request.url}")


@pytest.fixture
def visit(browser):
    """`visit(service, role)` signs in; `visit(address)` goes to a firm's own app.

    A console error, a script error or a request outside the library's address fails the test.
    """
    visitors = []
    with ExitStack() as contexts:

        def start(service, role="reader", *, projects=None, device=DESKTOP):
            page = contexts.enter_context(browser.new_context(**device)).new_page()
            mounted = isinstance(service, str)
            visitor = Visitor(page, service if mounted else f"{service.address}/")
            visitors.append(visitor)
            if not mounted:
                visitor.name = f"{role}-{len(service.tokens.listed())}"
                visitor.token = service.tokens.create(visitor.name, role, projects=projects)
                page.goto(f"{visitor.home}sign-in?next=?view=compare#token={visitor.token}")
                visitor.settled()
            return visitor

        yield start
    assert [fault for visitor in visitors for fault in visitor.faults] == []
