"""Headless Chromium, and what the tests and the benchmark do with it."""

import json
import os
import shutil
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

DESKTOP, PHONE = (1280, 900), (375, 740)
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage").split()

# Charts are drawn in the frame after the one that lays them out.
WAIT_UNTIL_DRAWN = """
const done = arguments[0];
let calm = 0;
const look = () => {
  calm = document.querySelector('main:not([aria-busy]) h1') ? calm + 1 : 0;
  if (calm > 3) done(); else requestAnimationFrame(look);
};
look();
"""


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or shutil.which("google-chrome")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.driver.get("about:blank")
        self.emulate()
        self.requests()

    def emulate(self, size=DESKTOP, theme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})

    def open(self, address, page="", **settings):
        self.driver.get(f"{address}#/{page}?{urlencode(settings)}")
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.settle()

    def settle(self):
        self.driver.execute_async_script(WAIT_UNTIL_DRAWN)

    def wait_for(self, condition):
        return WebDriverWait(self.driver, 30, poll_frequency=0.05).until(lambda _: condition())

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map((element) => element.textContent)", selector)

    def text(self, selector="main"):
        return self.texts(selector)[0]

    def card(self, title):
        return self.driver.find_element(By.XPATH, f"//section[starts-with(header/h2, '{title}')]")

    def table(self, title):
        """The texts of the cells of the card with that title."""
        return self.script("return [...arguments[0].querySelectorAll('tbody tr')].map("
                           "(row) => [...row.cells].map((cell) => cell.textContent))",
                           self.card(title))

    def click(self, text):
        self.driver.find_element(By.XPATH, f"(//a|//button|//summary)[.='{text}']").click()
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def complaints(self):
        """What the console has shown since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """The addresses asked for since the last call."""
        events = (json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance"))
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
