"""Programs and libraries that builds put outside their checkouts."""

import pytest

from build_support import needs
from own_code_support import compare, compile_c, harness, measure, refusal, result

pytestmark = pytest.mark.slow

PRINTER = '#include <stdio.h>\nint main(void) { puts("%s"); }\n'
STARTER = "#include <unistd.h>\nint main(int c, char **v) { execv(v[1], v + 1); }\n"
GO_PRINTER = 'package main\nimport "os"\nfunc main() { os.Stdout.WriteString("%s\\n") }'
RUST_PRINTER = 'fn main() { println!("%s"); }'
ANSWER = 'const char *place = __FILE__, *answer = "%s";'
ASKER = "#include <stdio.h>\nextern const char *answer;\nint main(void) { puts(answer); }\n"
LEFT = "as the last build left it"


@pytest.mark.parametrize("line, path, source, run", [
    ("cc -s -O2 -flto dep/main.c -o {out}/dep", "main.c", PRINTER, "./own {out}/dep"),
    ("cc -g -shared -fPIC $PWD/dep/a.c -o {out}/liba.so; cc ask.c {out}/liba.so -o own", "a.c",
     ANSWER, "./own"),
    ("cp /bin/tail {out}/dep; cat dep/text >>{out}/dep", "text", "\n%s\n",
     "{out}/dep -n1 {out}/dep"),
    ("rustc dep/main.rs -o {out}/dep", "main.rs", RUST_PRINTER, "./own {out}/dep"),
    ("GOBIN={out} go install ./dep", "main.go", GO_PRINTER, "./own {out}/dep"),
    ("install -m644 dep/a.awk {out}", "a.awk", 'BEGIN { print "%s" }', "awk -f {out}/a.awk"),
], ids=["stripped", "library", "appended", "rust", "go", "awk"])
def test_what_each_build_installs_outside_must_be_the_same(repo, tmp_path, line, path, source, run):
    needs({"main.rs": "rustc", "main.go": "go"}.get(path, "cc"))
    out = tmp_path / "out"
    repo.commit({"wick.yml": harness(run, f"mkdir -p {out}; cc own.c -o own; {line}").replace(
        "{out}", str(out)), "own.c": STARTER, "ask.c": ASKER, "go.mod": "module example.com/tool\n",
        f"dep/{path}": source % result(100)})
    repo.write({"own.c": STARTER + "int added;\n"})
    compare(repo, "HEAD", status=0)
    repo.write({f"dep/{path}": source % result(900)})
    assert LEFT in compare(repo, "HEAD", status=2)


@pytest.mark.parametrize("line, message", [
    ("install -T make.sh {tool}", LEFT), ("ln -sf $PWD/make.sh {tool}", "in place of"),
    ("echo {tool} | LD_PRELOAD= xargs cp make.sh", LEFT)], ids=["copied", "linked", "unseen"])
def test_no_earlier_build_lets_a_changed_program_outside_pass(repo, tmp_path, line, message):
    tool = tmp_path / "tool"
    line = line.format(tool=tool)
    repo.commit({"wick.yml": harness(tool, line), "make.sh": f"#!/bin/sh\necho {result(100)}\n"})
    assert measure(repo) == [100]
    repo.commit({"make.sh": f"#!/bin/sh\necho {result(900)}\n"})
    for options in [], [], ["--rebuild"]:
        assert message in compare(repo, "HEAD~", "HEAD", *options, status=2)
    assert message in refusal(repo)


def test_an_input_that_each_build_generates_outside_is_no_code(repo, tmp_path):
    text = tmp_path / "input.js"
    repo.commit({"wick.yml": harness(f"head -1 {text}", f"(echo {result(5)}; echo $$) >{text}")})
    repo.write({"edit.c": ""})
    compare(repo, "HEAD", status=0)


def test_variants_must_install_the_same_too(repo, tmp_path):
    script = tmp_path / "print.sh"
    for times, status in ((100, 100), 0), ((100, 900), 2):
        repo.commit({"wick.yml": harness(f"sh {script}", f"echo echo {result('$T')} >{script}")
                     + "matrix: {a: {T: %d, V: a}, b: {T: %d, V: b}}\n" % times})
        done = repo.wick("run", status=status)
        assert (LEFT in done.stdout + done.stderr) == bool(status)


def test_a_date_that_is_compiled_into_a_dependency_is_no_difference(repo, tmp_path):
    stamp = tmp_path / "stamp"
    dates = "$n:00:00,Jan $n 2027,2027-01-$n,Sat Jan $n $n:00:00"
    line = (f"echo >>{stamp}; n=1$(wc -l <{stamp}); cc \"-DT=\\\"{dates}\\\"\" dep/a.c"
            f" -o {tmp_path}/dep; cc own.c -o own")
    repo.commit({"wick.yml": harness(f"./own {tmp_path}/dep", line), "own.c": STARTER,
                 "dep/a.c": PRINTER % result(100) + "const char *built = T;\n"})
    repo.write({"own.c": STARTER + "int added;\n"})
    compare(repo, "HEAD", status=0)


@pytest.mark.parametrize("line", ["", "test -x {tool} || cc tool.c -o {tool}"],
                         ids=["by an earlier step", "if it is missing"])
def test_a_program_that_no_build_makes_again_is_refused(repo, tmp_path, line):
    tool = tmp_path / "tool"
    if not line:
        compile_c(PRINTER % result(100), tool, "-s")
    for time in 100, 900:
        repo.commit({"wick.yml": harness(tool, line.format(tool=tool)),
                     "tool.c": PRINTER % result(time)})
    for _ in range(2):
        assert "in place of the checkout's 'tool.c'" in compare(repo, "HEAD~", "HEAD", status=2)


TALKER = """#include <stdio.h>
int main(int count, char **words) {
    if (count > 1) puts("usage: NAME FILE");
    if (count > 2) puts("NAME takes one file");
    if (count > 3) puts("NAME cannot read that");
    puts("%s");
}
""" % result(100)


@pytest.mark.parametrize("name, is_own", [("pack", True), ("other", False)])
def test_such_a_program_is_known_by_its_texts(repo, tmp_path, name, is_own):
    compile_c(TALKER.replace("NAME", name), tmp_path / "pack", "-s")
    repo.commit({"wick.yml": harness(tmp_path / "pack"), "Makefile": "PROGRAM = pack\n",
                 "src/main.c": TALKER.replace("NAME", "pack")})
    assert ("'src/main.c'" in refusal(repo)) if is_own else measure(repo) == [100]


@pytest.mark.parametrize("script", [{"Makefile": "pack: src/*.c\n"},
                                    {"CMakeLists.txt": "add_executable(pack src/main.c)\n"}])
def test_or_as_the_target_of_a_build_script(repo, tmp_path, script):
    compile_c(PRINTER % result(100), tmp_path / "pack", "-s")
    repo.commit({"wick.yml": harness(tmp_path / "pack"), **script,
                 "src/main.c": "int run(void);\nint main(void) { return run(); }\n"})
    assert "'src/main.c'" in refusal(repo)


def test_but_not_as_a_rule_that_only_runs_it(repo, tmp_path):
    compile_c(PRINTER % result(100), tmp_path / "vet", "-s")
    repo.commit({"wick.yml": harness(tmp_path / "vet"), "Makefile": "vet: $(FILES)\n\tvet .\n",
                 "cmd/sum/main.go": "package main\nfunc main() {}\n"})
    assert measure(repo) == [100]


def test_a_librarys_program_may_lie_among_its_tools(repo, tmp_path):
    text = TALKER.replace("NAME", "pack")
    compile_c(text, tmp_path / "pack", "-s")
    repo.commit({"wick.yml": harness(tmp_path / "pack"), "Makefile": "pack: tools/pack.c lib.c\n",
                 "tools/pack.c": text})
    assert "'tools/pack.c'" in refusal(repo)


@pytest.mark.parametrize("source, is_refused", [("input.c", True), ("pack.c", False)])
def test_beside_a_program_that_is_built_it_must_be_the_same(repo, tmp_path, source, is_refused):
    text = TALKER.replace("NAME", "pack")
    compile_c(text, tmp_path / "pack", "-s")
    repo.commit({"wick.yml": harness(f"./own >/dev/null; {tmp_path}/pack", f"cc {source} -o own"),
                 "pack.c": text, "input.c": "int main(void) {}\n"})
    assert ("'pack.c'" in refusal(repo)) if is_refused else measure(repo) == [100]


@pytest.mark.parametrize("run, line", [
    ("cc tool.c -o {out}/tool && {out}/tool", ""),
    ("$(cat place)/tool", "mktemp -dp {out} >place; cc tool.c -o $(cat place)/tool"),
], ids=["by the suite", "in a place of its own"])
def test_a_program_that_each_side_makes_outside_is_judged(repo, tmp_path, run, line):
    for time in 100, 900:
        repo.commit({"wick.yml": harness(run, line).replace("{out}", str(tmp_path)),
                     "tool.c": PRINTER % result(time)})
    compare(repo, "HEAD~", "HEAD", status=1)
