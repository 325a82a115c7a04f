"""Completion, typed into real shells, and the manual page. Both come from the command table."""

import os
import re
import select
import subprocess

import pytest

from manual import flags_by_command, listed
from support import BUILD, ROOT, Repo, environment, wick

BASH = ["bash", "--norc", "--noprofile", "-i"]
ZSH = ["zsh", "-f", "-i"]
SHELLS = {
    "bash": (BASH, "source <(wick completion bash)"),
    "zsh": (ZSH, "bindkey -e; autoload compinit; compinit -uD; source <(wick completion zsh)"),
    "zsh from fpath": (ZSH, "bindkey -e; fpath+=(~/functions); autoload compinit; compinit -uD"),
}


class Terminal:
    """An interactive shell on a pseudo-terminal."""

    def __init__(self, command, setup, home, cwd):
        self.keyboard, screen = os.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=screen, stdout=screen, stderr=screen, cwd=cwd,
            env=environment({"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": home,
                             "TERM": "xterm", "INPUTRC": os.devnull, "HISTFILE": os.devnull}))
        os.close(screen)
        self.send("""show() { printf '%s' "<""<"; printf '%s|' "$@"; echo ">"">"; }; """
                  f"""PS1=READY""%%; {setup}\r""", until=rb"READY%")

    def send(self, keys, until):
        """Types, and returns what the screen shows up to a pattern."""
        os.write(self.keyboard, keys.encode())
        shown = b""
        while not re.search(until, shown):
            assert select.select([self.keyboard], [], [], 60)[0], shown
            shown += os.read(self.keyboard, 65536)
        return shown.decode()

    def press_tab(self, line):
        """The words of the line after a Tab at its end. They go to `show`, so that none is run."""
        shown = self.send(f"{line}\t\x01show \r", until=rb"(?s)>>.*READY%")
        return re.search(r"<<(.*)\|>>", shown)[1].split("|")

    def close(self):
        os.close(self.keyboard)
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    repo = Repo(home / "a repository")
    repo.commit({"results of today.json": "", "site/page": "", "site.txt": ""})
    repo.git("branch", "topic/faster")
    repo.git("branch", "odd$(touch${IFS}ran);'")
    repo.git("tag", "v1.0")
    repo.git("remote", "add", "upstream", ".")
    other = Repo(home / "other one")
    other.commit()
    other.git("branch", "elsewhere")
    (home / "functions").mkdir()
    (home / "functions/_wick").write_text(wick("completion", "zsh", cwd=home).stdout)
    return home


@pytest.fixture(scope="module", params=[
    name if name == "bash" else pytest.param(name, marks=pytest.mark.slow) for name in SHELLS])
def terminal(request, home):
    terminal = Terminal(*SHELLS[request.param], home, home / "a repository")
    yield terminal
    terminal.close()


@pytest.mark.parametrize("line, word", [
    ("wick bis", "bisect"),
    ("wick help bis", "bisect"),
    ("wick --db x --strict bis", "bisect"),
    ("wick compare --bu", "--budget"),
    ("wick show --bu", "--bu"),
    ("wick show --format m", "markdown"),
    ("wick show --format=m", "--format=markdown"),
    ("wick import --from hy", "hyperfine"),
    ("wick import --better h", "higher"),
    ("wick completion z", "zsh"),
    ("wick token re", "revoke"),
    ("wick history --metric al", "allocations"),
    ("wick sync --remote u", "upstream"),
    ("wick compare to", "topic/faster"),
    ("wick compare main --budget 1m v", "v1.0"),
    ("wick compare main HEAD v", "v"),
    ("wick run v1.0..to", "v1.0..topic/faster"),
    ("wick run --tags ", "v1.0"),
    ("wick show od", "odd$(touch${IFS}ran);'"),
    ("wick -C ../other\\ one show el", "elsewhere"),
    ("wick -C ~/'other one' show el", "elsewhere"),
    ("wick -C / show to", "to"),
    ("wick import site.txt res", "results of today.json"),
    ("wick --config=res", "--config=results of today.json"),
    ("wick report --out si", "site"),
    ("wick report --title res", "res"),
    ("wick nonsense res", "res"),
])
def test_tab(terminal, home, line, word):
    assert terminal.press_tab(line)[-1].rstrip("/") == word
    assert not (home / "a repository/ran").exists()


def candidates(*words):
    lines = wick("--complete", *words, cwd=ROOT).stdout.splitlines()
    return [line.split("\t")[0] for line in lines[2:]]


def test_every_command_and_flag_is_offered():
    assert candidates("") == list(flags_by_command())
    common = listed("Common flags")
    for command, flags in flags_by_command().items():
        assert candidates(command, "-") == flags + common


def test_another_shell_is_refused():
    assert "use bash or zsh" in wick("completion", "fish", cwd=ROOT, status=2).stderr


def test_the_manual_page_has_no_warnings_and_every_flag():
    shown = subprocess.run(
        ["man", "--warnings=w", "-E", "UTF-8", "-l", "-"], input=wick("manual", cwd=ROOT).stdout,
        env=environment({"MANWIDTH": 80, "LC_ALL": "C.UTF-8"}), capture_output=True,
        encoding="utf-8", check=True)
    assert shown.stderr == ""
    sections = dict(re.findall(r"^([A-Z][A-Z ]+)\n((?: .*\n|\n)*)", shown.stdout, re.MULTILINE))
    entries = re.split(r"^ {3,7}wick (\w+)", sections["COMMANDS"], flags=re.MULTILINE)
    assert entries[1::2] == list(flags_by_command())
    for flags, entry in zip(flags_by_command().values(), entries[2::2]):
        assert [flag for flag in flags if flag not in entry] == []
    assert [flag for flag in listed("Common flags") if flag not in sections["OPTIONS"]] == []
    assert re.findall(r"^ +(\d) ", sections["EXIT STATUS"], re.MULTILINE) == list("0123")
    assert "WICK_CACHE" in sections["ENVIRONMENT"] and "wick.yml" in sections["FILES"]
