"""A repository hosted on the stand-in, and the events that working on it gives rise to."""

import copy
import itertools
import shutil
from dataclasses import dataclass, field

import pytest

from github.runner import Job
from github.server import READ_TOKEN, REPOSITORY, WRITE_TOKEN, GitHub
from support import ROOT, SCRIPTED_CONFIG, Repo

NO_COMMIT = "0" * 40
TEMPLATES = ROOT / "ci/action/templates"
CONFIG = "measure: {instructions: false}\n" + SCRIPTED_CONFIG  # profiling a script is slow
TIMES = {"parse": 1000, "print": 2000}
SLOWER = {**TIMES, "parse": 1500}
NO_KEY = "#!/bin/sh\necho 'Permission denied (publickey).' >&2\nexit 255\n"
LFS_FILTER = '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n'

run_ids = itertools.count(9_000_000_001)


@dataclass
class Event:
    name: str
    sha: str
    ref: str
    payload: dict
    from_fork: bool = False
    attempt: int = 1
    run_id: int = field(default_factory=lambda: next(run_ids))

    @property
    def head(self):
        return self.payload["pull_request"]["head"]["sha"]


class Clone(Repo):
    def commit_times(self, times, files=None, message="change"):
        config = {} if (self.path / "wick.yml").exists() else {"wick.yml": CONFIG}
        return super().commit_times(times, {**config, **(files or {})}, message)


class Hub:
    """`dev` is a developer's clone, and `origin` the hosted repository."""

    def __init__(self, root):
        self.root = root
        self.origin = root / "hosted" / f"{REPOSITORY}.git"
        self.dev = Clone(root / "dev")
        self.dev.git("init", "-q", "--bare", "-b", "main", self.origin)
        self.dev.git("remote", "add", "origin", self.origin)
        self.hosted("config", "uploadpack.allowFilter", "true")
        self.github = GitHub(root / "hosted")
        self.action_root = ROOT
        self.has_wick_cached = True
        self.extra_inputs = {}
        self.cache = {}
        self.tips = {}
        # No test may install packages.
        self.shims = root / "shims"
        self.shims.mkdir()
        for name in ("apt-get", "sudo"):
            (self.shims / name).write_text("#!/bin/sh\n")
            (self.shims / name).chmod(0o755)
        # A runner has no SSH key, and has git-lfs's filter set up.
        (self.shims / "ssh").write_text(NO_KEY)
        (self.shims / "ssh").chmod(0o755)
        (root / "gitconfig").write_text(LFS_FILTER if shutil.which("git-lfs") else "")
        self.machine = {"GIT_CONFIG_GLOBAL": root / "gitconfig"}

    def hosted(self, *arguments):
        return self.dev.git("--git-dir", self.origin, *arguments)

    def artifacts(self, run_id):
        path = self.root / "artifacts" / str(run_id)
        path.mkdir(parents=True, exist_ok=True)
        return path

    @staticmethod
    def event(name, sha, ref, **payload):
        repository = {"full_name": REPOSITORY, "default_branch": "main"}
        return Event(name, sha, ref, {**payload, "repository": repository})

    def push(self, ref="refs/heads/main"):
        """Pushes dev's ref of that name, by force if need be."""
        self.dev.git("push", "-q", "--force", "origin", f"{ref}:{ref}")
        before, self.tips[ref] = self.tips.get(ref, NO_COMMIT), self.dev.git("rev-parse", ref)
        return self.event("push", self.dev.git("rev-parse", ref + "^{commit}"), ref, before=before,
                          after=self.tips[ref], created=before == NO_COMMIT, deleted=False)

    def start(self, times=None, files=None):
        """Pushes a scripted suite to main, and leaves dev on a new branch."""
        base = self.dev.commit_times(times or TIMES, files)
        self.push()
        self.dev.git("checkout", "-q", "-b", "topic")
        return base

    def pull_request(self, number=1, action="synchronize", fork=False, labels=None, added=None,
                     removed=None):
        """Opens or updates a pull request of dev's HEAD, and makes its test merge."""
        head, base = self.dev.git("rev-parse", "HEAD"), self.hosted("rev-parse", "main")
        tree = self.dev.git("merge-tree", "--write-tree", base, head)
        merge = self.dev.git("commit-tree", tree, "-p", base, "-p", head, "-m", "Merge")
        self.dev.git("push", "-q", "--force", "origin", f"{head}:refs/pull/{number}/head",
                     f"{merge}:refs/pull/{number}/merge")
        pull = self.github.pulls.setdefault(number, {
            "number": number, "state": "open", "labels": [],
            "base": {"sha": base, "ref": "main", "repo": {"full_name": REPOSITORY}},  # goes stale
        })
        pull["head"] = {"sha": head, "ref": "topic",
                        "repo": {"full_name": "fork/library" if fork else REPOSITORY}}
        if labels is not None or added:
            pull["labels"] = [{"name": name} for name in labels or ([added] if added else [])]
        event = self.event("pull_request", merge, f"refs/pull/{number}/merge", number=number,
                           action=action, pull_request=copy.deepcopy(pull))
        if added or removed:
            event.payload.update(action="labeled" if added else "unlabeled",
                                 label={"name": added or removed})
        event.from_fork = fork
        return event

    def propose(self, times=None, files=None, **options):
        self.dev.commit_times(times or SLOWER, files)
        return self.pull_request(**options)

    def merge_group(self, number=1):
        base = self.hosted("rev-parse", "main")
        sha = self.hosted("rev-parse", f"refs/pull/{number}/merge")
        ref = f"refs/heads/gh-readonly-queue/main/pr-{number}-{base}"
        self.hosted("update-ref", ref, sha)
        return self.event("merge_group", sha, ref, merge_group={
            "head_sha": sha, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"})

    def workflow_run(self, finished, conclusion="failure"):
        head = finished.payload["pull_request"]["head"]
        return self.event(
            "workflow_run", self.hosted("rev-parse", "main"), "refs/heads/main", workflow_run={
                "id": finished.run_id, "event": finished.name, "conclusion": conclusion,
                "head_sha": head["sha"], "head_branch": head["ref"], "pull_requests": [],
                "head_repository": head["repo"], "path": ".github/workflows/wick.yml",
                "html_url": f"{self.github.url}/{REPOSITORY}/actions/runs/{finished.run_id}"})

    def job(self, event, token=None):
        return Job(self, event, token or (READ_TOKEN if event.from_fork else WRITE_TOKEN))

    def ci(self, event, *arguments, token=None, **options):
        """`wick ci` in a new job with the default checkout."""
        return self.job(event, token).checkout().wick("ci", *arguments, **options)

    @property
    def comment(self):
        [only] = self.github.comments
        return only["body"]


@pytest.fixture(name="hub")
def hub_fixture(tmp_path):
    hub = Hub(tmp_path)
    yield hub
    hub.github.close()
    assert not hub.github.violations
