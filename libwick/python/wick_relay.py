"""An adapter's end of runner/programs/relay, which describes the messages."""

from __future__ import annotations

import os
from typing import Iterable, NamedTuple

PENDING, MESSAGES, RESUME = 20, 21, 22


class Request(NamedTuple):
    verb: str
    name: str = ""
    batch: int = 0
    warmup: int = 0
    samples: int = 0
    turn: int = 0


def parse_request(line: str) -> Request:
    turn, verb, *rest = line.split(" ")
    if verb != "time":
        return Request(verb, " ".join(rest))
    batch, warmup, samples = map(int, rest[:3])
    return Request(verb, " ".join(rest[3:]), batch, warmup, samples, int(turn))


def one_line(text: str) -> str:
    return text.replace("\r", " ").replace("\n", " ")


class Relay:
    def __init__(self, folder: str) -> None:
        with open(f"{folder}/fd/{PENDING}", encoding="utf-8", newline="\n") as pending:
            self.requests = [parse_request(line[:-1]) for line in pending]
        self._messages = os.open(f"{folder}/fd/{MESSAGES}", os.O_WRONLY)
        self._resume = os.open(f"{folder}/fd/{RESUME}", os.O_RDONLY)

    def say(self, line: str) -> None:
        data = f"{one_line(line)}\n".encode(errors="replace")
        while data:
            data = data[os.write(self._messages, data):]

    def _wait(self, word: str) -> bytes:
        self.say(word)
        return os.read(self._resume, 1)

    def take_turn(self) -> None:
        self._wait("turn")

    def try_meeting(self) -> bool:
        """A turn in which this side is ready to meet. True once all are."""
        return self._wait("ready") != b"r"

    def meet(self) -> None:
        self._wait("meet")

    def reply(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.say(line)
        self._wait("end")
