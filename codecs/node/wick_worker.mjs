// The worker protocol (docs/formats.md) for benchmarks in Node.js.
import fs from "node:fs";
import process from "node:process";

import {
  Stopwatch, batchOf, describeFailure, finish, oneLine, parseRequest, time, timeInStep,
} from "./wick_timing.mjs";

/**
 * @typedef {object} Facts
 * @property {number} [size] the bytes that one operation makes or reads
 * @property {Record<string, number>} [counts] exact metrics of its own
 * @property {number} [items]
 * @property {string} [library]
 * @property {string} [input] a fingerprint of the data
 *
 * @typedef {object} Benchmark
 * @property {() => unknown} operation what is timed; a promise that it gives is waited for
 * @property {boolean} [isBuiltIn] the engine does the work, so a shorter warm-up will do
 * @property {() => Facts} [inspect] the untimed pass; throws when the result is wrong
 */

const REQUESTS = 3;
const REPLIES = 4;
const TURN_IN = 5;
const TURN_OUT = 6;
const [WAITING, MEETING] = [3, 4];

/**
 * The other sides of a round. Each takes as many turns as it needs, so the turn's byte holds the
 * number of times that they have met, and how many in a row are waiting to meet again.
 */
class Ring {
  #byte = new Uint8Array(1);
  #isAlone;

  /** @param {boolean} takesTurns */
  constructor(takesTurns) {
    this.#isAlone = !takesTurns;
    this.#exchange(fs.readSync, TURN_IN);
  }

  /**
   * If another side has died or hangs, this one runs on alone.
   * @param {(descriptor: number, byte: Uint8Array) => number} transfer
   * @param {number} descriptor
   */
  #exchange(transfer, descriptor) {
    try {
      this.#isAlone ||= transfer(descriptor, this.#byte) !== 1;
    } catch (error) {
      if (!/EPIPE|ECONNRESET|EAGAIN/.test(String(error))) throw error;
      this.#isAlone = true;
    }
  }

  /** @param {number} byte */
  #pass(byte) {
    this.#byte[0] = byte;
    this.#exchange(fs.writeSync, TURN_OUT);
    this.#exchange(fs.readSync, TURN_IN);
  }

  takeTurn() {
    this.#pass(this.#byte[0] & ~WAITING);
  }

  tryMeeting() {
    const meeting = this.#byte[0] & ~WAITING;
    if ((this.#byte[0] & WAITING) === WAITING) this.#byte[0] = meeting + MEETING;
    else this.#pass(this.#byte[0] + 1);
    return this.#isAlone || (this.#byte[0] & ~WAITING) !== meeting;
  }

  meet() {
    while (!this.tryMeeting());
  }
}

/**
 * @param {Benchmark} benchmark
 * @param {import("./wick_timing.mjs").Request} request
 */
function timeBenchmark({ operation, isBuiltIn }, request) {
  const takesTurns = request.turn > 0;
  const timer = takesTurns && process.env.WICK_IN_STEP ? timeInStep : time;
  const batch = batchOf({ operation }, new Stopwatch(takesTurns));
  return timer(batch, { ...request, isBuiltIn }, new Ring(takesTurns));
}

/** A collector's threads, a server or a child would run during the other side's turn. */
function keepsToItself() {
  return (
    process.execArgv.includes("--single-threaded-gc") &&
    // Any worker has requests that close its modules' files, and pipes for its output.
    process.getActiveResourcesInfo().every((kind) => kind === "CloseReq" || kind === "PipeWrap")
  );
}

/** @param {Benchmark} benchmark */
function inspect(benchmark) {
  const facts = benchmark.inspect ? benchmark.inspect() : {};
  return Object.entries({
    "metric size bytes": facts.size,
    items: facts.items,
    library: facts.library,
    input: facts.input,
  })
    .filter(([, value]) => value !== undefined)
    .map(([words, value]) => `${words} ${value}`)
    .concat(Object.entries(facts.counts ?? {}).map(([name, n]) => `metric ${name} count ${n}`))
    .concat(keepsToItself() ? ["turns"] : []);
}

/**
 * @param {Map<string, () => Benchmark>} benchmarks
 * @param {string} line
 * @returns {import("./wick_timing.mjs").Steps<string[]>}
 */
function* answer(benchmarks, line) {
  const request = parseRequest(line, Number(process.env.WICK_TURN ?? 0));
  const setUp = () => {
    const make = benchmarks.get(request.name);
    if (!make) throw new Error(`there is no benchmark '${request.name}'`);
    return make();
  };
  try {
    if (request.verb === "list") return [...benchmarks.keys()].map((name) => `benchmark ${name}`);
    if (request.verb === "time") return yield* timeBenchmark(setUp(), request);
    return request.verb === "inspect" ? inspect(setUp()) : [];
  } catch (error) {
    return [describeFailure(error)];
  }
}

/** @param {string[]} lines */
function reply(lines) {
  fs.writeFileSync(REPLIES, lines.map((line) => `${oneLine(line)}\n`).join(""));
}

/** @param {Map<string, () => Benchmark>} benchmarks */
function* answerAll(benchmarks) {
  reply(["wick 1"]);
  for (const request of fs.readFileSync(REQUESTS, "utf8").split("\n")) {
    if (request) reply([...(yield* answer(benchmarks, request)), "end"]);
  }
}

/**
 * Answers wick's requests.
 * @param {Map<string, () => Benchmark>} benchmarks each name's set-up, which is not timed
 */
export function serve(benchmarks) {
  if (!process.env.WICK_PROTOCOL) {
    process.stderr.write("this is a wick worker: name it as a `worker:` in wick.yml\n");
    process.exitCode = 2;
    return;
  }
  delete process.env.WICK_PROTOCOL;
  finish(answerAll(benchmarks));
}
