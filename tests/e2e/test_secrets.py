"""No secret from the environment is kept or posted. Every value here is made up."""

import base64
import csv
import io
import json
from urllib.parse import quote

import yaml

from github.hub import CONFIG, hub_fixture  # noqa: F401
from github.server import WRITE_TOKEN
from server_support import Server, make_run, sha_of
from store_support import query, write_export
from support import rows, wick
from webhook_support import Listener

TOKEN = "q7Zr2LmX9vKd4TbW8nYc3HsP6gJf5AeU"
PASSWORD = "p@ss/W0rd&Zq7+x"
KEY_LINES = ["b3BlbnNzaC1rZXkZm9yVGVzdHM0bmx5QUFB", "Tm90QVJlYWxLZXk3SnVzdE1hZGVVcDEyMzQ1"]
QUIET = {"measure": {"instructions": False, "samples": 2}}


def pieces(secret, text):
    return {piece for start in range(len(secret) - 7) if (piece := secret[start:start + 8]) in text}


def failures(repo, scripts, env):
    """What is stored of each script's output, when it runs as a benchmark that then fails."""
    suites = {name: {"command": f"bash {name}.sh"} for name in scripts}
    repo.commit({"wick.yml": yaml.safe_dump({"suites": suites, **QUIET}),
                 **{f"{name}.sh": f"exec >&2\n{text}\nexit 1" for name, text in scripts.items()}})
    printed = repo.wick("run", env=env, status=2)
    stored = {row["name"].split("/")[0]: row["failure"].partition("  | ")[2]
              for row in repo.json("show", status=None)["benchmarks"]}
    return stored, printed.stdout + printed.stderr


def test_a_secret_is_masked_however_it_is_printed(repo):
    spellings = {
        "plain": 'echo "$API_TOKEN"',
        "in_url": 'echo "https://x:$API_TOKEN@example.invalid/a?t=$API_TOKEN"',
        "cut_short": 'echo "${API_TOKEN:0:13}..."',
        "cut_by_wick": 'printf "%s%2485s" "$API_TOKEN" .',
        "wrapped": 'echo "$API_TOKEN" | fold -w 3',
        "coloured": r'printf "%s\033[1;31m%s\033[m%s" '
                    '"${API_TOKEN:0:6}" "${API_TOKEN:6:6}" "${API_TOKEN:12:6}"',
        "basic": 'printf "user:%s" "$API_TOKEN" | base64 -w 20',
        "hex": 'printf %s "$API_TOKEN" | od -An -tx1 | tr -d " "',
        "dump": 'printf %s "$API_TOKEN" | od -An -tx1 -w99',
    }
    escaped = {"percent": f"echo {quote(PASSWORD, safe='')}", "shell": 'printf %q "$DB_PASSWORD"'}
    stored, printed = failures(repo, {**spellings, **escaped, "key": 'echo "$DEPLOY_KEY" | tac'}, {
        "API_TOKEN": TOKEN, "DB_PASSWORD": PASSWORD, "DEPLOY_KEY": "\n".join(KEY_LINES)})

    assert [name for name in spellings if "[API_TOKEN]" not in stored[name]] == []
    assert stored["in_url"] == "https://x:[API_TOKEN]@example.invalid/a?t=[API_TOKEN]"
    assert stored["wrapped"] == "[API_TOKEN]"
    assert stored["percent"] == stored["shell"] == "[DB_PASSWORD]"
    joined = (printed + "".join(stored.values())).replace("\n  | ", "")
    basic = base64.b64encode(f"user:{TOKEN}".encode()).decode()[8:]
    for secret in TOKEN, TOKEN.encode().hex(), TOKEN.encode().hex(" "), basic, *KEY_LINES:
        assert not pieces(secret, joined)


def test_secrets_are_told_from_other_variables(repo):
    secrets = {  # the variable, what it holds, and the secret in that
        "ACTIONS_RUNTIME_TOKEN": ("{}", "eyJhbGciOi.eyJtYWRlIjoidXAi.c2lnbmF0dXJl"),
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": ("{}", "made-up-oidc-value"),
        "npm_config__authToken": ("{}", "onlylowercaseletters"),
        "PGPASSWORD": ("{}", "hunter2"),
        "ANYTHING": ("{}", TOKEN),
        "CODECOV": ("{}", "3f9a1c7e-5b2d-4e8f-a6c0-9d1b7e3f5a2c"),
        "MY_GITHUB": ("{}", "ghp_madeupmadeupmadeupmadeup"),
        "PIP_INDEX_URL": ("https://me:{}@example.invalid/simple", "swordfish"),
        "MIRROR": ("https://example.invalid/get?a=1&sig={}", "Vb8Nw2Qe5Rt"),
        "CPPFLAGS": ("-O2 -DLICENCE_KEY={} -Wall", "Kx4Pz9Lq1Mw"),
        "REGISTRY": ('{{"user": "me", "password": "{}"}}', "open sesame"),
        "INDEX": ("https://example.invalid/{}/acme/simple/", "Xk29fLq81ZmT7vBw"),
        "RPC_URL": ("https://example.invalid/v3/{}", "9aa3d95b3bc440fa88ea12eaa4456161"),
        "DATABASE_URL": ("bench:{}@tcp(example.invalid:3306)/app", "correcthorse"),
        "TOOL_ARGS": ("-v --token {} --quick", "Bv5csddea7"),
        "CURL_ARGS": ("-s -u ci:{}", "Rm4tzqwyx6"),
    }
    others = {"BASE": "3f786850e387550fdab836ed7e6dc881de23001b", "TOKEN_FILE": "tokens.txt",
              "GITHUB_HEAD_REF": "fix/a1b2c3d4e5f6a7b8c9d0", "USE_TOKEN": "true",
              "MAX_TOKENS": "4096", "POSTGRES_PASSWORD": "postgres", "CACHE_KEY": "linux-gcc12-v3",
              "TARGET": "x86_64-unknown-linux-gnu", "JOB": "RunTheParser2Benchmarks",
              "TOOLS": "/bin:/opt/8k2v5x7m1q9z3b6n4c0d/bin", "PACKAGE": "npm:typescript@5",
              "FILTER": "BenchmarkUtf8ToUtf16", "KERNEL": "sha256avx512vnni",
              "PROJECT_URL": "https://example.invalid/FastJsonParserLibrary"}
    env = {name: form.format(value) for name, (form, value) in secrets.items()}
    stored, _ = failures(repo, {
        "secrets": "echo " + " ".join(value for _, value in secrets.values()),
        "others": "echo flag " + " ".join(others.values())},
        {**env, **others, "TITLE": "Add a --token flag"})
    assert stored["secrets"].split() == [f"[{name}]" for name in secrets]
    assert stored["others"].split() == ["flag", *others.values()]


def test_a_build_gets_its_token_and_no_destination_does(hub, tmp_path):
    """The token reaches a failure's log, the flags, two names, a library and a subject."""
    named = f"get {TOKEN}"
    config = ('build: printf "%s" "$NPM_TOKEN" | wc -c >size\n' + CONFIG
              + "  t: {harness: sh t.sh}\n")
    times = {named: 1000, f"get {TOKEN[:20]}": 1000}
    hub.start(times, {"wick.yml": config, "t.sh": 'echo "BenchmarkSize 1 $(cat size) ns/op"',
                      "facts": f"library lib {TOKEN}\t{named}\n"})
    with Listener() as listener, Server(tmp_path / "server") as server:
        env = listener.environment(NPM_TOKEN=TOKEN, GH_TOKEN=WRITE_TOKEN, CFLAGS=f"-fseed={TOKEN}")
        slow = hub.ci(hub.propose({**times, named: 2000}), env=env, status=1)
        [size] = [row for name, row in rows(slow.report).items() if "Size" in name]
        assert size["head"]["value"] == len(TOKEN)
        assert "NPM" in hub.comment and "NPM_TOKEN" in listener.requests[0].body.decode()

        hub.dev.commit({"t.sh": 'set -x; test -n "$GH_TOKEN$NPM_TOKEN"; exit 1'}, f"Use {TOKEN}")
        broken = hub.ci(hub.pull_request(), env=env, status=2)
        assert "test -n" in hub.comment

        hub.dev.wick("run", env=env, status=2)
        hub.dev.wick("sync")
        hub.dev.wick("sync", "--db", tmp_path / "fetched.db")
        hub.dev.wick("sync", "--server", server.url, "--project", "demo",
                     env={"WICK_TOKEN": server.writer("demo"), "no_proxy": "127.0.0.1"})
        served = json.dumps(server.everything("runs"))
    [run] = json.loads(hub.dev.wick("export", "--db", tmp_path / "fetched.db").stdout)["runs"]
    assert run["testbed"]["flags"] == "-fseed=[NPM_TOKEN]" and "[NPM_TOKEN]" in served
    stored = query(tmp_path / "fetched.db", "SELECT name, library FROM benchmarks ORDER BY 1")
    assert stored[:2] == [("s/get [NPM_TOKEN]", "lib [NPM_TOKEN]"), ("s/get [NPM_TOKEN]#2", None)]

    kept = [path for folder in (slow.workspace / ".wick", broken.workspace / ".wick",
                                hub.dev.path / ".wick", server.folder)
            for path in folder.rglob("*") if path.is_file()]
    assert {"report.json", "report.html", "wick.db"} <= {path.name for path in kept}
    texts = [slow.log, slow.summary, broken.log, broken.summary, served, json.dumps(run),
             json.dumps([hub.github.comments, hub.github.statuses]),
             *(request.body.decode() for request in listener.requests),
             *(path.read_text("latin-1") for path in kept)]
    assert not pieces(TOKEN, "".join(texts)) and not any(WRITE_TOKEN in text for text in texts)


def test_masking_changes_no_verdict(repo):
    config = CONFIG + "gate:\n  benchmarks:\n    s/parse: off\n"
    repo.commit_times({"parse": 1000, "print": 1000}, {"wick.yml": config})
    repo.commit_times({"parse": 2000, "print": 1000})
    report = repo.json("compare", "HEAD~", "HEAD", env={"DB_PASSWORD": "parse"})
    assert rows(report)["s/[DB_PASSWORD]"]["verdict"] == "regressed"


def test_an_import_is_masked(repo):
    repo.commit({"go.txt": f"BenchmarkGet/{TOKEN} 1 5 ns/op\n"})
    repo.wick("import", "go.txt", env={"GH_TOKEN": TOKEN})
    assert [name.partition("/")[2] for name in rows(repo.json("show"))] == ["[GH_TOKEN]"]


def test_a_server_repeats_part_of_a_secret_like_any_other_text(tmp_path):
    with Server(tmp_path, env={"GH_TOKEN": TOKEN}) as server:
        for text in TOKEN[:20], TOKEN:
            server.request("GET", f"/{text}", status=404)
    assert f"GET /{TOKEN[:20]} 404" in server.log and "GET /[GH_TOKEN] 404" in server.log


def test_csv_holds_no_control_character_or_workflow_command(tmp_path):
    names = {"x\r::warning::a": "x\ufffd::warning::a", "y ##[error]b": "y ## [error]b",
             "z\u009b31m\x7f\x1b": "z\ufffd31m\ufffd\ufffd", "a\r\n::error::c": "a\n: :error::c",
             "::scope::f": "::scope::f", "#[bench] é": "#[bench] é"}
    write_export(tmp_path / "in.json", [make_run(0, dict.fromkeys(names, 1))])
    wick("import", "in.json", "--db", "wick.db", cwd=tmp_path)
    for command in ["show", sha_of(0)], ["history"], ["export"]:
        text = wick(*command, "--format", "csv", "--db", "wick.db", cwd=tmp_path,
                    env={"GITHUB_ACTIONS": "true"}).stdout
        assert "\n::" not in text
        assert {row["benchmark"] for row in csv.DictReader(io.StringIO(text))} == {*names.values()}
