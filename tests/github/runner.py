"""Runs workflows and composite actions as the Actions runner does.

Shell steps run for real. The actions that GitHub supplies (checkout, cache, artifacts) are
re-enacted from their documented behaviour.
"""

import base64
import fnmatch
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from github.server import REPOSITORY
from support import WICK, Repo, environment

TOKENS = re.compile(r"\s*('[^']*'|[A-Za-z_][\w.-]*|[=!]=|&&|\|\||[!(),])")


LOCAL = "./"


def evaluate(expression, contexts, succeeding=True):
    """An Actions expression, by way of Python's."""
    def look_up(path):
        value = contexts
        for key in path.split("."):
            value = value.get(key, "") if isinstance(value, dict) else ""
        return value

    names = {"look_up": look_up, "always": lambda: True, "success": lambda: succeeding,
             "endsWith": str.endswith}
    operators = {"&&": "and", "||": "or", "!": "not"}
    assert not TOKENS.sub("", expression).strip(), expression
    words = [f"look_up({word!r})" if word[0].isalpha() and word not in names
             else operators.get(word, word) for word in TOKENS.findall(expression)]
    return eval(" ".join(words), names)


def expand(value, contexts):
    def text(result):
        return str(result).lower() if isinstance(result, bool) else str(result)

    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: text(evaluate(match[1], contexts)), text(value))


def should_run(item, contexts, succeeding):
    condition = item.get("if", "success()")
    return (succeeding or "always()" in condition) and evaluate(condition, contexts, succeeding)


def workflow_commands(log):
    """(name, properties, message) for all that the runner would take as a command."""
    found = []
    for line in re.split(r"[\r\n]", log):
        if match := re.match(r"\s*::([^ :]+) ?(.*?)::(.*)", line):
            properties = dict(pair.split("=", 1) for pair in match[2].split(",") if pair)
            found.append((match[1], properties, match[3]))
        elif match := re.search(r"##\[(\w+)[^]]*\](.*)", line):
            found.append((match[1], {}, match[2]))
    return found


def read_outputs(path):
    pairs = re.findall(r"^([\w-]+)(?:=([^\n]*)|<<(\S+)\n(.*?)\n\3)$", path.read_text(), re.M | re.S)
    return {name: value or lines for name, value, _, lines in pairs}


class Job:
    """One job on a fresh machine."""

    def __init__(self, hub, event, token):
        self.hub, self.event, self.token = hub, event, token
        self.root = Path(tempfile.mkdtemp(dir=hub.root, prefix="job "))
        self.workspace = self.root / "work"
        self.workspace.mkdir()
        (self.root / "temp").mkdir()
        self.path = [str(hub.shims), environment()["PATH"]]
        self.log = self.summary = ""
        self.status = 0
        self.outputs = {}
        self.fetched = set()  # the actions that the runner has downloaded
        hub.github.new_job()

    def variables(self):
        (self.root / "event.json").write_text(json.dumps(self.event.payload))
        for name in ("output", "summary", "path"):
            (self.root / name).write_text("")
        github = self.hub.github
        return {
            "CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": self.event.run_id,
            "GITHUB_WORKFLOW_REF": f"{REPOSITORY}/.github/workflows/wick.yml@{self.event.ref}",
            "GITHUB_RUN_ATTEMPT": self.event.attempt,
            "GITHUB_EVENT_NAME": self.event.name, "GITHUB_EVENT_PATH": self.root / "event.json",
            "GITHUB_SHA": self.event.sha, "GITHUB_REF": self.event.ref,
            "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_WORKSPACE": self.workspace,
            "GITHUB_SERVER_URL": github.url, "GITHUB_API_URL": github.api_url,
            "GITHUB_OUTPUT": self.root / "output", "GITHUB_PATH": self.root / "path",
            "GITHUB_STEP_SUMMARY": self.root / "summary", "RUNNER_TEMP": self.root / "temp",
            "PATH": ":".join(self.path), "WICK_GITHUB_TIME_SCALE": github.time_scale,
            "no_proxy": "127.0.0.1", "GIT_TERMINAL_PROMPT": 0, **self.hub.machine,
            # A runner has no git identity.
            **{f"GIT_{who}_{what}": None for who in ("AUTHOR", "COMMITTER")
               for what in ("NAME", "EMAIL")},
        }

    def start(self, command, env=None):
        return subprocess.Popen(
            command, cwd=self.workspace, env=environment({**self.variables(), **(env or {})}),
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")

    def finish(self, process):
        """Waits for a step, takes in what it told the runner, and returns its outputs."""
        self.stdout, stderr = process.communicate(timeout=600)
        assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
        self.log += self.stdout + stderr
        self.status = self.status or process.returncode
        self.path[:0] = (self.root / "path").read_text().splitlines()
        if (self.root / "summary").stat().st_size <= 2**20:
            self.summary += (self.root / "summary").read_text()
        return read_outputs(self.root / "output")

    def start_wick(self, *arguments, env=None):
        return self.start([WICK, *map(str, arguments)], {"GITHUB_TOKEN": self.token, **(env or {})})

    def wick(self, *arguments, status=0, env=None):
        self.status = 0
        self.outputs = self.finish(self.start_wick(*arguments, env=env))
        assert self.status == status, f"exit {self.status}, not {status}\n{self.log}"
        return self

    @property
    def report(self):
        return json.loads(Path(self.outputs["report"]).read_text())

    @property
    def commands(self):
        return workflow_commands(self.log)

    def checkout(self, sha=None, depth=1, persist=False, options=(), sparse=None):
        """As actions/checkout: detached for a pull request, else on the branch or tag."""
        repo = Repo(self.workspace)
        repo.git("remote", "add", "origin", f"{self.hub.github.url}/{REPOSITORY}.git")
        key = f"http.{self.hub.github.url}/.extraheader"
        secret = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        repo.git("config", key, f"AUTHORIZATION: basic {secret}")
        ref, sha = self.event.ref, sha or self.event.sha
        target = re.sub(r"^refs/(heads|(pull))/",
                        lambda match: "refs/remotes/pull/" if match[2] else "refs/remotes/origin/",
                        ref)
        reach = [f"--depth={depth}"] if depth else []
        everything = [] if depth else ["+refs/heads/*:refs/remotes/origin/*"]
        repo.git("fetch", "-q", "--no-tags", *reach, *options, "origin", f"+{sha}:{target}",
                 *everything, env={"no_proxy": "127.0.0.1"})
        if sparse:
            repo.git("sparse-checkout", "set", sparse)
        branch = ["-B", ref.removeprefix("refs/heads/")] if ref.startswith("refs/heads/") else []
        repo.git("checkout", "-q", "--force", *branch, target,
                 env={"no_proxy": "127.0.0.1", "GIT_LFS_SKIP_SMUDGE": 1})
        if not persist:
            repo.git("config", "--unset", key)
        return self

    def fetch_actions(self, steps):
        """Whatever their `if`, under the policy that each be pinned to a commit. An action in the
        workspace is not read before its step runs."""
        for uses in (step.get("uses", LOCAL) for step in steps):
            if not uses.startswith(LOCAL):
                assert re.search("@[0-9a-f]{40}$", uses), f"{uses} is not pinned"
                self.fetched.add("/".join(re.split("[/@]", uses)[:2]))

    def run_steps(self, steps, contexts, action_path=""):
        self.fetch_actions(steps)
        contexts = {**contexts, "steps": {}}
        for step in steps:
            if not should_run(step, contexts, self.status == 0):
                continue
            inputs = {key: expand(value, contexts) for key, value in step.get("with", {}).items()}
            if "run" in step:
                assert "${{" not in step["run"], "an expression is pasted into a script"
                env = {key: expand(value, contexts) for key, value in step.get("env", {}).items()}
                outputs = self.finish(self.start(
                    ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                    {**env, "GITHUB_ACTION_PATH": action_path}))
            elif step["uses"].startswith(LOCAL) and action_path:
                action = yaml.safe_load((self.workspace / step["uses"] / "action.yml").read_text())
                assert inputs.keys() <= action["inputs"].keys()
                outputs = None
                self.run_steps(action["runs"]["steps"], {**contexts, "inputs": inputs}, action_path)
            elif "/action" in step["uses"]:
                outputs = self.outputs = self.run_action(step["uses"], inputs, contexts)
            else:
                name = re.sub(r"\W", "_", step["uses"].split("@")[0])
                outputs = getattr(self, name)(inputs)
            contexts["steps"][step.get("id")] = {"outputs": outputs or {}}
        return contexts

    def run_action(self, uses, given, contexts):
        """Without an action_root to stand for it, the Action is the checkout's own."""
        root = self.hub.action_root
        folder = root / "ci/action" if root else self.workspace / uses
        action = yaml.safe_load((folder / "action.yml").read_text())
        inputs = {name: expand(about.get("default", ""), contexts)
                  for name, about in action["inputs"].items()}
        assert given.keys() <= inputs.keys()
        # The stand-in's address is not github.com's, which the default looks for.
        inputs = {**inputs, "artifacts": "true", **given, **self.hub.extra_inputs}
        after = self.run_steps(action["runs"]["steps"], {**contexts, "inputs": inputs}, folder)
        return {name: expand(about["value"], after) for name, about in action["outputs"].items()}

    def actions_checkout(self, inputs):
        self.checkout(depth=int(inputs.get("fetch-depth", 1)),
                      persist=inputs.get("persist-credentials") != "false")

    def actions_cache_restore(self, inputs):
        path, cache = Path(inputs["path"]), self.hub.cache
        if self.hub.has_wick_cached and path.name == inputs["key"]:
            path.mkdir()
            (path / "wick").symlink_to(WICK)  # spares every test a build of wick
            return {"cache-hit": "true"}
        found = [key for key in cache if key.startswith(inputs.get("restore-keys", inputs["key"]))]
        if found:
            shutil.unpack_archive(cache[found[-1]], path.parent)
        return {"cache-hit": str(inputs["key"] in cache).lower() if found else ""}

    def actions_cache_save(self, inputs):
        path, key = Path(inputs["path"]), inputs["key"]
        assert key not in self.hub.cache
        if path.exists():
            archive = self.root / key
            self.hub.cache[key] = shutil.make_archive(archive, "tar", path.parent, path.name)

    def actions_upload_artifact(self, inputs):
        assert not re.search(r'[":<>|*?\\/\r\n]', inputs["name"])
        shutil.copytree(inputs["path"], self.hub.artifacts(self.event.run_id) / inputs["name"],
                        ignore=shutil.ignore_patterns(".*"),
                        dirs_exist_ok=inputs.get("overwrite") == "true")

    def actions_download_artifact(self, inputs):
        if inputs["github-token"]:
            assert self.hub.github.tokens[inputs["github-token"]].get("actions")
        folder = self.hub.artifacts(inputs["run-id"])
        found = [path for path in folder.iterdir() if fnmatch.fnmatch(path.name, inputs["pattern"])]
        for path in found:
            shutil.copytree(path, Path(inputs["path"], path.name if len(found) > 1 else ""),
                            dirs_exist_ok=True)


def github_context(event):
    return {"event_name": event.name, "event": event.payload, "repository": REPOSITORY,
            "ref": event.ref, "run_id": event.run_id}


def cancelled_runs(path, events):
    """Of runs that overlap, those that a later one cancels."""
    workflow = yaml.safe_load(Path(path).read_text())
    group = (workflow.get("concurrency") or workflow["jobs"]["gate"]["concurrency"])["group"]
    groups = [expand(group, {"github": github_context(event)}).lower() for event in events]
    return [event for index, event in enumerate(events) if groups[index] in groups[index + 1:]]


def run_workflow(hub, path, event, secrets=None, lose=None):
    """The jobs that ran, by name ("NAME VALUE" in a matrix). The one named `lose` never starts."""
    workflow = yaml.safe_load(Path(path).read_text())
    assert event.name in workflow[True]  # YAML reads the key `on` as true
    jobs = {}
    for name, job in workflow["jobs"].items():
        granted = job.get("permissions", workflow["permissions"])
        if event.from_fork:
            granted = dict.fromkeys(granted, "read")
        token = f"ghs_job{len(hub.github.tokens)}secretSECRET"
        hub.github.tokens[token] = granted
        contexts = {
            "github": {**github_context(event), "token": token, "server_url": hub.github.url},
            "secrets": {} if event.from_fork else secrets or {},
        }
        needs_passed = "needs" not in job or not any(other.status for other in jobs.values())
        if not should_run(job, contexts, needs_passed):
            continue
        [(key, values)] = job.get("strategy", {}).get("matrix", {"": [""]}).items()
        for value in values:
            title = f"{name} {value}".strip()
            if title != lose:
                jobs[title] = Job(hub, event, token)
                jobs[title].run_steps(job["steps"], {**contexts, "matrix": {key: value}})
    return jobs
