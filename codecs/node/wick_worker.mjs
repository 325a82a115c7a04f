// The worker protocol (docs/protocol.md) for benchmarks in Node.js.
import fs from "node:fs";
import process from "node:process";
import v8 from "node:v8";
import vm from "node:vm";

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
const SHORTEST_BATCH_NS = 100e3;
// Long enough for V8 to have optimised the operation.
const SHORTEST_WARMUP_NS = 20e6;
const ATTEMPTS_PER_SAMPLE = 5;

v8.setFlagsFromString("--expose-gc");
/** @type {(options?: {type: string}) => void} */
const collectGarbage = vm.runInNewContext("gc");

/** Holds the last result, so that the compiler cannot drop the operation. @type {unknown[]} */
const kept = [];

/**
 * @param {() => unknown} operation
 * @param {number} calls
 */
function timeBatch(operation, calls) {
  const start = process.hrtime.bigint();
  for (let i = 0; i < calls; i++) kept[0] = operation();
  return Number(process.hrtime.bigint() - start);
}

/**
 * Takes a sample again when a collection fell inside it. An operation that cannot finish without
 * one is charged for it.
 * @param {() => unknown} operation
 * @param {number} calls
 */
function takeSample(operation, calls) {
  if (!v8.GCProfiler) {
    // Before Node.js 18.15 collections cannot be seen, only made unlikely.
    collectGarbage({ type: "minor" });
    return timeBatch(operation, calls);
  }
  const profiler = new v8.GCProfiler();
  for (let attempt = 1; ; attempt++) {
    profiler.start();
    const elapsed = timeBatch(operation, calls);
    if (profiler.stop().statistics.length === 0 || attempt === ATTEMPTS_PER_SAMPLE) return elapsed;
    if (attempt > 1) collectGarbage();
  }
}

/**
 * @param {Benchmark} benchmark
 * @param {number[]} request the batch, which may be 0, the warm-up batches and the samples
 */
function time({ operation }, [batch, warmup, samples]) {
  const cold = timeBatch(operation, 1);
  for (let spent = 0; spent < SHORTEST_WARMUP_NS; ) spent += timeBatch(operation, 4);
  let calls = batch || 1;
  const shortestOfTwo = () => Math.min(timeBatch(operation, calls), timeBatch(operation, calls));
  while (!batch && shortestOfTwo() < SHORTEST_BATCH_NS) calls *= 2;
  for (let i = 0; i < warmup; i++) timeBatch(operation, calls);

  const lines = [`cold ${cold}`, `batch ${calls}`];
  for (let i = 0; i < samples; i++) lines.push(`sample ${takeSample(operation, calls)}`);
  return lines;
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
    .map(([words, value]) => `${words} ${value}`);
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
