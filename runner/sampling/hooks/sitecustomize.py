"""Samples the stacks of a Python process into a file beside this one (runner/sampling/recording.h).

The sampler sends SIGURG to each process that has such a file. That does nothing once the handler is
gone, at exit or after an exec, and leaves the program's timers alone. cProfile would charge for
every call, and pytest-benchmark switches it off while it measures.
"""

import os
import signal
import sys
import time

FOLDER = os.path.dirname(__file__)
DEEPEST_STACK = 128
BLANKS = str.maketrans("\t\n", "  ")
# A thread with one of these on top has nothing to do.
IDLE_IN = ("/threading.py", "/selectors.py", "/concurrent/futures/thread.py")
# A tool that wick drives through an adapter spends far longer on starting than in the timed calls.
IS_ADAPTED = "WICK_RELAY" in os.environ

# Importing these for real would slow the start of every process.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Sequence


def is_timed(frame: "FrameType | None") -> bool:
    while frame and not (frame.f_code.co_name == "time"
                         and frame.f_code.co_filename.endswith("/wick_pytest.py")):
        frame = frame.f_back
    return frame is not None


class Sampler:
    def __init__(self) -> None:
        self.prefixes: "dict[CodeType, str]" = {}
        self.since: "float | None" = None  # None while a sample is being taken
        signal.signal(signal.SIGURG, self.sample)
        self.write("")

    def write(self, text: str) -> None:
        # Opened each time, as the program may close descriptors, fork, or leave by os._exit.
        file = os.open(f"{FOLDER}/{os.getpid()}.samples", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.write(file, text.encode(errors="replace"))
        os.close(file)
        self.since = time.perf_counter()

    def describe(self, frame: "FrameType | None") -> str:
        lines: "list[str]" = []
        while frame and len(lines) < DEEPEST_STACK:
            code = frame.f_code
            if code not in self.prefixes:
                name = getattr(code, "co_qualname", code.co_name).translate(BLANKS)
                self.prefixes[code] = f"\t{name}\t\t{code.co_filename.translate(BLANKS)}\t"
            lines.append(f"{self.prefixes[code]}{frame.f_lineno or code.co_firstlineno}\n")
            frame = frame.f_back
        return "".join(lines)

    def sample(self, _signal: int, main: "FrameType | None") -> None:
        since, self.since = self.since, None
        if since is None:
            return
        elapsed = time.perf_counter() - since
        if IS_ADAPTED and not is_timed(main):
            self.since = time.perf_counter()
            return
        here = sys._getframe()
        frames = [main if top is here else top for top in sys._current_frames().values()]
        busy = [top for top in frames if top and not top.f_code.co_filename.endswith(IDLE_IN)]
        charged: "Sequence[FrameType | None]" = busy if busy else (main,)
        self.write("".join(f"1 {elapsed * 1e9 / len(charged):.0f}\n{self.describe(top)}"
                           for top in charged))


def load_next_sitecustomize() -> None:
    """This file hides the one that the system, or the project, may have."""
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


load_next_sitecustomize()
sampler = Sampler()
os.register_at_fork(after_in_child=lambda: sampler.write(""))
