"""A library that the build makes takes the place of the installed one, headers and all."""

import subprocess

import pytest

from support import ROOT, rows

pytestmark = pytest.mark.slow

# Debian's cJSON is installed, and has neither this macro nor this function.
HEADER = "#define OWN_SIZE %d\nint cJSON_OwnSize(void);\n"
SOURCE = '#include "cJSON.h"\nint cJSON_OwnSize(void) { return OWN_SIZE; }\n'
PROGRAM = """#include <cJSON.h>
#include <cjson/cJSON.h>
#include <stdio.h>
int main(void) { printf("BenchmarkSize 1 %d ns/op\\n", OWN_SIZE + cJSON_OwnSize()); }
"""
SHARED = "cc -shared -fPIC lib/cJSON.c -o"
BUILDS = {
    "where it was compiled": f"mkdir out; {SHARED} out/libcjson.so",
    "static": "cd lib; cc -c cJSON.c; ar rcs libcjson.a cJSON.o; cd ..",
    "installed": f"""mkdir -p usr/lib/pkgconfig usr/include/cjson; {SHARED} usr/lib/libcjson.so
  mv lib/cJSON.h usr/include/cjson
  printf '%s\\n' 'Name: c' 'Description: c' 'Version: 99' "Libs: -L$PWD/usr/lib -lcjson" \\
    "Cflags: -I$PWD/usr/include -I$PWD/usr/include/cjson" >usr/lib/pkgconfig/libcjson.pc
  pkg-config --exists 'libcjson >= 99'""",
}


@pytest.mark.parametrize("build", BUILDS.values(), ids=BUILDS)
def test_pkg_config_answers_with_the_library_that_was_built(repo, build):
    config = f"""build: |
  installed=$(pkg-config --libs libcjson sqlite3)
  [[ $installed != *"$PWD"* ]]
  {build}
  [[ $(pkg-config --cflags --libs sqlite3) != *"$PWD"* ]]
  cc main.c $(pkg-config --cflags --libs libcjson) -o main
suites:
  s: {{harness: ./main}}
measure: {{instructions: false, processes: 1}}
"""
    repo.commit({"wick.yml": config, "lib/cJSON.h": HEADER % 21, "lib/cJSON.c": SOURCE,
                 "main.c": PROGRAM, "committed/libsqlite3.a": ""})
    assert [row["value"] for row in rows(repo.json("run")).values()] == [42]


def test_init_builds_the_matrix_with_the_checkouts_library(repo):
    """This "cJSON" is the installed one under another version, so the real adapter works."""
    repo.commit({
        "version.c": 'const char *cJSON_Version(void) { int unused; return "0.0.7"; }\n',
        "libcjson.pc.in": "Name: libcjson\nDescription: c\nVersion: 0.0.7\n"
                          "Libs: -L@CMAKE_INSTALL_PREFIX@/lib -lown -lcjson\n"
                          "Cflags: -I/usr/include/cjson\n",
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.10)
project(cJSON C)
add_library(own version.c)
target_compile_options(own PRIVATE -Wall -Werror)
configure_file(libcjson.pc.in libcjson.pc @ONLY)
install(TARGETS own DESTINATION lib)
install(FILES ${CMAKE_BINARY_DIR}/libcjson.pc DESTINATION lib/pkgconfig)
"""})
    repo.git("tag", "v0.0.7")
    repo.wick("init", "--no-try")
    repo.wick("run", "--tags", "v*", "--filter", "codecs/cjson/simple/decode")
    (row,) = rows(repo.json("show")).values()
    assert row["library"].endswith(" 0.0.7")


@pytest.mark.parametrize("release, lacks", [
    (0x020500, "json_object_seed json_string_length json_dumpb jansson_version_str"),
    (0x020c00, "jansson_version_str")])
def test_the_adapter_calls_only_what_an_old_jansson_has(tmp_path, release, lacks):
    hidden = "".join(f"#define {name} newer_{name}\n" for name in lacks.split())
    (tmp_path / "jansson.h").write_text(
        hidden + "#include_next <jansson.h>\n"
        + "".join(f"#undef {name}\n" for name in [*lacks.split(), "JANSSON_VERSION_HEX"])
        + f"#define JANSSON_VERSION_HEX {release}\n")
    subprocess.run(["cc", "-fsyntax-only", "-Wall", "-Werror", "-isystem", tmp_path, "-Ifixtures",
                    "-Icodecs/matrix", "-Ilibwick", "codecs/jansson.c"], cwd=ROOT, check=True)
