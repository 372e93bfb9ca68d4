"""Debian's Chromium, headless, for the HTML page."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--disable-dev-shm-usage", "--window-size=1440,1000"]


class Browser:
    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def open(self, path: Path) -> float:
        """Returns the seconds until the page was drawn."""
        self.driver.get(path.resolve().as_uri())
        marks = self.evaluate("performance.getEntriesByName('drawn').map((m) => m.startTime)")
        assert marks, self.errors()
        return float(marks[0]) / 1000

    def evaluate(self, expression: str, *arguments: Any) -> Any:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        return str(self.evaluate("document.querySelector(arguments[0]).textContent", selector))

    def rows(self, selector: str) -> list[list[str]]:
        """The text of each child of each match."""
        return list(self.evaluate("[...document.querySelectorAll(arguments[0])].map((row) => "
                                  "[...row.children].map((cell) => cell.textContent))", selector))

    def press(self, *keys: str) -> None:
        self.driver.switch_to.active_element.send_keys(*keys)

    def click_at(self, x: float, y: float) -> None:
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})

    def prefer(self, scheme: str) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def errors(self) -> list[str]:
        """Returns the console's errors since the last call. A request that the page's policy blocks
        counts as one."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        """Returns the requests that the page has made since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]


@contextmanager
def chromium() -> Iterator[Browser]:
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    assert program and driver_program, "needs the packages chromium and chromium-driver"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as user_data:
        options: Any = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in [*FLAGS, f"--user-data-dir={user_data}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it
        options.set_capability("goog:loggingPrefs",
                               {"browser": "SEVERE", "performance": "ALL"})
        driver = webdriver.Chrome(service=Service(driver_program), options=options)
        try:
            driver.get("about:blank")
            yield Browser(driver)
        finally:
            driver.quit()
