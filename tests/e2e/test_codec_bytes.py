"""Independent readers agree on what every encoder writes."""

import datetime
import json
import re
import struct
import subprocess
import uuid
from xml.etree import ElementTree

import msgpack
import pytest

from support import ROOT

pytest_plugins = ["codec_matrix"]
pytestmark = pytest.mark.slow

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
MILLISECOND = datetime.timedelta(milliseconds=1)

# Written apart from the field tables. A type that ends with "?" is nullable.
BEER = {"brand": "string", "brewery": "string", "alcohol": "double", "sorts": ["string"]}
DOCUMENT = {"id": "int32", "title": "string", "content": "string",
            "created": "datetime", "expires": "datetime"}
GAME = {
    **dict.fromkeys("ranked rated finished overtime streamed disputed archived".split(), "bool"),
    **dict.fromkeys(["id", "seed", "duration_us"], "int64"),
    **dict.fromkeys(["round", "home_score", "away_score"], "int32"),
    **dict.fromkeys(["spectators", "table", "handicap"], "int32?"),
    "started": "datetime?", "cancelled": "datetime?", "session": "guid", "host_address": "bytes",
    "arena": "string", "home": {"name": "string"}, "away": {"name": "string"},
}
SCHEMAS = {
    "documents": {"id": "int32", "name": "string", "born": "datetime", "documents": [DOCUMENT]},
    "beers": [BEER], "beer-varied": BEER, "game-varied": GAME,
    "simple-varied": {"id": "int32", "name": "string"},
}
MESSAGES = {"documents": "Person", "beers": "Beers", "beer-varied": "Beer", "game-varied": "Game",
            "simple-varied": "Simple"}


def read_raw(data, schema):
    """The reference: datetimes are milliseconds, and GUIDs bytes."""
    at = 0

    def unpack(layout):
        nonlocal at
        at += struct.calcsize(layout)
        return struct.unpack_from(layout, data, at - struct.calcsize(layout))[0]

    def read(kind):
        if isinstance(kind, dict):
            return {name: read(inner) for name, inner in kind.items()}
        if isinstance(kind, list):
            return [read(kind[0]) for _ in range(unpack("=I"))]
        if kind.endswith("?") and unpack("?"):
            return None
        if kind == "string":
            return unpack(f"{unpack('=I')}s").decode()
        return unpack({"bool": "?", "int32": "=i", "int64": "=q", "datetime": "=q", "double": "=d",
                       "guid": "16s", "bytes": "6s"}[kind.rstrip("?")])

    value = read(schema)
    assert at == len(data)
    return value


def normalise(value, kind):
    """From any reader's types to the reference's."""
    if isinstance(kind, dict):
        assert list(value) == list(kind)
        return {name: normalise(value[name], inner) for name, inner in kind.items()}
    if isinstance(kind, list):
        return [normalise(item, kind[0]) for item in value]
    if isinstance(value, str):
        value = {"int64": int, "datetime": datetime.datetime.fromisoformat, "guid": uuid.UUID,
                 "bytes": bytes.fromhex, "string": str}[kind.rstrip("?")](value)
    if isinstance(value, datetime.datetime):
        return round((value - EPOCH) / MILLISECOND)
    return value.bytes if isinstance(value, uuid.UUID) else value


def from_xml(element, kind):
    if isinstance(kind, dict):
        return {child.tag: from_xml(child, kind[child.tag]) for child in element}
    if isinstance(kind, list):
        return [from_xml(child, kind[0]) for child in element]
    if element.get("nil") == "true":
        return None
    return json.loads(element.text) if kind.startswith(("bool", "int", "double")) else element.text


READERS = {
    "cjson": lambda data, _: json.loads(data),
    "jansson": lambda data, _: json.loads(data),
    "rapidjson": lambda data, _: json.loads(data),
    "json-c": lambda data, _: json.loads(data),
    "pugixml": lambda data, schema: from_xml(ElementTree.fromstring(data), schema),
    "simdjson/": lambda data, _: json.loads(data),
    "msgpack-c": lambda data, _: msgpack.unpackb(data, timestamp=3),
    "libxml2": lambda data, schema: from_xml(ElementTree.fromstring(data), schema),
    "libcbor": lambda data, _: pytest.importorskip("cbor2").loads(data),
}


@pytest.fixture(scope="module")
def reference(matrix):
    return {fixture: [read_raw(data, schema) for data in matrix.dump(f"raw/{fixture}/encode")]
            for fixture, schema in SCHEMAS.items()}


def encoders(matrix, library):
    """(name, fixture) for each way in which the library encodes. For simdjson, its input."""
    operation = "/decode" if library == "simdjson/" else "/encode"
    found = [(name, name.split("/")[1]) for name in matrix.names()
             if name.startswith(library) and operation in name and name.split("/")[1] in SCHEMAS]
    if not found:
        pytest.skip(f"{library} is not installed")
    return found


def test_the_fixtures_are_as_described(reference):
    documents = reference["documents"][0]["documents"]
    assert len(documents) == 1000 and len(reference["beers"][0]) == 1610
    text = "".join(document["content"] for document in documents)
    assert {len(character.encode()) for character in text} == {1, 2, 3, 4}
    assert set('"<&\\\n') <= set(text)
    games = reference["game-varied"]
    assert len({game["session"] for game in games}) == len(games) == 512
    assert all((game["started"] is None) != (game["cancelled"] is None) for game in games)
    assert abs(games[0]["id"]) > 2**53


@pytest.mark.parametrize("library", READERS)
def test_python_reads_the_same_values(matrix, reference, library):
    for name, fixture in encoders(matrix, library):
        schema = SCHEMAS[fixture]
        values = [normalise(READERS[library](data, schema), schema) for data in matrix.dump(name)]
        assert values == reference[fixture], name


def from_protoc(lines, schema):
    """Reads protoc's text format, up to the end of one message."""
    record = {name: [] if isinstance(kind, list) else None for name, kind in schema.items()}
    while (line := next(lines, "}").strip()) != "}":
        name, text = re.fullmatch(r"(\w+):? (.*)", line).groups()
        kind = schema[name][0] if isinstance(schema[name], list) else schema[name]
        if text == "{":
            value = from_protoc(lines, kind)
        elif text.startswith('"'):
            value = text[1:-1].encode().decode("unicode_escape").encode("latin-1")
            value = value.decode() if kind == "string" else value
        else:
            value = json.loads(text)
        record[name] = record[name] + [value] if isinstance(schema[name], list) else value
    return record


def test_protoc_reads_the_same_values(matrix, reference):
    for name, fixture in encoders(matrix, "protobuf-c/"):
        schema = {"beers": [BEER]} if fixture == "beers" else SCHEMAS[fixture]
        for data, expected in zip(matrix.dump(name)[:6], reference[fixture]):
            text = subprocess.run(
                ["protoc", f"--decode=pb.{MESSAGES[fixture]}", "fixtures.proto"], input=data,
                cwd=ROOT / "fixtures", capture_output=True, check=True).stdout.decode()
            value = from_protoc(iter(text.splitlines()), schema)
            assert (value["beers"] if fixture == "beers" else value) == expected, name


@pytest.mark.parametrize("library", ["protobuf-c-prealloc", "protobuf-cpp", "nanopb"])
def test_the_other_protocol_buffers_write_the_bytes_that_protoc_read(matrix, library):
    for name, fixture in encoders(matrix, library):
        assert matrix.dump(name) == matrix.dump(f"protobuf-c/{fixture}/encode"), name


def read_capnp(schema, message, encodings, codec):
    """Through the capnp program's JSON, in which 64-bit integers are strings."""
    form = "packed" if "packed" in codec else "binary"
    text = subprocess.run(["capnp", "convert", f"{form}:json", "--short", schema, message],
                          input=b"".join(encodings), capture_output=True, check=True).stdout
    return [json.loads(line) for line in text.splitlines()]


def test_capnp_reads_the_same_values(matrix, reference):
    def plain(value, kind):
        if isinstance(kind, dict):
            keys = {name: re.sub("_(.)", lambda match: match[1].upper(), name) for name in kind}
            return {name: None if value.get(f"{key}IsNull") else plain(value[key], kind[name])
                    for name, key in keys.items()}
        if isinstance(kind, list):
            return [plain(item, kind[0]) for item in value]
        return {"int64": int, "datetime": int, "guid": bytes, "bytes": bytes}.get(
            kind.rstrip("?"), lambda same: same)(value)

    for name, fixture in encoders(matrix, "capnproto"):
        values = read_capnp(ROOT / "fixtures/fixtures.capnp", MESSAGES[fixture],
                            matrix.dump(name)[:6], name)
        assert [plain(value["beers"] if fixture == "beers" else value, SCHEMAS[fixture])
                for value in values] == reference[fixture][:6], name


def test_each_compiler_reads_an_inferred_schemas_bytes(matrix, tmp_path):
    """With the schema that the rules of inference give, written out here."""
    encoders(matrix, "flatbuffers"), encoders(matrix, "capnproto")
    (tmp_path / "data.json").write_text(json.dumps([
        {"ok": True, "n": -7, "x": 1, "id": 2**64 - 1, "tags": ["a", "é"], "grid": [[1, 2]]},
        {"ok": False, "n": None, "x": 2.5, "id": 3, "tags": [], "grid": [], "note": "hi"}]))
    worker = matrix.given("--json", tmp_path / "data.json")
    grid = [{"value": [1, 2]}]

    (tmp_path / "s.proto").write_text("""syntax = "proto2";
        message Row { repeated int32 value = 1 [packed = true]; }
        message Item { required double x = 1; required uint64 id = 2; repeated string tags = 3;
            repeated Row grid = 4; optional string note = 5; optional sint32 n = 6;
            required bool ok = 7; }
        message Top { repeated Item value = 1; }""")
    text = f"""value {{ x: 1 id: {2**64 - 1} tags: ["a", "é"] grid {{ value: [1, 2] }} n: -7
        ok: true }} value {{ x: 2.5 id: 3 note: "hi" ok: false }}"""
    assert worker.dump("protobuf-c/data/encode") == [subprocess.check_output(
        ["protoc", "--encode=Top", "s.proto"], input=text.encode(), cwd=tmp_path)]

    (tmp_path / "s.fbs").write_text("""table Row { value: [int]; }
        table Item { x: double; id: ulong; tags: [string]; grid: [Row]; note: string;
            n: int = null; ok: bool; }
        table Top { value: [Item]; } root_type Top;""")
    (tmp_path / "out.bin").write_bytes(worker.dump("flatbuffers/data/encode")[0])
    subprocess.run("flatc --json --strict-json --raw-binary s.fbs -- out.bin".split(),
                   cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "out.json").read_text())["value"] == [
        {"x": 1, "id": 2**64 - 1, "tags": ["a", "é"], "grid": grid, "n": -7, "ok": True},
        {"x": 2.5, "id": 3, "tags": [], "grid": [], "note": "hi"}]

    (tmp_path / "s.capnp").write_text("""@0x9eb32e19f86ee174;
        struct Row { value @0 :List(Int32); }
        struct Item { x @0 :Float64; id @1 :UInt64; tags @2 :List(Text); grid @3 :List(Row);
            note @4 :Text; n @5 :Int32; ok @6 :Bool; nIsNull @7 :Bool; }
        struct Top { value @0 :List(Item); }""")
    assert read_capnp(tmp_path / "s.capnp", "Top", worker.dump("capnproto/data/encode"), "") == [
        {"value": [{"x": 1, "id": str(2**64 - 1), "tags": ["a", "é"], "grid": grid, "n": -7,
                    "ok": True, "nIsNull": False},
                   {"x": 2.5, "id": "3", "tags": [], "grid": [], "note": "hi", "n": 0,
                    "ok": False, "nIsNull": True}]}]


def test_flatc_reads_the_same_values(matrix, reference, tmp_path):
    def plain(value):
        if isinstance(value, dict):
            return {name: plain(item) for name, item in value.items() if item is not None}
        return [plain(item) for item in value] if isinstance(value, (list, bytes)) else value

    for name, fixture in encoders(matrix, "flatbuffers"):
        encodings = matrix.dump(name)[:6]
        for index, data in enumerate(encodings):
            (tmp_path / f"{index}.bin").write_bytes(data)
        subprocess.run(
            ["flatc", "--json", "--strict-json", "--defaults-json", "--raw-binary", "--root-type",
             f"fb.{MESSAGES[fixture]}", ROOT / "fixtures/fixtures.fbs", "--",
             *(f"{index}.bin" for index in range(len(encodings)))], cwd=tmp_path, check=True)
        for index in range(len(encodings)):
            value = json.loads((tmp_path / f"{index}.json").read_text())
            value = value["beers"] if fixture == "beers" else value
            assert plain(value) == plain(reference[fixture][index]), name
