"""The matrix program: its cells, its facts and its round-trip check."""

import json
import subprocess
import zlib

import pytest

from codec_matrix import ask, build_matrix

pytest_plugins = ["codec_matrix"]
pytestmark = pytest.mark.slow

FIXTURES = ["documents", "beers", "beer", "game", "simple",
            "beer-varied", "game-varied", "simple-varied"]
CORE = ["raw", "cjson", "protobuf-c", "msgpack-c", "libxml2"]
GAME_FIELDS = """ranked rated finished overtime streamed disputed archived id seed duration_us round
    home_score away_score spectators table handicap started cancelled session host_address arena
    home away""".split()


@pytest.fixture(scope="module")
def facts(matrix):
    """A varied fixture has the same types as its plain one, which is checked on 32 instances."""
    return matrix.inspect([name for name in matrix.names() if "-varied/" not in name or
                           name.split("/")[0] in CORE])


def failure(matrix, name, fault):
    return matrix.inspect([f"faulty/{name}"], FAULT=fault)[f"faulty/{name}"].get("fail")


def test_every_cell_makes_the_round_trip(facts):
    for codec in CORE:
        for fixture in FIXTURES:
            assert {f"{codec}/{fixture}/encode", f"{codec}/{fixture}/decode"} <= set(facts)
    assert "msgpack-c/game/decode-stream" in facts and "cjson/game/decode-stream" not in facts
    assert {name: reply["fail"] for name, reply in facts.items() if "fail" in reply} == {}


def test_every_cell_can_be_timed(matrix):
    names = [name for name in matrix.names() if "/game/" in name or "raw/simple-varied/" in name]
    replies, _ = ask(matrix.command, [f"time 2 0 3 {name}" for name in names])
    for reply in replies:
        assert [line.split()[0] for line in reply] == ["cold", "batch"] + 3 * ["sample"]


def test_the_fingerprint_is_the_fixtures_and_does_not_drift(facts):
    """A new value here ends the history of every user's benchmarks of that fixture."""
    assert {(name.split("/")[1], reply["input"]) for name, reply in facts.items()} == {
        ("documents", "bc01fca1fea2474d"),
        ("beers", "38c50e6266584060"),
        ("beer", "8729a2425b3f5848"),
        ("game", "45e91eba191fca00"),
        ("simple", "71ab4670f9e74e4e"),
        ("beer-varied", "c7894b9af2e42f71"),
        ("game-varied", "971ec45ade7fd9ea"),
        ("simple-varied", "f13a1d0291469d43"),
    }


def test_size_and_items(matrix, facts):
    assert facts["cjson/documents/decode"]["items"] == "1000"
    assert facts["raw/beers/encode"]["items"] == "1610"
    assert "items" not in facts["raw/game/encode"]
    for fixture in ["beers", "game-varied"]:
        sizes = [len(encoding) for encoding in matrix.dump(f"msgpack-c/{fixture}/encode")]
        for operation in ["encode", "decode", "encode-stream", "decode-stream"]:
            size = facts[f"msgpack-c/{fixture}/{operation}"]["size"]
            assert size == pytest.approx(sum(sizes) / len(sizes), abs=0.5)


@pytest.mark.parametrize("codec, package, library", [
    ("cjson-prealloc", "libcjson", "cJSON"), ("protobuf-c", "libprotobuf-c", "protobuf-c"),
    ("msgpack-c", "msgpack", "msgpack-c"), ("libxml2-writer", "libxml-2.0", "libxml2"),
    ("jansson", "jansson", "Jansson"), ("libcbor", "libcbor", "libcbor"),
    ("flatbuffers", "flatbuffers", "FlatBuffers"), ("json-c", "json-c", "json-c"),
    ("rapidjson", "RapidJSON", "RapidJSON"), ("protobuf-cpp-arena", "protobuf", "protobuf"),
    ("capnproto", "capnp", "Cap'n Proto"), ("pugixml", "pugixml", "pugixml"),
    ("simdjson-dom", "simdjson", "simdjson")])
def test_the_library_is_named(facts, codec, package, library):
    found = subprocess.run(["pkg-config", "--modversion", package], capture_output=True, text=True)
    if found.returncode:
        pytest.skip(f"{package} is not installed")
    reply = facts.get(f"{codec}/simple/encode") or facts[f"{codec}/simple/decode"]
    assert reply["library"] == f"{library} {found.stdout.strip()}"


def test_sizes_after_compression(matrix, facts):
    (data,) = matrix.dump("cjson/beers/encode")
    packed = subprocess.run(["zstd", "--no-check", "-c"], input=data, capture_output=True).stdout
    assert facts["cjson/beers/encode"]["size_zlib"] == len(zlib.compress(data))
    assert facts["cjson/beers/encode"]["size_zstd"] == pytest.approx(len(packed), rel=0.05)


def test_a_library_is_loaded_by_its_own_benchmarks_alone(matrix):
    def loaded(request):
        _, log = ask(matrix.command, [request], LD_DEBUG="files")
        return {name for name in ["libprotobuf.so", "libcapnp", "libsimdjson", "libjson-c",
                                  "libpugixml", "libzstd"] if name in log}

    if "pugixml/simple/encode" not in matrix.names():
        pytest.skip("pugixml is not installed")
    assert loaded("list") == loaded("time 1 0 1 cjson/simple/encode") == set()
    assert loaded("time 1 0 1 pugixml/simple/encode") == {"libpugixml"}


def test_the_version_is_that_of_the_loaded_library(matrix, tmp_path):
    (tmp_path / "other.c").write_text('const char *cJSON_Version(void) { return "9.9"; }')
    subprocess.run("cc -shared -fPIC other.c -o other.so".split(), cwd=tmp_path, check=True)
    reply = matrix.inspect(["cjson/simple/encode"], LD_PRELOAD=tmp_path / "other.so",
                           ASAN_OPTIONS="verify_asan_link_order=0")
    assert reply["cjson/simple/encode"]["library"] == "cJSON 9.9"


def test_any_dropped_field_is_named(matrix):
    """Including those that are false or null in the instance that is timed."""
    assert list(json.loads(matrix.dump("cjson/game/encode")[0])) == GAME_FIELDS
    for field in GAME_FIELDS:
        path = f"{field}.name" if field in ("home", "away") else field
        assert f"round trip failed: field '{path}' came" in failure(matrix, "game/encode", field)


@pytest.mark.parametrize("name, fault, message", [
    ("documents/decode", "expires",
     "field 'documents[0].expires' came back as 1970-01-01T00:00:00.000Z, not 2031-01-18T"),
    ("beers/encode", "sorts", "field '[0].sorts' came back as 0 items, not 2 items"),
    ("beers/encode", "last-item", "came back as 1609 items, not 1610 items"),
    ("simple/decode", "name", "field 'name' came back as nothing, not \"gale quill\""),
    ("simple/decode", "borrowing", "field 'name' came back as \"??????????\""),
    ("beer/decode", "single-precision", "field 'alcohol' came back as 9.89999"),
    ("game/decode", "cut-short", "decoding failed: field 'away.name'"),
    ("simple/encode", "silence", "decoding failed: field 'id'"),
    ("simple/decode", "refusal", "encoding failed: no room for 7")])
def test_a_faulty_codec_fails(matrix, name, fault, message):
    assert message in failure(matrix, name, fault)


@pytest.mark.parametrize("operation, calls", [
    ("encode", "2 encodes, 0 decodes"), ("decode", "1 encodes, 2 decodes")])
def test_nothing_warms_the_cold_call(matrix, operation, calls):
    _, log = ask(matrix.command, [f"time 1 0 1 faulty/game/{operation}"], FAULT="log")
    assert log.strip() == calls


@pytest.mark.parametrize("arguments, fault, message", [
    ([], "one-way", "codec 'faulty' cannot make the round trip: give it `decode`"),
    ([], "slash", "without '/' or '@'"),
    (["--json"], "", "usage:"),
    (["--dump", "raw/nothing/encode"], "", "no benchmark 'raw/nothing/encode'")])
def test_misuse_is_explained(matrix, arguments, fault, message):
    assert message in matrix.run(*arguments, status=2, FAULT=fault).stderr.decode()


def test_missing_libraries_are_left_out_unless_required(tmp_path):
    nothing = {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": None, "CFLAGS": "-O0"}
    program = tmp_path / "matrix"
    refused = build_matrix(program, "--require", "msgpack-c", **nothing)
    assert refused.returncode == 2 and "install pkg-config libmsgpack-dev" in refused.stderr
    assert "unknown codec 'cjsn'" in build_matrix(program, "--only", "cjsn").stderr

    built = build_matrix(program, **nothing)
    assert built.returncode == 0 and "leaving out 'jansson'" in built.stderr
    (names,), _ = ask([program], ["list"])
    assert {name.split("/")[0] for name in names if name != "together"} == {"benchmark raw"}


def test_a_library_of_the_checkout_takes_the_place_of_the_installed_one(tmp_path):
    """This one replaces one function, and takes the others from the installed library."""
    (tmp_path / "cJSON.h").write_text(
        "#include <cjson/cJSON.h>\nconst char *own_version(void);\n"
        "#define cJSON_Version own_version\n")
    (tmp_path / "own.c").write_text('const char *own_version(void) { return "9.9"; }')
    built = build_matrix(tmp_path / "matrix", "--only", "cjson", "--local", "cjson", "-I", tmp_path,
                         tmp_path / "own.c", "-lcjson", CFLAGS="-O0", PKG_CONFIG_LIBDIR=tmp_path)
    assert built.returncode == 0, built.stderr
    (reply,), _ = ask([tmp_path / "matrix"], ["inspect cjson/simple/encode"])
    assert "library cJSON 9.9" in reply
