"""Alerts: their states, and how those reach other clones, a server and a watcher."""

import json

import pytest
from history_support import import_runs
from server_support import Server, make_run, sha_of, wait_until
from watch_support import Watched
from webhook_support import Listener

from support import wick


def runs(values, first=0, name="s/a"):
    """A value of None leaves the commit out."""
    return [make_run(first + index, {name: value}, id=f"{first + index:031x}{name[-1]}")
            for index, value in enumerate(values) if value]


def triage(folder, *arguments):
    return json.loads(wick("triage", "--format=json", *arguments, cwd=folder).stdout)["alerts"]


def states(alerts):
    return [(alert["commit"], alert["state"]) for alert in alerts]


def test_states_notes_and_history(tmp_path):
    def add(*arguments, **options):
        import_runs(tmp_path, runs(*arguments, **options), tmp_path / "runs.json")

    add([100] * 10 + [150] * 10 + [100] * 10 + [200] * 10)
    add([100] * 30 + [120] * 10, name="s/b")
    slow, fix, blip = (sha_of(number) for number in (30, 20, 10))
    assert states(triage(tmp_path, "--all")) == [(slow, "open"), (fix, "recovered"),
                                                 (blip, "recovered")]
    alert, = triage(tmp_path)
    assert [change["name"] for change in alert["changes"]] == ["s/a", "s/b"]

    triage(tmp_path, slow[:8], "--state=bug", "--link=https://example.org/1", "--author=A")
    alert, = triage(tmp_path, slow, "--state=noise", "--note=a busy\nday <b>")
    assert (alert["state"], alert["note"], alert["link"]) == (
        "noise", "a busy\nday <b>", "https://example.org/1")
    assert [entry["state"] for entry in alert["history"]] == ["bug", "noise"]
    assert wick("triage", cwd=tmp_path).stdout == "No alert is open.\n"
    assert "s/a and 1 more" in wick("triage", slow, cwd=tmp_path).stdout

    wick("report", "--out", "site", cwd=tmp_path)
    assert '"state":"noise"' in (tmp_path / "site/data/alerts.js").read_text()
    assert "none worse" in (tmp_path / "site/badges/status.svg").read_text()

    # Noise was said of two benchmarks, and a third is news. An expected change covers any.
    add([100] * 30 + [130] * 10, name="s/c")
    assert states(triage(tmp_path)) == [(slow, "open")]
    triage(tmp_path, "--all", "--state=expected")
    add([100] * 30 + [130] * 10, name="s/d")
    assert triage(tmp_path) == []

    for arguments, complaint in [
            (["--state=bug"], "name the alert"), ([slow, "--state=fixed"], "must be open"),
            ([slow, "--state=recovered"], "by itself"), ([sha_of(3), "--note=x"], "no alert at"),
            ([slow, "--link=javascript:x"], "https://"), ([fix, "--bisect"], "only a regression")]:
        assert complaint in wick("triage", *arguments, cwd=tmp_path, status=2).stderr


def test_a_state_follows_a_step_that_moves_but_not_to_another(tmp_path):
    def add(*arguments):
        import_runs(tmp_path, runs(*arguments), tmp_path / "runs.json")

    add([100] * 10 + [None] * 10 + [150] * 4)
    triage(tmp_path, sha_of(20), "--state=expected")
    add([100] * 2 + [150] * 8, 10)
    add([300] * 6, 24)
    assert states(triage(tmp_path, "--all")) == [(sha_of(24), "open"), (sha_of(12), "expected")]


def test_a_drift_that_goes_on_is_open_again(tmp_path):
    def drift(first, end):
        values = [1000 + 2 * number for number in range(first, end)]
        import_runs(tmp_path, runs(values, first), tmp_path / "runs.json")
        [alert] = triage(tmp_path, "--all")
        assert alert["changes"][0]["drift"]
        return alert

    triage(tmp_path, drift(0, 40)["commit"], "--state=expected")
    assert drift(40, 55)["state"] == "expected"
    assert drift(55, 120)["state"] == "open"


def test_a_server_takes_triage_from_its_api_its_pages_and_sync(tmp_path):
    def sync():
        return wick("sync", "--server", server.url, "--project", "demo", cwd=tmp_path,
                    env={"WICK_TOKEN": server.writer(), "no_proxy": "127.0.0.1"}).stdout

    def from_page(token, status, **headers):
        answer = server.request("POST", "/sign-in", f"token={token}".encode())
        headers["Cookie"] = answer.headers["Set-Cookie"].split(";")[0]
        # The longest note, in characters that JSON escapes.
        remark = {"state": "bug", "note": "é" * 1000}
        return server.request("POST", f"/projects/demo/alerts/{old}", remark,
                              headers=headers, status=status)

    import_runs(tmp_path, runs([100] * 8 + [200] * 8 + [300] * 8), tmp_path / "runs.json")
    old, new = sha_of(8), sha_of(16)
    triage(tmp_path, old, "--state=expected")
    config = {"projects": {"demo": {"webhooks": {"team": {"url_env": "WICK_WEBHOOK_TEAM"}}}}}
    with Listener() as listener, Server(tmp_path / "server", config, {
            "WICK_WEBHOOK_TEAM": listener.url, "no_proxy": "127.0.0.1"}) as server:
        assert sync().endswith("; received 0 decisions and sent 1.\n")
        wait_until(lambda: listener.requests)
        told, = listener.requests[0].json["data"]["changes"]
        assert told["commit"] == new
        assert server.everything("alerts", limit=1) == triage(tmp_path, "--all")
        assert states(server.everything("alerts", state="open")) == [(new, "open")]

        form = {"state": "noise", "note": " ", "link": ""}
        alert = server.post(f"alerts/{new}", form).json["alert"]
        assert (alert["state"], alert["note"]) == ("noise", None)
        server.post(f"alerts/{new}", {"state": "gone"}, status=400)
        server.post(f"alerts/{sha_of(1)}", {"state": "bug"}, status=404)
        from_page(server.token(read=True), 403)
        from_page(server.writer(), 403, **{"Sec-Fetch-Site": "same-site"})
        from_page(server.writer(), 415, **{"Content-Type": "text/plain"})
        from_page(server.writer(), 201)
        assert sync().endswith("; received 2 decisions and sent 0.\n")
    assert states(triage(tmp_path, "--all")) == [(new, "noise"), (old, "bug")]


@pytest.mark.slow
def test_a_watcher_bisects_when_asked_and_the_data_branch_carries_the_answer(tmp_path):
    values = [1000] * 6 + [2000] * 6
    watched = Watched(tmp_path, times=values)
    shas = watched.first
    (tmp_path / "old.csv").write_text("commit,benchmark,value,unit\n" + "".join(
        f"{shas[index]},s/a,{values[index]},ns\n" for index in (0, 1, 2, 3, 8, 9, 10)))
    watched.dev.wick("import", tmp_path / "old.csv")
    with Server(tmp_path / "server") as server:
        flags = ["--server", server.url, "--project", "demo"]
        env = {"WICK_TOKEN": server.writer(), "no_proxy": "127.0.0.1"}
        watched.dev.wick("sync", *flags, env=env)
        assert server.post(f"alerts/{shas[8]}", {"bisect": True}).json["alert"]["awaits_bisect"]
        watched.once(*flags, env=env)
        watched.once(*flags, env=env)
        alert = server.get(f"alerts/{shas[8]}").json["alert"]
    assert (alert["culprit"], alert["awaits_bisect"], len(alert["history"])) == (shas[6], False, 2)
    assert "received 0 decisions and sent 2" in watched.wick("sync").stdout
    assert "received 2 decisions and sent 0" in watched.dev.wick("sync").stdout
    assert triage(watched.dev.path, shas[8])[0]["history"] == alert["history"]
