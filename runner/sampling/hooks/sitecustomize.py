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
# Nor has one that got less CPU time than a signal takes, while another got more.
LEAST_RUNNING_SECONDS = 1e-4

# Importing these for real would slow the start of every process.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType


def is_timed(frame: "FrameType | None") -> bool:
    while frame and not (frame.f_code.co_name == "time"
                         and frame.f_code.co_filename.endswith("/wick_pytest.py")):
        frame = frame.f_back
    return frame is not None


def read_cpu_clocks() -> "dict[int, float]":
    """By the threads' identifiers. Unlike pthread_getcpuclockid, this is safe if one has ended."""
    clocks = {}
    threading = sys.modules.get("threading")
    for ident, thread in list(getattr(threading, "_active", {}).items()):
        try:
            clocks[ident] = time.clock_gettime(~thread.native_id << 3 | 6)
        except (AttributeError, OSError, TypeError):
            continue
    return clocks


class Sampler:
    def __init__(self) -> None:
        self.prefixes: "dict[CodeType, str]" = {}
        self.clocks: "dict[int, float]" = {}
        signal.signal(signal.SIGURG, self.sample)
        # A tool that wick drives through an adapter spends far longer on starting than in the
        # timed calls. Its forks cannot tell when those are made.
        self.begin(only_timed="WICK_RELAY" in os.environ)
        os.register_at_fork(after_in_child=lambda: self.begin(only_timed=False))

    def begin(self, only_timed: bool) -> None:
        self.only_timed = only_timed
        self.since = time.perf_counter()
        self.is_sampling = False
        self.write("timed\n" if only_timed else "")

    def write(self, text: str) -> None:
        # Opened each time, as the program may close descriptors, fork, or leave by os._exit.
        file = os.open(f"{FOLDER}/{os.getpid()}.samples", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.write(file, text.encode(errors="replace"))
        os.close(file)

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

    def find_busy(self, tops: "dict[int, FrameType]") -> "list[FrameType]":
        busy = {ident: top for ident, top in tops.items()
                if not top.f_code.co_filename.endswith(IDLE_IN)}
        clocks = read_cpu_clocks()
        running = [top for ident, top in busy.items()
                   if clocks.get(ident, 0) - self.clocks.get(ident, 0) > LEAST_RUNNING_SECONDS]
        return running or list(busy.values())

    def sample(self, _signal: int, main: "FrameType | None") -> None:
        if self.is_sampling:
            return
        self.is_sampling = True
        try:
            elapsed = time.perf_counter() - self.since
            if main and (is_timed(main) or not self.only_timed):
                here, tops = sys._getframe(), sys._current_frames().items()
                charged = self.find_busy({ident: main if top is here else top
                                          for ident, top in tops}) or [main]
                self.write("".join(f"1 {elapsed * 1e9 / len(charged):.0f}\n{self.describe(top)}"
                                   for top in charged))
                self.clocks = read_cpu_clocks()
            self.since = time.perf_counter()
        finally:
            # The program's own handlers may raise in here, and so may its depth of recursion.
            self.is_sampling = False


def load_next_sitecustomize() -> None:
    """This file hides the one that the system, or the project, may have."""
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


load_next_sitecustomize()
Sampler()
