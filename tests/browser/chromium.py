"""Chromium's headless shell: its engine without the desktop browser, which costs as much again."""

import contextlib
import json
import os
import shutil

from page import DESKTOP, WAIT_UNTIL_DRAWN, Page
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage").split()
# A name for the loopback that does not look like one.
FLAGS += ["--no-proxy-server", "--host-resolver-rules=MAP wick.test 127.0.0.1"]


class Browser(Page):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium-headless-shell")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.accept_insecure_certs = True
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.driver.get("about:blank")
        self.emulate()
        self.requests()

    def quit(self):
        """Debian starts it from a script, and the driver would end only that."""
        with contextlib.suppress(WebDriverException):
            self.driver.execute_cdp_cmd("Browser.close", {})
        self.driver.quit()

    def emulate(self, size=DESKTOP, theme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})

    def go(self, address):
        self.driver.get(address)

    def back(self):
        self.driver.back()
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.settle()

    def settle(self):
        self.driver.execute_async_script(WAIT_UNTIL_DRAWN)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def locate(self, xpath):
        return self.driver.find_element(By.XPATH, xpath)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def complaints(self):
        """What the console has shown since the last call, but for its hints on forms."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if " - [DOM] " not in entry["message"]]

    def requests(self):
        """The addresses asked for since the last call."""
        events = (json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance"))
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
