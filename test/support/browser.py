"""Debian's Chromium and Firefox, headless, for the HTML page. They open only local files."""

import json
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.firefox.service import Service as FirefoxService

from support.commands import TOOLS

CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update",
                  "--disable-sync", "--disable-dev-shm-usage"]

# geckodriver's own profile turns off updates, telemetry and safe browsing. These stop the rest.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "browser.region.network.url": "",
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "extensions.systemAddon.update.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,  # This one only saves time.
}

USUAL_SIZE = (1280, 800)


class Browser:
    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self.size = (0, 0)
        self.resize(*USUAL_SIZE)

    def open(self, path: Path, fragment: str = "") -> float:
        """Loads the page anew, and returns the seconds until it was drawn."""
        url = path.resolve().as_uri()
        if fragment and self.driver.current_url.startswith(url):
            self.driver.get("about:blank")  # A change of the fragment alone loads nothing.
        self.driver.get(url + fragment)
        return self.check_drawn()

    def reload(self) -> None:
        self.driver.refresh()
        self.check_drawn()

    def check_drawn(self) -> float:
        """Chromium's driver now and then returns before the page has run its script."""
        marks = "performance.getEntriesByName('drawn')"
        self.wait_for(f"{marks}.length > 0")
        return float(self.evaluate(f"{marks}[0].startTime")) / 1000

    def resize(self, width: int, height: int) -> None:
        """Sets the size of the page, whatever the window has around it."""
        if (width, height) != self.size:
            window = self.driver.get_window_size()
            inner = self.evaluate("[innerWidth, innerHeight]")
            self.driver.set_window_size(window["width"] - inner[0] + width,
                                        window["height"] - inner[1] + height)
            self.wait_for(f"innerWidth === {width} && innerHeight === {height}")
            self.size = (width, height)

    def evaluate(self, expression: str, *arguments: Any) -> Any:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_for(self, expression: str) -> None:
        deadline = time.monotonic() + 60
        while not self.evaluate(expression):
            assert time.monotonic() < deadline, (expression, self.errors())
            time.sleep(0.02)

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        return str(self.evaluate("document.querySelector(arguments[0]).textContent", selector))

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate(
            "[...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector))

    def rows(self, selector: str) -> list[list[str]]:
        """The text of each child of each match."""
        return list(self.evaluate("[...document.querySelectorAll(arguments[0])].map((row) => "
                                  "[...row.children].map((cell) => cell.textContent))", selector))

    def box(self, selector: str) -> dict[str, float]:
        return dict(self.evaluate(
            "document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector))

    def actions(self) -> Any:
        chains: Any = webdriver.ActionChains
        return chains(self.driver, duration=0)

    def press(self, *keys: str) -> None:
        self.actions().send_keys(*keys).perform()

    def point_at(self, x: float, y: float, click: bool = False) -> None:
        actions = self.actions()
        pointer = actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        if click:
            pointer.click()
        actions.perform()

    def errors(self) -> list[str]:
        """Returns the page's errors since the last call."""
        raise NotImplementedError


class Chromium(Browser):
    def prefer_dark(self, dark: bool) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}]})

    def errors(self) -> list[str]:
        """A request that the page's policy blocks counts as one."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        """Returns the requests that the page has made since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]


class Firefox(Browser):
    """Its driver has no log, so a listener collects the errors. One that comes before the listener
    keeps the page from being drawn."""

    def check_drawn(self) -> float:
        self.driver.execute_script(
            "addEventListener('error', (event) => (window.errors ??= []).push(event.message))")
        return super().check_drawn()

    def errors(self) -> list[str]:
        return list(self.evaluate("window.errors?.splice(0) ?? []"))


@contextmanager
def chromium() -> Iterator[Chromium]:
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    assert program and driver_program, "needs the packages chromium and chromium-driver"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as user_data:
        options: Any = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in [*CHROMIUM_FLAGS, f"--user-data-dir={user_data}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it
        options.set_capability("goog:loggingPrefs",
                               {"browser": "SEVERE", "performance": "ALL"})
        driver = webdriver.Chrome(service=ChromiumService(driver_program), options=options)
        try:
            driver.get("about:blank")
            yield Chromium(driver)
        finally:
            driver.quit()


@contextmanager
def firefox() -> Iterator[Firefox]:
    program, driver_program = shutil.which("firefox-esr"), TOOLS / "geckodriver/bin/geckodriver"
    assert program and driver_program.exists(), "needs firefox-esr; run test/install-tools"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        options: Any = webdriver.FirefoxOptions()
        options.binary_location = program
        options.add_argument("-headless")
        for name, value in FIREFOX_PREFERENCES.items():
            options.set_preference(name, value)
        service = FirefoxService(str(driver_program), log_path=os.devnull, env={
            **os.environ, "HOME": home, "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"})
        driver = webdriver.Firefox(service=service, options=options)
        try:
            yield Firefox(driver)
        finally:
            driver.quit()
