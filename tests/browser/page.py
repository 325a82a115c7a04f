"""What the tests do with a page, in either browser."""

import time
from urllib.parse import urlencode

DESKTOP, PHONE = (1280, 900), (375, 740)
ENTER = "\ue007"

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


class Page:
    """A browser adds go, back, script, settle, find and locate. Elements have click and
    send_keys."""

    def open(self, address, page="", /, **settings):
        self.go(f"{address}#/{page}?{urlencode(settings)}")
        self.settle()

    def wait_for(self, condition):
        deadline = time.monotonic() + 30
        while not (result := condition()):
            assert time.monotonic() < deadline, self.texts("body")
            time.sleep(0.05)
        return result

    def wait_for_text(self, words, selector="main"):
        self.wait_for(lambda: words in "".join(self.texts(selector)))

    def texts(self, selector):
        """Empty for a page that is left meanwhile, of which Firefox answers null."""
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map((element) => element.textContent)", selector) or []

    def text(self, selector="main"):
        return self.texts(selector)[0]

    def table(self, title=""):
        """The texts of the cells of the first table under such a title, as a desktop shows them."""
        return self.script("""
            const card = [...document.querySelectorAll('section:has(table)')].find(
              (each) => (each.querySelector('h2')?.textContent ?? '').startsWith(arguments[0]));
            return [...card.querySelectorAll('tbody tr')].map((row) => [...row.cells].map(
              (cell) => [...cell.childNodes].filter((node) => node.className !== 'narrow')
                .map((node) => node.textContent).join('')));""", title)

    def press_button(self, text):
        """Without waiting, as for one that leaves the page."""
        self.locate(f"(//a|//button|//summary)[.='{text}']").click()

    def click(self, text):
        self.press_button(text)
        self.settle()

    def address(self):
        return self.script("return location.href")

    def sign_in(self, token):
        self.wait_for(lambda: self.texts("input[name=token]"))
        self.find("input[name=token]").send_keys(token, ENTER)
