"""Real browsers for tests of pages. Import both fixtures: `from tests.support.browser import browser, page`.

Each test runs in Chromium and in Firefox, and skips one that is not installed. RFPA_TEST_BROWSERS names the
browsers to use instead, such as `firefox` or `chromium,firefox`; then one that is missing fails.
"""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

EXECUTABLES = {
    "chromium": ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
REQUIRED = os.environ.get("RFPA_TEST_BROWSERS", "").replace(",", " ").split()

# Beside Playwright's own preferences, these keep Firefox off the network. The pages are on 127.0.0.1.
OFFLINE_FIREFOX = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.unified": False,
    "toolkit.telemetry.server": "data:,",
}
# Each test has a context of its own, for which Firefox would otherwise start new processes.
FRUGAL_FIREFOX = {
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
}
OPTIONS = {
    "chromium": {"args": ["--disable-gpu"]},
    "firefox": {
        "channel": "moz-firefox",  # a stock Firefox, driven by WebDriver BiDi
        "firefox_user_prefs": OFFLINE_FIREFOX | FRUGAL_FIREFOX,
        "env": {**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # or it ignores services.settings.server
    },
}


@pytest.fixture(scope="module", params=REQUIRED or list(EXECUTABLES))
def browser(request, tmp_path_factory):
    """It lasts for one module, since Playwright holds the thread's event loop while it runs."""
    executable = next(filter(None, map(shutil.which, EXECUTABLES[request.param])), None)
    if executable is None:
        (pytest.fail if REQUIRED else pytest.skip)(f"there is no {request.param} on PATH")
    downloads = tmp_path_factory.mktemp("downloads")
    with sync_playwright() as playwright:
        launched = playwright[request.param].launch(
            executable_path=executable, downloads_path=downloads, **OPTIONS[request.param]
        )
        launched.downloads = downloads
        yield launched
        launched.close()


def is_firefox(browser):
    """Whether it is Firefox, in which Playwright can neither touch the screen nor drop a folder."""
    return browser.browser_type.name == "firefox"


@pytest.fixture
def page(browser):
    """A fresh page. A script error on it fails the test."""
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors, errors
