"""Signing in to a private project's dashboard, and out again."""

from selenium.webdriver.common.keys import Keys
from server_support import Server, make_run


def test_signing_in_and_out(chromium, tmp_path):
    def page_says(words):
        return chromium.wait_for(lambda: words in "".join(chromium.texts("main")))

    def sign_in(token):
        chromium.find("input[name=token]").send_keys(token, Keys.ENTER)

    with Server(tmp_path) as server:
        server.post("runs", make_run(1, {"s/confidential": 100}))
        dashboard = f"{server.url}/projects/demo/"
        chromium.driver.get(f"{dashboard}#/?kept=1")
        sign_in("a guess")
        page_says("does not open")
        assert chromium.find("main").value_of_css_property("border-top-width") == "3px"

        sign_in(server.token(read=True))
        page_says("confidential")
        assert "kept=1" in chromium.driver.current_url
        assert chromium.script("return document.cookie") == ""
        assert [cookie["path"] for cookie in chromium.driver.get_cookies()] == ["/projects/demo"]

        chromium.driver.get(f"{dashboard}sign-in")
        chromium.find("button").click()
        page_says("Sign in")
        assert chromium.driver.get_cookies() == []
    assert [line for line in chromium.complaints() if "401" not in line] == []
    # The next test expects to find no requests but its own.
    chromium.driver.get("about:blank")
    chromium.requests()
