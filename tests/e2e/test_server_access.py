"""Tokens, private and public projects, and signing in."""

import json
import re

import pytest
from server_support import OPENAPI, Server, make_run

from support import ROOT, wick

RUN = make_run(1)
PROJECT_ROUTES = [
    (method.upper(), path) for path, item in OPENAPI["paths"].items() for method in item
    if "{project}" in path and method != "parameters"]
API_ROUTES = [route for route in PROJECT_ROUTES if route[1].startswith("/api/")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    config = {"projects": {"open": {"public": True}, "secret": {"public": False}, "bare": None}}
    with Server(tmp_path_factory.mktemp("server"), config) as running:
        for project in "open", "secret":
            running.post("runs", RUN, project)
        yield running


def ask(server, route, project, **options):
    method, template = route
    path = template.format(project=project, id=RUN["id"], path="")
    return server.request(method, path, RUN if method == "POST" else None, **options)


def sign_in(server, token, project="secret", headers=None, status=303):
    return server.request("POST", f"/projects/{project}/sign-in", f"token={token}".encode(),
                          headers=headers, status=status)


def cookie_for(server, token, project="secret"):
    return {"Cookie": sign_in(server, token, project).headers["Set-Cookie"].split(";")[0]}


def is_signed_in(server, cookie, project="secret"):
    offers_sign_out = "Sign out" in server.request(
        "GET", f"/projects/{project}/sign-in", headers=cookie).text
    for file in "", "data/overview.js":
        server.request("GET", f"/projects/{project}/{file}", headers=cookie,
                       status=200 if offers_sign_out else 401)
    return offers_sign_out


def test_outsiders_cannot_tell_which_projects_exist(server):
    def seen(answer):
        headers = [item for item in answer.headers.items() if item[0] != "Date"]
        return re.sub("secret|absent", "NAME", str((answer.status, headers, answer.body)))

    for token, status in (None, 401), ("wick_" + "0" * 32, 401), (server.writer("other"), 404):
        for route in PROJECT_ROUTES:
            expected = status if route in API_ROUTES else None
            real, absent = (ask(server, route, name, token=token, status=expected)
                            for name in ("secret", "absent"))
            assert seen(real) == seen(absent), route
            assert real.status != 401 or real.headers["WWW-Authenticate"].startswith("Bearer")
    assert not server.project_file("absent").exists()
    assert re.findall('href="projects/(.*?)/"', server.request("GET", "/").text) == ["open"]


def test_projects_do_not_share_results(server):
    assert server.everything("runs", "other") == []
    server.get(f"runs/{RUN['id']}", "other", status=404)
    server.post("runs", make_run(1, {"s/a": 7}), "third")
    assert server.get(f"runs/{RUN['id']}", "secret").json == RUN


def test_who_may_write(server):
    reader = server.token("secret", read=True)
    for route in API_ROUTES:
        if route[0] == "POST":
            ask(server, route, "secret", token=reader, status=403)
            ask(server, route, "open", status=401)
            ask(server, route, "open", token=server.writer("other"), status=403)
    one_run = "GET", "/api/v1/projects/{project}/runs/{id}"
    for project, token in ("secret", reader), ("open", None), ("open", reader):
        assert ask(server, one_run, project, token=token, status=200).json == RUN
    ask(server, one_run, "bare", status=401)


def test_tokens_take_effect_at_once(server):
    path = "/api/v1/projects/late/runs"
    made = json.loads(server.wick(
        "token", "create", "--project", "late", "--label", "nightly", "--format", "json").stdout)
    second = server.token("late", read=True)
    server.request("POST", path, RUN, made["token"], status=201)
    listed = json.loads(
        server.wick("token", "list", "--project", "late", "--format", "json").stdout)["tokens"]
    assert [(token["access"], token["label"]) for token in listed] == [
        ("write", "nightly"), ("read", "")]
    assert listed[0]["id"] == made["id"] and made["id"] in server.wick("token", "list").stdout

    server.wick("token", "revoke", made["id"], "--project", "secret", status=2)
    server.wick("token", "revoke", made["id"])
    server.request("GET", path, token=made["token"], status=401)
    server.request("GET", path, token=second, status=200)
    server.wick("token", "revoke", second)
    server.request("GET", path, token=second, status=401)
    assert second not in server.wick("token", "revoke", second, status=2).stderr


def test_no_secret_is_stored_or_logged(server):
    token = server.writer("secret")
    session = cookie_for(server, token)["Cookie"].split("=")[1]
    server.request("GET", f"/api/v1/projects/{token}/runs?token={token}", token=token, status=404)
    server.request("GET", "/one%0Atwo%1B[2J", status=404)
    assert re.fullmatch("wick_[0-9a-f]{32}", token)
    for secret in token[5:], session:
        assert secret not in server.log and secret.encode() not in server.db.read_bytes()
    assert re.search(r"Z 127.0.0.1:\d+ POST /projects/secret/sign-in 303 [0-9.]+ ms\n", server.log)
    assert "\ntwo" not in server.log and "\x1b" not in server.log


def test_signing_in_and_out(server):
    token = server.token("secret", read=True)
    assert "does not open" in sign_in(server, server.writer("other"), status=401).text
    sign_in(server, token, headers={"Sec-Fetch-Site": "cross-site"}, status=403)
    plain = sign_in(server, f"+{token}%0A").headers["Set-Cookie"]
    assert "; HttpOnly" in plain and "; SameSite=Lax" in plain and "Secure" not in plain
    behind_tls = sign_in(server, token, headers={"X-Forwarded-Proto": "https"})
    assert behind_tls.headers["Set-Cookie"].endswith("; Secure")

    cookie = cookie_for(server, token)
    assert is_signed_in(server, cookie) and not is_signed_in(server, cookie, "bare")
    left = server.request("POST", "/projects/secret/sign-out", headers=cookie, status=303)
    assert left.headers["Set-Cookie"].startswith("wick_session=; Max-Age=0")
    assert not is_signed_in(server, cookie)

    cookie = cookie_for(server, token)
    stale_first = {"Cookie": "wick_session=old; " + cookie["Cookie"]}
    assert is_signed_in(server, stale_first)
    server.wick("token", "revoke", token)
    assert not is_signed_in(server, cookie)


def test_the_front_page_gathers_projects(server):
    def listed(cookie):
        return re.findall('href="projects/(.*?)/"', server.request("GET", "/", headers=cookie).text)

    def add(form, cookie=None):
        answer = server.request("POST", "/sign-in", form.encode(), headers=cookie, status=303)
        return {"Cookie": answer.headers["Set-Cookie"].split(";")[0]}, answer.headers["Location"]

    assert "unknown" in server.request("POST", "/sign-in", b"token=x", status=401).text
    first, place = add(f"token={server.token('bare', read=True)}")
    assert (listed(first), place) == (["bare", "open"], "./")

    page = server.request("GET", "/projects/secret/charts/a.svg", headers=first, status=401).text
    assert "Sign in to secret" in page and 'value="charts/a.svg"' in page
    form = f"project=secret&file=charts/a%0D.svg&token={server.writer('secret')}"
    onward = server.request("POST", "/projects/secret/sign-in", form.encode(), status=307)
    assert onward.headers["Location"] == "../../sign-in"
    both, place = add(form, first)
    assert (listed(both), place) == (["bare", "open", "secret"], "projects/secret/charts/a%0D.svg")
    assert listed(first) == ["open"]
    for project, writes in ("bare", "false"), ("secret", "true"):
        state = server.request("GET", f"/projects/{project}/data/state.js", headers=both).text
        assert f'"can_write":{writes}' in state and '["bare","open","secret"]' in state

    server.request("POST", "/projects/bare/sign-out", headers=both, status=303)
    assert listed(both) == ["open"]


def test_a_cookie_never_opens_the_api(server):
    cookie = cookie_for(server, server.writer("secret"))
    for route in API_ROUTES:
        ask(server, route, "secret", headers=cookie, status=401)
        ask(server, route, "secret", token=cookie["Cookie"].split("=")[1], status=401)


@pytest.mark.parametrize("path", ["/", "/projects/secret/sign-in", "/healthz", "/nothing"])
def test_the_content_security_policy(server, path):
    policy = server.request("GET", path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "script-src" not in policy


@pytest.mark.parametrize("arguments, complaint", [
    ("token create", "--project"),
    ("token create --project ../up", "cannot name a project"),
    ("token create demo", "unexpected argument"),
    ("token make", "create, list or revoke"),
    ("token revoke", "revoke ID"),
    ("token list --db typo.db", "typo.db"),
    ("backup copy --db typo.db", "typo.db"),
    ("serve --listen localhost", "HOST:PORT"),
    ("serve --listen ::1:80", "[::1]:8080"),
    ("serve --listen 127.0.0.1:65536", "HOST:PORT"),
])
def test_misuse(tmp_path, arguments, complaint):
    result = wick(*arguments.split(), cwd=tmp_path, status=2, timeout=60)
    assert complaint in result.stderr and result.stdout == ""
    assert not (tmp_path / "typo.db").exists()


@pytest.mark.parametrize("config, complaint", [
    ("projects:\n  a: {pubic: true}", "server.yml:2: unknown key 'pubic': did you mean 'public'"),
    ("projects:\n  a: {public: maybe}", "true or false"),
    ("projects:\n  a/b: {}", "cannot name a project"),
    ("projects: [a]", "must be a map"),
    ("limits: {body_mib: 0}", "from 1 to 64"),
    ("limits: {idle: 99h}", "at most 24h"),
])
def test_mistakes_in_the_config(tmp_path, config, complaint):
    (tmp_path / "server.yml").write_text(config)
    assert complaint in wick("serve", "--listen", ":0", "--config", "server.yml", cwd=tmp_path,
                             status=2, timeout=60).stderr


def test_the_config_in_the_manual(tmp_path):
    example = re.search("```yaml\n(.*?)```", (ROOT / "docs/service.md").read_text(), re.DOTALL)[1]
    with Server(tmp_path, example) as server:
        server.request("GET", "/api/v1/projects/codecs/runs", status=200)
