// An adapter's end of runner/programs/relay, which describes the messages.
import fs from "node:fs";
import process from "node:process";
import v8 from "node:v8";

import {
  Stopwatch, batchOf, collectGarbage, describeFailure, oneLine, parseRequest, runWindow, time,
} from "./wick_timing.mjs";

/**
 * @template Result
 * @typedef {import("./wick_timing.mjs").Steps<Result>} Steps
 */

/**
 * @typedef {import("./wick_timing.mjs").Request} Request
 *
 * @typedef {object} Hooks
 * @property {boolean} [isSkipped]
 * @property {() => Steps<void>} setUp
 * @property {() => Steps<void>} tearDown
 *
 * @typedef {import("./wick_timing.mjs").Task & Hooks} Benchmark
 */

export const [PENDING, MESSAGES, RESUME] = [20, 21, 22];
// The main thread, the one for delayed tasks, and V8's pool. Node.js starts them before any other.
const OWN_THREADS = 6;
const WAKE_UP_BYTES = 8;
const LARGEST_SHARER_KIB = 1 << 20;

const { readFileSync, readSync, writeFileSync } = fs;

/** @param {string} folder */
export function readPending(folder) {
  const lines = readFileSync(`${folder}/fd/${PENDING}`, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => parseRequest(line.slice(line.indexOf(" ") + 1), parseInt(line)));
}

/**
 * As --single-threaded-gc, which cannot be set this late. Helper threads would collect one side's
 * garbage in the other's turn, and at no cost to a sample. Those that mark within a pause stay:
 * they are timed with it, and without them Node.js 20 aborts at the end of an incremental marking.
 */
function collectOnThisThread() {
  // No marking may be under way when the flags change.
  collectGarbage();
  for (const work of [
    "concurrent-marking", "concurrent-sweeping", "concurrent-array-buffer-sweeping",
    "parallel-scavenge", "parallel-compaction", "parallel-pointer-update",
  ]) {
    v8.setFlagsFromString(`--no-${work}`);
  }
}

/**
 * A file of the kernel's. It is empty if this kernel has none, or if its thread has ended.
 * @param {string} path
 */
function readKernel(path) {
  try {
    return readFileSync(`/proc/self/${path}`, "latin1");
  } catch {
    return "";
  }
}

/** The CPU time of each of the threads that Node.js has by itself, the main one's first. */
function readOwnThreads() {
  const threads = fs.readdirSync("/proc/self/task").map(Number);
  // Ids rise from the process's own, and may wrap round.
  threads.sort((a, b) => Number(a < process.pid) - Number(b < process.pid) || a - b);
  return threads.slice(0, OWN_THREADS)
    .map((id) => parseInt(readKernel(`task/${id}/schedstat`)) || 0);
}

/** @param {number[]} numbers */
const sumOf = (numbers) => numbers.reduce((sum, it) => sum + it, 0);

/** @returns {import("./wick_timing.mjs").Engine} */
function readEngine() {
  const old = v8.getHeapSpaceStatistics().filter((it) => !it.space_name.startsWith("new_"));
  return {
    compiling: sumOf(readOwnThreads().slice(1)),
    promoted: old.find((it) => it.space_name === "old_space")?.space_used_size ?? 0,
    tenured: sumOf(old.map((it) => it.space_used_size)) + v8.getHeapStatistics().external_memory,
  };
}

function readActivity() {
  // This comes first, since it brings the kernel's count for this thread up to date.
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const runtime = sumOf(readOwnThreads());
  const io = readKernel("io");
  const [bytes, writes] = [/wchar: (\d+)/, /syscw: (\d+)/].map((it) => it.exec(io)?.[1] ?? 0);
  const childFaults = readKernel("stat").split(") ").at(-1)?.split(" ")[8];
  return {
    total: 1000 * (userCPUTime + systemCPUTime),
    runtime,
    // Changes when the process writes, other than to wake its event loop, and when a child ends.
    outside: `${Number(bytes) - WAKE_UP_BYTES * Number(writes)} ${childFaults}`,
    maxRSS,
  };
}

/**
 * The reply to `inspect`. V8's compiler threads are not the benchmark's work.
 * @param {import("./wick_timing.mjs").Batch} batch
 * @returns {Steps<string[]>}
 */
function* inspect(batch) {
  const cold = yield* batch(1);
  const before = readActivity();
  yield* runWindow(batch, cold.spent, () => {});
  const after = readActivity();
  const total = after.total - before.total;
  if (total - (after.runtime - before.runtime) > total / 4) return ["parallel"];
  const keepsToItself =
    after.outside === before.outside &&
    after.maxRSS < LARGEST_SHARER_KIB &&
    !process.getActiveResourcesInfo().some((kind) => /TCP|UDP|Process/.test(kind));
  return keepsToItself ? ["turns"] : [];
}

export class Relay {
  #folder;
  #messages;
  #resume;
  #byte = new Uint8Array(1);
  /** How often each name has been given. @type {Map<string, number>} */
  #names = new Map();

  /** @param {string} folder */
  constructor(folder) {
    this.#folder = folder;
    this.#messages = fs.openSync(`${folder}/fd/${MESSAGES}`, "w");
    this.#resume = fs.openSync(`${folder}/fd/${RESUME}`, "r");
    this.isListing = readPending(folder)[0]?.verb === "list";
    if (!this.isListing) collectOnThisThread();
    // A benchmark that starts Node.js starts it as it would without wick.
    delete process.env.WICK_RELAY;
    process.env.NODE_OPTIONS &&= process.env.NODE_OPTIONS.replace(/--import=\S*wick_node.mjs/g, "");
  }

  /** @param {string} line */
  #say(line) {
    writeFileSync(this.#messages, `${oneLine(line)}\n`);
  }

  /** @param {string} word */
  #wait(word) {
    this.#say(word);
    readSync(this.#resume, this.#byte);
  }

  takeTurn() {
    this.#wait("turn");
  }

  tryMeeting() {
    this.#wait("ready");
    return this.#byte[0] === "m".charCodeAt(0);
  }

  meet() {
    this.#wait("meet");
  }

  /**
   * A name that is given again gets a number, as in an imported file.
   * @param {string} given
   */
  #distinguish(given) {
    const name = oneLine(given) || "unnamed";
    const count = (this.#names.get(name) ?? 0) + 1;
    this.#names.set(name, count);
    return count > 1 ? `${name} #${count}` : name;
  }

  /**
   * @param {Benchmark} benchmark
   * @param {Request} request
   * @returns {Steps<string[]>}
   */
  *#answer(benchmark, request) {
    if (benchmark.isSkipped) return ["skip it is marked to be skipped"];
    const watch = new Stopwatch(request.turn > 0);
    try {
      yield* benchmark.setUp();
      try {
        const batch = batchOf(benchmark, watch);
        if (request.verb === "inspect") return yield* inspect(batch);
        return yield* time(batch, { ...request, readEngine }, this);
      } finally {
        yield* benchmark.tearDown();
      }
    } catch (error) {
      return [describeFailure(error)];
    } finally {
      watch.close();
    }
  }

  /**
   * Lists these benchmarks, or answers the requests for them that are next.
   * @param {[string, Benchmark][]} named
   * @returns {Steps<void>}
   */
  *offer(named) {
    const benchmarks = new Map(named.map(([name, it]) => [this.#distinguish(name), it]));
    if (this.isListing) {
      for (const name of benchmarks.keys()) this.#say(`benchmark ${name}`);
      return;
    }
    for (const request of readPending(this.#folder)) {
      const benchmark = benchmarks.get(request.name);
      if (!benchmark || !["time", "inspect"].includes(request.verb)) return;
      for (const line of yield* this.#answer(benchmark, request)) this.#say(line);
      this.#wait("end");
    }
  }
}
