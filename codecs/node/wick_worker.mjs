// The worker protocol (docs/formats.md) for benchmarks in Node.js.
import fs from "node:fs";
import process from "node:process";

/**
 * @typedef {object} Facts
 * @property {number} [size] the bytes that one operation makes or reads
 * @property {number} [items]
 * @property {string} [library]
 * @property {string} [input] a fingerprint of the data
 *
 * @typedef {object} Benchmark
 * @property {() => unknown} operation what is timed
 * @property {() => Facts} [inspect] the untimed pass; throws when the result is wrong
 */

const REQUESTS = 3;
const REPLIES = 4;
const TURN_IN = 5;
const TURN_OUT = 6;
const SHORTEST_BATCH_NS = 100e3;
// Long enough for V8 to have optimised the operation.
const SHORTEST_WARMUP_NS = 20e6;

/** Holds the last result, so that the compiler cannot drop the operation. @type {unknown[]} */
const kept = [];

/**
 * Elapsed time, with any collection in it. A batch that never chose to wait was running whenever it
 * could, so its CPU time is what it would have taken without a neighbour.
 * @param {() => unknown} operation
 * @param {number} calls
 */
function timeBatch(operation, calls) {
  const before = process.resourceUsage();
  const start = process.hrtime.bigint();
  for (let i = 0; i < calls; i++) kept[0] = operation();
  const elapsed = Number(process.hrtime.bigint() - start);
  const after = process.resourceUsage();
  const cpu = after.userCPUTime + after.systemCPUTime - before.userCPUTime - before.systemCPUTime;
  const onlyRan = after.voluntaryContextSwitches === before.voluntaryContextSwitches;
  return onlyRan && cpu > 0 ? Math.min(elapsed, cpu * 1000) : elapsed;
}

const token = new Uint8Array(1);
let isAlone = false;

/**
 * If another side has died or hangs, this one runs on alone.
 * @param {() => unknown} exchange
 */
function unlessAlone(exchange) {
  try {
    if (!isAlone) exchange();
  } catch (error) {
    if (!/EPIPE|ECONNRESET|EAGAIN/.test(String(error))) throw error;
    isAlone = true;
  }
}

const awaitTurn = () => unlessAlone(() => fs.readSync(TURN_IN, token));
const passTurn = () => unlessAlone(() => fs.writeSync(TURN_OUT, token));

/**
 * @param {Benchmark} benchmark
 * @param {number[]} request the batch, which may be 0, the warm-up batches and the samples
 */
function time({ operation }, [batch, warmup, samples]) {
  const turn = Number(process.env.WICK_TURN ?? 0);
  /** @param {number} batches those done in this phase */
  const endTurnAfter = (batches) => {
    if (!turn || batches % turn) return;
    passTurn();
    awaitTurn();
  };
  if (turn) awaitTurn();
  endTurnAfter(0);
  const cold = timeBatch(operation, 1);
  for (let spent = 0; spent < SHORTEST_WARMUP_NS; ) spent += timeBatch(operation, 4);

  let calls = batch || 1;
  const shortestOfTwo = () => Math.min(timeBatch(operation, calls), timeBatch(operation, calls));
  while (!batch && shortestOfTwo() < SHORTEST_BATCH_NS) calls *= 2;

  const taken = [];
  for (let i = 0; i < warmup + samples; i++) {
    endTurnAfter(i < warmup ? i : i - warmup);
    taken.push(timeBatch(operation, calls));
  }
  endTurnAfter(0);
  if (turn) passTurn();
  return [`cold ${cold}`, `batch ${calls}`, ...taken.slice(warmup).map((ns) => `sample ${ns}`)];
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
    .concat(keepsToItself() ? ["turns"] : []);
}

/**
 * @param {Map<string, () => Benchmark>} benchmarks
 * @param {string} request
 */
function answer(benchmarks, request) {
  const [verb, ...words] = request.split(" ");
  /** @param {number} first */
  const setUp = (first) => {
    const name = words.slice(first).join(" ");
    const make = benchmarks.get(name);
    if (!make) throw new Error(`there is no benchmark '${name}'`);
    return make();
  };
  try {
    if (verb === "list") return [...benchmarks.keys()].map((name) => `benchmark ${name}`);
    if (verb === "time") return time(setUp(3), words.slice(0, 3).map(Number));
    return verb === "inspect" ? inspect(setUp(0)) : [];
  } catch (error) {
    return [`fail ${error instanceof Error ? error.message : error}`];
  }
}

/** @param {string[]} lines */
function reply(lines) {
  fs.writeFileSync(REPLIES, lines.map((line) => `${line.replace(/[\r\n]+/g, " ")}\n`).join(""));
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
  reply(["wick 1"]);
  for (const request of fs.readFileSync(REQUESTS, "utf8").split("\n")) {
    if (request) reply([...answer(benchmarks, request), "end"]);
  }
}
