"""Samples the stacks of a Python process into a file beside this one (runner/sampling/recording.h).

It uses the interpreter's timer and frames. cProfile would charge for every call, and
pytest-benchmark switches it off while it measures.
"""

import atexit
import os
import signal
import sys
import time

FOLDER = os.path.dirname(__file__)
# The period doubles after each so many samples, so that a long run makes a small file.
FIRST_PERIOD = 0.0005
SAMPLES_OF_A_PERIOD = 3000
DEEPEST_STACK = 128
BLANKS = str.maketrans("\t\n", "  ")
# A thread with one of these on top has nothing to do.
IDLE_IN = ("/threading.py", "/selectors.py", "/concurrent/futures/thread.py")

# Importing these for real would slow the start of every process.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Callable, Sequence


class Sampler:
    def __init__(self) -> None:
        self.prefixes: "dict[CodeType, str]" = {}
        self.count = 0
        signal.signal(signal.SIGALRM, self.sample)
        self.arm()

    def arm(self) -> None:
        """One signal at a time, so that taking a sample is not sampled."""
        self.since = time.perf_counter()
        period = FIRST_PERIOD * 2 ** (self.count // SAMPLES_OF_A_PERIOD)
        # Uneven, so as not to fall in step with the program.
        signal.setitimer(signal.ITIMER_REAL, period * (0.5 + self.count * 0.618 % 1))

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
        elapsed = time.perf_counter() - self.since
        here = sys._getframe()
        frames = [main if top is here else top for top in sys._current_frames().values()]
        busy = [top for top in frames if top and not top.f_code.co_filename.endswith(IDLE_IN)]
        charged: "Sequence[FrameType | None]" = busy if busy else (main,)
        text = "".join(f"1 {elapsed * 1e9 / len(charged):.0f}\n{self.describe(top)}"
                       for top in charged)
        # Opened each time, as the program may close descriptors, fork, or leave by os._exit.
        file = os.open(f"{FOLDER}/{os.getpid()}.samples", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.write(file, text.encode(errors="replace"))
        os.close(file)
        self.count += 1
        self.arm()


def disarm() -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)


def disarming(function: "Callable[..., object]") -> "Callable[..., object]":
    def call(*arguments: object, **options: object) -> object:
        disarm()
        return function(*arguments, **options)
    return call


def load_next_sitecustomize() -> None:
    """This file hides the one that the system, or the project, may have."""
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


load_next_sitecustomize()
os.register_at_fork(after_in_child=Sampler().arm)
atexit.register(disarm)
# The timer outlasts an exec, and its signal would end the new program.
for exec_name in "execv", "execve":
    setattr(os, exec_name, disarming(getattr(os, exec_name)))
