"""`cmake --install` and the Debian package."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from manual import documented
from support import BUILD, ROOT, environment, rows

pytestmark = pytest.mark.slow
debian = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")

NOBODY = 65534
TEST_TOOLS = re.compile(r"node|npm|npx|python|pytest|cmocka|benchmark|ninja")


def run(*command, cwd="/", env=None, status=0, **options):
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment(env), timeout=900,
                            capture_output=True, encoding="utf-8", **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def without_test_tools(search_path, mirror):
    """Links into one folder whatever the search path holds, but for what only tests may need."""
    mirror.mkdir()
    for folder in map(Path, search_path.split(":")):
        for file in folder.glob("*"):
            if not TEST_TOOLS.match(file.name) and not (mirror / file.name).is_symlink():
                (mirror / file.name).symlink_to(file)
    return mirror


def test_no_two_layers_define_one_name():
    """The linker would take either, and say nothing."""
    layers = sorted(BUILD.glob("*/libwick_*.a"))
    listing = subprocess.run(["nm", "--extern-only", "--defined-only", "--just-symbols", *layers],
                             check=True, capture_output=True, text=True).stdout
    names = Counter(re.findall(r"^[a-z]\w*$", listing, re.MULTILINE))
    assert "judge_runs" in names and not [name for name in names if names[name] > 1]


def test_building_needs_none_of_the_tests_tools(tmp_path):
    packages = run("pkg-config", "--variable=pc_path", "pkg-config").stdout.strip()
    bare = {"PATH": without_test_tools(os.environ["PATH"], tmp_path / "bin"),
            "PKG_CONFIG_LIBDIR": without_test_tools(packages, tmp_path / "pkgconfig")}
    run("cmake", "-S", ROOT, "-B", tmp_path / "build", env=bare)
    recipes = "".join(file.read_text() for file in (tmp_path / "build").rglob("build.make"))
    programs = set(re.findall(r"(?:^\t@?|&& )(\S+)", recipes, re.MULTILINE))
    names = {Path(program).name for program in programs}
    assert "cc" in names and not list(filter(TEST_TOOLS.match, names))


@pytest.fixture(scope="module")
def place():
    """Holds `prefix`, moved there after installing, and the package. Everyone can read it."""
    with tempfile.TemporaryDirectory(prefix="wick-install-") as name:
        place = Path(name)
        place.chmod(0o755)
        work = place / "work"
        run("cmake", "--install", BUILD, env={"DESTDIR": work}, umask=0o022)
        (work / "usr/local").rename(place / "prefix")
        if shutil.which("dpkg-shlibdeps"):
            run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", work, umask=0o077)
            (package,) = work.glob("wick_*.deb")
            package.rename(place / "wick.deb")
            run("dpkg-deb", "--extract", place / "wick.deb", place / "package")
        shutil.rmtree(work)
        yield place


class Stranger:
    """An unprivileged user with a home, a repository, and the prefix on the search paths."""

    def __init__(self, place, prefix):
        self.home = Path(tempfile.mkdtemp(dir=place))
        self.identity = {}
        if os.geteuid() == 0:
            self.identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            os.chown(self.home, NOBODY, NOBODY)
        (pc_file,) = prefix.rglob("wick.pc")
        self.env = {"HOME": self.home, "PATH": f"{prefix}/bin:/usr/bin:/bin", "WICK_CACHE": None,
                    "XDG_CACHE_HOME": None, "PKG_CONFIG_PATH": pc_file.parent, "TMPDIR": None,
                    "CMAKE_C_COMPILER_LAUNCHER": None}
        self.path = self.home
        self.shell("git init -q -b main project")
        self.path = self.home / "project"

    def shell(self, line, **options):
        return run("sh", "-ec", line, cwd=self.path, env=self.env, **self.identity,
                   **options).stdout

    def write(self, name, text):
        self.shell(f"cat >{name}", input=text)


@pytest.fixture(params=["prefix", pytest.param("package/usr", marks=debian)])
def prefix(request, place):
    return place / request.param


def test_the_files(place, prefix):
    is_package = prefix.name == "usr"
    for pattern in ["bin/wick", "include/wick.h", "lib*/**/libwick.a", "share/doc/wick/README.md",
                    "share/doc/wick/CHANGELOG.md", "share/doc/wick/docs/getting-started.md",
                    "share/bash-completion/completions/wick",
                    "lib/systemd/system/wick-serve.service", "lib/sysusers.d/wick.conf",
                    "lib/systemd/system/wick-watch@.service",
                    f"share/zsh/{'vendor-completions' if is_package else 'site-functions'}/_wick",
                    f"share/man/man1/wick.1{'.gz' if is_package else ''}"]:
        assert list(prefix.glob(pattern)), pattern
    assert "wick compare" in run("man", "wick", env={"MANPATH": prefix / "share/man"}).stdout
    for header in prefix.glob("include/*.h"):
        run("cc", "-fsyntax-only", header)
    for file in [*prefix.rglob("*.pc"), *prefix.rglob("*.cmake")]:
        assert not re.search(f"{place}|/usr/local", file.read_text()), file


def test_a_stranger_goes_from_init_to_the_dashboard(place, prefix):
    user = Stranger(place, prefix)
    user.write("delay.h", "#define DELAY 0\n")
    user.shell("git add -A; git commit -qm First; wick init")
    starter = user.path / "benchmarks/wick_bench.c"
    user.write(starter, '#include "../delay.h"\n#include <unistd.h>\n' +
               starter.read_text().replace("while (wick_loop(", "while (DELAY, wick_loop("))
    user.shell("echo 'measure: {instructions: false}' >>wick.yml; git add -A; git commit -qm Next")
    ((name, row),) = rows(json.loads(user.shell("wick run --format json"))).items()
    assert row["samples"] == 250

    user.write("delay.h", "#define DELAY usleep(100)\n")
    report = json.loads(user.shell("wick compare HEAD --format json", status=1))
    assert rows(report)[name]["verdict"] == "regressed"

    site = (user.path / user.shell("wick report --out site").strip()).parent
    assert any(name.encode() in file.read_bytes() for file in site.rglob("*.js*"))


@pytest.mark.parametrize("tool", ["pkg-config", "cmake"])
def test_a_benchmark_links_with_the_installed_library(place, prefix, tool):
    user = Stranger(place, prefix)
    user.write("bench.c", documented("benchmarks.md", "c")[0])
    if tool == "cmake":
        user.write("CMakeLists.txt", documented("benchmarks.md", "cmake")[-1])
        user.shell("cmake . && cmake --build .")
        assert f"wick_DIR:PATH={prefix}/" in (user.path / "CMakeCache.txt").read_text()
    else:
        (line,) = [block for block in documented("benchmarks.md", "sh") if "pkg-config" in block]
        user.shell(line)
    user.write("wick.yml", "suites:\n  s: {worker: ./bench}\n")
    report = user.shell("git add -A; git commit -qm First; wick run --format json")
    assert rows(json.loads(report))["s/parse"]["samples"] == 250


@debian
def test_the_package_depends_on_what_the_program_loads(place):
    depends = run("dpkg-deb", "--field", place / "wick.deb", "Depends").stdout.strip()
    names = {entry.split()[0] for entry in re.split("[,|]", depends)}
    headers = run("objdump", "-p", place / "package/usr/bin/wick").stdout
    needed = re.findall(r"NEEDED +(\S+)", headers)
    assert "git" in names and len(needed) > 5
    owners = run("dpkg-query", "-S", *(f"*/{library}" for library in needed)).stdout.splitlines()
    provided = {line.split("/")[-1] for line in owners if line.split(":")[0] in names}
    assert provided == set(needed)

    for entry in run("dpkg-deb", "--contents", place / "wick.deb").stdout.splitlines():
        mode, owner, *_, path = entry.split()
        assert owner == "root/root" and path.startswith("./usr/"), entry
        assert mode in ("drwxr-xr-x", "-rwxr-xr-x" if "/bin/" in path else "-rw-r--r--"), entry
