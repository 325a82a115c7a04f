"""The library that leads a side from a fixed path to a file of its own."""

import shutil
import subprocess
import sys

import pytest

from support import BUILD, environment
from test_strays import contents


def diverted(command, folder):
    subprocess.run(command, cwd=folder, check=True, env=environment({
        "LD_PRELOAD": BUILD / "runner/programs/libstrays",
        "WICK_STRAYS": f"{folder}/made\n{folder}/own\n"}))


def test_sqlite_s_side_files_go_with_their_database_at_a_fixed_path(tmp_path):
    own = tmp_path / "own"
    own.mkdir()
    script = ("import os, sqlite3; base = sqlite3.connect('made')\n"
              "base.executescript('pragma journal_mode=wal; create table t(a)'); os._exit(0)")
    diverted([sys.executable, "-IS", "-c", script], tmp_path)
    assert sorted(contents(tmp_path)) == ["own/made", "own/made-shm", "own/made-wal"]


@pytest.mark.parametrize("line", [
    "! test -e made && echo new >./made", "cd ..; echo new >here//made",
    "ln -s . link; echo new >link/made; rm link", "echo new >part; mv part $PWD/made",
    "mkdir made; cd made; rmdir ../made; echo new >$OLDPWD/made",
    """node -e 'try { fs.statSync("made") } catch { fs.writeFileSync("made", "new\\n") }'"""])
def test_a_fixed_path_is_the_sides_own_however_it_is_reached(tmp_path, line):
    if line.startswith("node") and not shutil.which("node"):
        pytest.skip("needs node")
    here = tmp_path / "here"
    (here / "own").mkdir(parents=True)
    (here / "made").write_text("the user's\n")
    diverted(["sh", "-ec", f"({line}); mkdir other; : >other/made; : >made.txt"], here)
    assert contents(here) == {"made": b"the user's\n", "own/made": b"new\n", "other/made": b"",
                              "made.txt": b""}
