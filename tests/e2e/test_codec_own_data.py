"""The matrix on a user's JSON file."""

import json

import msgpack
import pytest

pytest_plugins = ["codec_matrix"]
pytestmark = pytest.mark.slow

IRREGULAR = {
    "orders": [{"id": 2**63 - 1, "total": 0.1 + 0.2, "note": None}, {"id": -2**63}, 7, "x", [], {}],
    "odd keys": {"": 1, "a b": [True, False], "1st": None, "é\"<\n\t": {"item": "", "nil": " "}},
    "text": ["", " \n", "a\nb", "]]> & <tag>", "żółć 雪 📎", "long " * 3000, "null", "12"],
    "numbers": [0, -1, 255, 256, 65536, 2**32, 10**15, 2**64 - 1, 1.5, -2.5e-300, 1e300, 3.0],
    "nested": [[[[[1]]]], [[], [[]]]],
}
REGULAR = [
    {"id": 2**64 - 1, "at": {"x": 1, "y": -2**40}, "tags": ["a", ""], "cells": [[1, None], None],
     "flags": [True, False], "none": None, "empty": {}, "zero": 0, "a b": [0.5, 1], "maybe": []},
    {"flags": [], "id": 0, "at": None, "tags": None, "cells": [], "none": None, "empty": {},
     "zero": None, "a b": [], "extra": {"name": "", "off": False}, "others": [None, {"k": "v"}]},
]
WITH_SCHEMA = ("protobuf-c", "flatbuffers", "capnproto")


@pytest.fixture
def on_file(matrix, tmp_path):
    def given(contents, name="data.json"):
        path = tmp_path / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return matrix.given("--json", path)
    return given


def failures(worker):
    replies = worker.inspect(worker.names())
    return {name: reply["fail"] for name, reply in replies.items() if "fail" in reply}


@pytest.mark.parametrize("value", [IRREGULAR, REGULAR, [], {}, "", None, 5, [None]])
def test_any_json_goes_through_every_codec(on_file, value):
    worker = on_file(json.dumps(value), "my orders.v2.json")
    replies = worker.inspect(worker.names())
    assert {name.split("/")[1] for name in replies} == {"my orders.v2"}
    codecs = {name.split("/")[0] for name in replies}
    assert {"raw", "cjson", "protobuf-c", "msgpack-c", "libxml2", "libxml2-reader"} <= codecs
    assert not codecs & {"protobuf-cpp", "nanopb"}
    for name, reply in replies.items():
        assert "fail" not in reply, name
        assert ("skip" in reply) == (value is IRREGULAR and name.startswith(WITH_SCHEMA)), name
    assert len({reply["input"] for reply in replies.values() if "skip" not in reply}) == 1
    assert msgpack.unpackb(worker.dump("msgpack-c/my orders.v2/encode")[0]) == value
    assert json.loads(worker.run("--data", "my orders.v2").stdout.partition(b"\n")[2]) == value


@pytest.mark.parametrize("value, reason", [
    ([{"a": {"id": 1}}, {"a": {"id": "x"}}], "'[1].a.id' holds both numbers and strings"),
    ({"n": [0.5, 2**53 + 1]}, "'n[1]' holds both fractions and integers too long for a double"),
    ([-1, 2**63], "'[1]' holds both negative integers and some beyond int64"),
    ({"users": {f"u{i}": i for i in range(501)}}, "'users' has over 500 different keys"),
    ([{f"k{i % 400}": i} for i in range(800)], "'[]' holds objects that have too few keys")])
def test_where_no_schema_fits_the_field_is_named(on_file, value, reason):
    name = "protobuf-c/data/decode"
    reply = on_file(json.dumps(value)).inspect([name])[name]
    assert f"no schema fits: field {reason}" in reply["skip"]


def test_what_each_codec_loses_is_counted(on_file):
    """cJSON prints 15 digits when they come within a rounding error, as they do for 0.1 + 0.2."""
    worker = on_file(json.dumps([{"id": 2**60, "x": 0.1 + 0.2, "note": None},
                                 {"id": 7, "x": 0.5, "note": "a"}, {"id": 2**63, "x": 1 / 3}]))
    for name, reply in worker.inspect(worker.names()).items():
        lost = {key: value for key, value in reply.items() if key.startswith("lost_") and value}
        assert lost == (
            {"lost_double_digits": 1, "lost_integer_types": 2} if name.startswith("cjson") else
            {"lost_integer_types": 1} if name.startswith("jansson") else
            {"lost_nulls": 1} if name.startswith(WITH_SCHEMA) else {}), name


def test_an_integer_beyond_64_bits_is_pointed_out(on_file):
    log = on_file(f"[1,\n {2**64}, {-2**63 - 1}]").run("--fixtures").stderr.decode()
    assert "data.json:2:2: integers beyond 64 bits are measured as doubles" in log
    assert "first of 2" in log
    replies = on_file(f"[{2**64}]").inspect(["raw/data/encode"])
    assert "turns" in replies["raw/data/encode"]


def test_the_way_it_was_saved_does_not_matter(on_file):
    value = [{"name": "żółć 📎", "n": 1.5}, {"name": "b/c"}]
    pretty = json.dumps(value, indent="\t", ensure_ascii=False)
    forms = [json.dumps(value), pretty.replace("\n", "\r\n"), pretty.replace("/", "\\/"),
             "".join(json.dumps(item) + "\r\n" for item in value),
             *(pretty.encode(name) for name in ["utf-8-sig", "utf-16"]),
             ("\ufeff" + pretty).encode("utf-16-be")]
    name = "raw/data/encode"
    replies = [on_file(form).inspect([name])[name] for form in forms]
    assert replies[0]["items"] == "2"
    assert replies == len(forms) * replies[:1]
    changed = on_file(pretty.replace("1.5", "1.6")).inspect([name])[name]
    assert changed["input"] != replies[0]["input"]


@pytest.mark.parametrize("contents, message", [
    ("", ":1:1: expected a value, but the file ends"),
    ('{"a": 1\n "b": 2}', ":2:2: expected ',' or '}', not '\"'"),
    ("{'a': 1}", ":1:2: expected a key in double quotes"),
    ('[1, // one\n]', ":1:5: JSON has no comments"),
    ('{"é": NaN}', ":1:7: JSON has no NaN"),
    ("```json\n1\n```", ":1:1: this is a Markdown code fence"),
    ("[1, ]", ":1:3: JSON has no comma after"), ('{"a": 1,\n}', ":1:8: JSON has no comma after"),
    ("[1,,2]", ":1:4: expected a value"),
    ("[01]", "invalid number"), ("[1.]", "invalid number"), ("-", "invalid number"),
    ("[1e999]", "too large"),
    ("[1] 2", ":1:5: expected the end of the line"),
    ("[1]\n\0", "not the byte 0x00"),
    ('{"a": 1, "b": 2, "a": 3}', "the key 'a' twice"),
    ('["a\\', "never ends"), ('"a\nb"', "a line break"),
    ('"\\u0000"', "cannot stand in a C string"),
    ('"\\ud83d"', "invalid escape"), ('"\\u12"', "invalid escape"), ('"\\x"', "invalid escape"),
    ('\n"café"'.encode("latin-1"), ":2:5: invalid UTF-8"), (b'"\xc0\xaf"', "invalid UTF-8"),
    ("[1]".encode("utf-16-le"), ":1:2: expected a value"),
    ("[" * 1000, "nested more than 200 deep")], ids=lambda value: repr(value)[:24])
def test_a_bad_file_is_refused_with_its_place(on_file, contents, message):
    complaint = on_file(contents).run(status=2).stderr.decode()
    assert "data.json:" in complaint and message in complaint


def test_files_that_cannot_be_used(matrix, on_file, tmp_path):
    assert b"commit it" in matrix.run("--json", "absent.json", status=2).stderr
    assert b"not a regular file" in matrix.run("--json", tmp_path, status=2).stderr
    with open(tmp_path / "huge.json", "wb") as huge:
        huge.truncate(65 << 20)
    assert b"larger than 64 MiB" in matrix.run("--json", huge.name, status=2).stderr
    assert b"rename one" in on_file("1").run("--json", tmp_path / "data.json", status=2).stderr


@pytest.mark.parametrize("contents, library, reason", [
    ('["\\u001b[0m"]', "libxml2", "libxml2: "), ("[" * 40 + "]" * 40, "msgpack-c", "limit of 32")])
def test_a_codec_that_cannot_carry_the_data_fails_alone(on_file, contents, library, reason):
    failed = failures(on_file(contents))
    assert reason in failed[f"{library}/data/decode"]
    assert all(name.startswith(library) for name in failed)
