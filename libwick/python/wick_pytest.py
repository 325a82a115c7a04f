"""A pytest plugin that answers wick's requests with the tests that use pytest-benchmark.

pytest runs each such test as usual, with its fixtures and assertions. Only the loop inside the
`benchmark` fixture is wick's. PYTEST_DONT_REWRITE
"""

# pytest 7 has no annotations for its hookimpl.
# mypy: allow-untyped-decorators

from __future__ import annotations

import gc
import os
from pathlib import Path
from time import perf_counter, perf_counter_ns
from typing import Any, Callable, Generator

import pytest

import wick_timing
from wick_relay import Relay, Request, one_line
from wick_timing import Timed

LISTING = Request("list")


class Runner:
    """pytest-benchmark's own, which heeds `timer` and `disable_gc`, less a neighbour's share."""

    def __init__(self, fixture: Any, request: Request) -> None:
        self._stopwatch = wick_timing.Stopwatch(request.turn > 0)
        self._has_wall_clock = fixture._timer is perf_counter
        self.result: Any = None

    def time(self, runner: Callable[[Any], Any], loops: range | None) -> Timed:
        """With no `loops` it makes one call, and keeps the result."""
        self._stopwatch.start()
        if loops:
            seconds: float = runner(loops)
        else:
            seconds, self.result = runner(None)
        spent = self._stopwatch.stop()
        return Timed(min(seconds * 1e9, spent) if self._has_wall_clock else seconds * 1e9, spent)


class Adapter:
    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._is_listing = relay.requests[:1] == [LISTING]
        self._files = {Path(request.name.partition("::")[0]).name for request in relay.requests}
        self._requests: dict[str, Request] = {}
        # Of the test that is running.
        self._request = LISTING
        self._answer: list[str] | None = None
        self._reports: list[pytest.TestReport] = []

    def _call(self, fixture: Any, function: Callable[..., Any], /, *args: Any,
              **kwargs: Any) -> Any:
        """In place of `benchmark(function, ...)`."""
        runner, own = Runner(fixture, self._request), fixture._make_runner(function, args, kwargs)
        # Tests may look at the statistics, and the listing writes them to the line's JSON.
        stats = fixture._make_stats(1)

        def record(timed: Timed, calls: int) -> Timed:
            stats.update(max(timed.ns, 1) / 1e9 / calls)
            return timed

        def batch(calls: int) -> Timed:
            return record(runner.time(own, range(calls)), calls)

        def call_once() -> Timed:
            return record(runner.time(own, None), 1)

        if self._request.verb == "time":
            self._answer = wick_timing.time_batches(self._relay, self._request, call_once, batch)
            return runner.result
        call_once()
        self._answer = []
        if self._request.verb == "inspect":
            self._answer = wick_timing.watch(
                lambda: wick_timing.warm_up(batch, wick_timing.WATCHING_NS, lambda: None))
            call_once()
        return runner.result

    def _call_pedantic(self, fixture: Any, run: Callable[[], Any]) -> Any:
        """Around `benchmark.pedantic(...)`, which makes exactly the calls that it is told to."""
        request, results = self._request, []
        if request.verb != "time":
            self._answer = wick_timing.watch(lambda: results.append(run()))
            return results[0]
        runner, make_runner = Runner(fixture, request), fixture._make_runner
        times: list[float] = []
        turn_start = 0

        def time_round(own: Callable[[Any], Any], loops: range | None) -> Any:
            nonlocal turn_start
            ns = runner.time(own, loops).ns
            times.append(ns / len(loops or [0]))
            if request.turn and perf_counter_ns() - turn_start > wick_timing.BATCH_NS:
                self._relay.take_turn()
                turn_start = perf_counter_ns()
            return ns / 1e9 if loops else (ns / 1e9, runner.result)

        def make_timed_runner(*target: Any) -> Callable[[Any], Any]:
            own = make_runner(*target)
            return lambda loops: time_round(own, loops)

        fixture._make_runner = make_timed_runner
        gc.collect()
        self._relay.meet()
        turn_start = perf_counter_ns()
        result = run()
        self._relay.meet()
        rounds = times[-len(fixture.stats.stats.data):]
        self._answer = wick_timing.describe_samples(times[0], 1, rounds, request.samples)
        return result

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        settings = getattr(session.config, "_benchmarksession", None)
        if settings is None or settings.disabled or settings.skip:
            session.config.pluginmanager.unregister(self)
            return
        # The verdict is wick's, and only the listing gives results worth writing.
        settings.save = settings.autosave = settings.compare_fail = settings.histogram = None
        settings.options["cprofile"] = False
        if not self._is_listing:
            settings.json = None

        from pytest_benchmark import plugin  # type: ignore
        from pytest_benchmark.fixture import BenchmarkFixture  # type: ignore
        plugin.get_cpu_info = dict  # it takes a second
        pedantic = BenchmarkFixture._raw_pedantic
        BenchmarkFixture._raw = lambda fixture, function, /, *args, **kwargs: (
            self._call(fixture, function, *args, **kwargs))
        BenchmarkFixture._raw_pedantic = lambda fixture, *args, **kwargs: (
            self._call_pedantic(fixture, lambda: pedantic(fixture, *args, **kwargs)))

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Importing a project's other tests can take longer than all its benchmarks."""
        is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
        is_wanted = self._is_listing or collection_path.name in self._files
        return True if is_module and not is_wanted else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if self._is_listing:
            return
        items = {one_line(item.nodeid): item for item in session.items}
        session.items = []
        for request in self._relay.requests:
            if request.verb not in ("time", "inspect") or request.name not in items:
                break
            session.items.append(items.pop(request.name))
            self._requests[request.name] = request

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        name = one_line(item.nodeid)
        self._request, self._answer, self._reports = self._requests.get(name, LISTING), None, []
        outcome = yield
        if outcome.excinfo:
            return
        failure = next((f"fail {reason_of(it)}" for it in self._reports if it.failed), None)
        skip = next((f"skip {reason_of(it)}" for it in self._reports if it.skipped), None)
        if not self._is_listing:
            unused = "fail the test did not call its benchmark fixture"
            self._relay.reply([failure] if failure else
                              [skip or unused] if self._answer is None else self._answer)
        elif self._answer is not None or (
                (failure or skip) and "benchmark" in getattr(item, "fixturenames", ())):
            self._relay.say(f"{'failed' if failure else 'benchmark'} {name}")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """The rest of the line may hold the benchmarks that are wanted."""
        if not self._is_listing and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    def pytest_unconfigure(self) -> None:
        """The interpreter would end with several collections of all that pytest has loaded."""
        if wick_timing.IS_CPYTHON and not self._is_listing:
            gc.freeze()


def reason_of(report: pytest.TestReport) -> str:
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2]).replace("Skipped: ", "", 1)
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return f"{Path(crash.path).name}:{crash.lineno}: {crash.message[:1000]}"
    return report.longreprtext[-1000:]


def pytest_configure(config: pytest.Config) -> None:
    # A pytest that the tests start is not to answer too.
    folder = os.environ.pop("WICK_RELAY", None)
    if folder:
        plugins = os.environ.get("PYTEST_PLUGINS", "").split(",")
        os.environ["PYTEST_PLUGINS"] = ",".join(name for name in plugins if name != __name__)
        config.pluginmanager.register(Adapter(Relay(folder)), "wick-adapter")
