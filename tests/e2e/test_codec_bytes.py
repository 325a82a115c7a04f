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
    "msgpack-c": lambda data, _: msgpack.unpackb(data, timestamp=3),
    "libxml2": lambda data, schema: from_xml(ElementTree.fromstring(data), schema),
    "libcbor": lambda data, _: pytest.importorskip("cbor2").loads(data),
}


@pytest.fixture(scope="module")
def reference(matrix):
    return {fixture: [read_raw(data, schema) for data in matrix.dump(f"raw/{fixture}/encode")]
            for fixture, schema in SCHEMAS.items()}


def encoders(matrix, library):
    """(name, fixture) for each way in which the library encodes."""
    found = [(name, name.split("/")[1]) for name in matrix.names()
             if name.startswith(library) and "/encode" in name and name.split("/")[1] in SCHEMAS]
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
    for name, fixture in encoders(matrix, "protobuf-c"):
        schema = {"beers": [BEER]} if fixture == "beers" else SCHEMAS[fixture]
        for data, expected in zip(matrix.dump(name)[:6], reference[fixture]):
            text = subprocess.run(
                ["protoc", f"--decode=pb.{MESSAGES[fixture]}", "fixtures.proto"], input=data,
                cwd=ROOT / "fixtures", capture_output=True, check=True).stdout.decode()
            value = from_protoc(iter(text.splitlines()), schema)
            assert (value["beers"] if fixture == "beers" else value) == expected, name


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
