"""Headless Firefox, through Marionette, its own protocol, since Debian has no geckodriver."""

import json
import os
import socket
import subprocess

from page import DESKTOP, WAIT_UNTIL_DRAWN, Page

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,  # it has no business beyond the loopback
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.newtabpage.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "signon.rememberSignons": False,
    "ui.prefersReducedMotion": 1,
}


class Element:
    def __init__(self, browser, reference):
        self.browser, (self.id,) = browser, reference.values()

    def click(self):
        self.browser.call("ElementClick", id=self.id)

    def send_keys(self, *keys):
        self.browser.call("ElementSendKeys", id=self.id, text="".join(keys))


class Firefox(Page):
    def __init__(self, profile):
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile,
             "--window-size", ",".join(map(str, DESKTOP))],
            env={**os.environ, "HOME": str(profile)}, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL)
        port = profile / "MarionetteActivePort"
        self.wait_for(lambda: self.process.poll() is not None or port.exists() and port.read_text())
        connection = socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120)
        self.stream = connection.makefile("rwb")
        self.receive()
        self.call("NewSession", acceptInsecureCerts=True)

    def quit(self):
        self.process.terminate()
        self.process.wait()

    def receive(self):
        """A message is its length, a colon and JSON."""
        digits = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox has ended"
            digits += byte
        return json.loads(self.stream.read(int(digits)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result and result.get("value")

    def go(self, address):
        self.call("Navigate", url=address)

    def back(self):
        self.call("Back")
        self.settle()

    def script(self, source, *arguments):
        return self.call("ExecuteScript", script=source, args=arguments)

    def settle(self):
        self.call("ExecuteAsyncScript", script=WAIT_UNTIL_DRAWN, args=[])

    def find(self, selector):
        return Element(self, self.call("FindElement", using="css selector", value=selector))

    def locate(self, xpath):
        return Element(self, self.call("FindElement", using="xpath", value=xpath))
