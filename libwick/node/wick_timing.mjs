// Timing an operation in Node.js: warm, with its garbage collection, and less a neighbour's share.
import fs from "node:fs";
import process from "node:process";
import v8 from "node:v8";
import vm from "node:vm";

/**
 * Work that yields what it must wait for. Run by `finish`, it is synchronous if it can be.
 * @template Result
 * @typedef {Generator<unknown, Result, any>} Steps
 */

/**
 * @typedef {object} Request
 * @property {string} verb
 * @property {string} name
 * @property {number} batch 0: the worker chooses
 * @property {number} warmup
 * @property {number} samples
 * @property {number} turn batches in a turn; 0: no turns
 * @property {boolean} [isBuiltIn] the work is done by the engine, so little waits to be compiled
 * @property {() => Engine} [readEngine] lets the warm-up go by what V8 is doing
 *
 * @typedef {object} Engine
 * @property {number} compiling the ns that its helper threads have run so far; 0 if not known
 * @property {number} promoted the bytes of objects that have outlived the young generation
 * @property {number} tenured those, with large objects, code and buffers
 *
 * @typedef {object} Sides the others of the round
 * @property {() => void} takeTurn lets each of them have a turn
 * @property {() => boolean} tryMeeting the same, and says whether all have come as far
 * @property {() => void} meet waits until all have come as far
 *
 * @typedef {object} Timed
 * @property {number} ns what the calls cost
 * @property {number} spent that, with whatever had to run between them
 *
 * @typedef {(calls: number) => Steps<Timed>} Batch
 */

const BATCH_NS = 500e3;
// V8 optimises in tiers, so the warm-up goes on while a window is faster than all before it.
const SHORTEST_WARMUP_NS = 100e6;
const BUILT_IN_WARMUP_NS = 40e6;
const LONGEST_WARMUP_NS = 1e9;
const WINDOW_NS = 20e6;
const STILL_FALLING = 0.95;
// Where the compiler can be watched, the warm-up also goes on while it takes this share. It gets
// any function that has been interpreted for a few ms, so it has done when it has long been idle.
const WATCHED_WINDOW_NS = 10e6;
const STILL_COMPILING = 0.25;
const IDLE_COMPILING = 0.03;
const LONG_IDLE_NS = 30e6;
// However few samples are asked for, a round must hold its share of collections. The longer they
// pause the program, the further apart they may be and still matter.
const SHORTEST_SAMPLING_NS = 60e6;
const LONGEST_SAMPLING_NS = 1e9;
const SAMPLING_PER_PAUSE = 12;
// From this many promoted bytes in a ns, full collections cost some percent, though none was seen.
const HEAVY_PROMOTION = 0.05;
// With less growth than this in the warm-up, there is no full collection to wait for.
const TRIFLING_BYTES = 1 << 20;
// Among other programs there are always several rounds, which share that need.
const SHORTEST_SAMPLING_IN_STEP_NS = 24e6;
const FEWEST_BATCHES_IN_MEDIAN = 3;

// Taken now, since a benchmark may fake the timers.
const { bigint: readClock } = process.hrtime;
const { resourceUsage } = process;
const { openSync, readSync } = fs;

export const now = () => Number(readClock());

/**
 * @param {any} value
 * @returns {value is PromiseLike<unknown>}
 */
export const isPromise = (value) => typeof value?.then === "function";

/**
 * @template Result
 * @param {Steps<Result>} steps
 * @returns {Result | PromiseLike<Result>}
 */
export function finish(steps, step = steps.next()) {
  for (; !step.done; step = steps.next(step.value)) {
    if (isPromise(step.value)) {
      return step.value.then(
        (value) => finish(steps, steps.next(value)),
        (error) => finish(steps, steps.throw(error)),
      );
    }
  }
  return step.value;
}

/** @type {((options?: object) => void) | undefined} */
let collector;

/** @param {object} [options] as for the `gc` of --expose-gc */
export function collectGarbage(options) {
  if (!collector) v8.setFlagsFromString("--expose-gc");
  collector ??= vm.runInNewContext("gc");
  if (options) collector?.(options);
  else collector?.();
}

/** @param {string} text */
export const oneLine = (text) => text.replace(/[\r\n]/g, " ");

/** @param {any} error */
export const describeFailure = (error) => `fail ${error?.message || error}`;

/**
 * @param {string} line
 * @param {number} turn
 * @returns {Request}
 */
export function parseRequest(line, turn) {
  const [verb, ...words] = line.split(" ");
  const [batch, warmup, samples] = verb === "time" ? words.splice(0, 3).map(Number) : [0, 0, 0];
  return { verb, name: words.join(" "), batch, warmup, samples, turn };
}

/** Takes a neighbour's share out of elapsed time, by the rule of wick_timing.c. */
export class Stopwatch {
  #statistics;
  #text = Buffer.alloc(64);
  #queued = 0;
  #usage = resourceUsage();
  #start = 0n;

  /** @param {boolean} takesTurns only then is there no child of its own to queue behind */
  constructor(takesTurns) {
    const path = "/proc/thread-self/schedstat";
    this.#statistics = takesTurns && fs.existsSync(path) ? openSync(path, "r") : null;
  }

  #readQueued() {
    if (this.#statistics === null) return 0;
    const size = readSync(this.#statistics, this.#text, 0, this.#text.length, 0);
    return Number(this.#text.toString("latin1", 0, size).split(" ")[1]);
  }

  start() {
    this.#queued = this.#readQueued();
    this.#usage = resourceUsage();
    this.#start = readClock();
  }

  stop() {
    const elapsed = Number(readClock() - this.#start);
    const [before, after] = [this.#usage, resourceUsage()];
    const cpu =
      1000 * (after.userCPUTime + after.systemCPUTime - before.userCPUTime - before.systemCPUTime);
    if (cpu <= 0 || cpu >= elapsed) return elapsed;
    if (after.voluntaryContextSwitches === before.voluntaryContextSwitches) return cpu;
    return Math.max(cpu, elapsed - (this.#readQueued() - this.#queued));
  }

  close() {
    if (this.#statistics !== null) fs.closeSync(this.#statistics);
  }
}

/** Holds the last result, so that the compiler cannot drop the operation. @type {unknown[]} */
const kept = [];

/** @typedef {(watch: Stopwatch, operation: () => unknown, calls: number) => unknown} Loop */

/** @type {Loop} */
function timeBatch(watch, operation, calls) {
  watch.start();
  for (let i = 0; i < calls; i++) kept[0] = operation();
  return watch.stop();
}

/** @type {(...options: Parameters<Loop>) => Promise<number>} */
async function timeAsyncBatch(watch, operation, calls) {
  watch.start();
  for (let i = 0; i < calls; i++) kept[0] = await operation();
  return watch.stop();
}

/**
 * @typedef {object} Task
 * @property {() => unknown} operation what is timed; a promise that it gives is waited for
 * @property {() => unknown} [beforeEach] untimed, around every call
 * @property {() => unknown} [afterEach]
 * @property {(result: any) => number | undefined} [ownTime] the ns that a call reports, if it does
 */

/**
 * The first call shows whether the task is asynchronous, and whether it times itself.
 * @param {Task} task
 * @param {Stopwatch} watch
 * @returns {Batch}
 */
export function batchOf({ operation, beforeEach, afterEach, ownTime }, watch) {
  /** @type {Loop | undefined} */
  let loop;
  let isCallByCall = true;

  /** @returns {Steps<number>} */
  function* callCold() {
    watch.start();
    const result = operation();
    loop = isPromise(result) ? timeAsyncBatch : timeBatch;
    kept[0] = yield result;
    isCallByCall = Boolean(beforeEach || afterEach) || ownTime?.(kept[0]) !== undefined;
    return watch.stop();
  }

  return function* batch(calls) {
    if (loop && !isCallByCall) {
      const ns = yield loop(watch, operation, calls);
      return { ns, spent: ns };
    }
    const start = now();
    let ns = 0;
    for (let i = 0; i < calls; i++) {
      if (beforeEach) yield beforeEach();
      const measured = loop ? yield loop(watch, operation, 1) : yield* callCold();
      ns += ownTime?.(kept[0]) ?? measured;
      if (afterEach) yield afterEach();
    }
    return { ns, spent: now() - start };
  };
}

/**
 * @typedef {object} Pace
 * @property {number} cost of one call
 * @property {number} pause the most that a batch has taken beyond its calls' usual cost
 * @property {boolean} [promotesMuch]
 */

/**
 * Calls for about one window.
 * @param {Batch} batch
 * @param {number} cost of one call, so far
 * @param {() => unknown} between
 * @returns {Steps<Pace & {spent: number}>}
 */
export function* runWindow(batch, cost, between, length = WINDOW_NS) {
  let [spent, made, pause] = [0, 0, 0];
  while (spent < length) {
    const calls = Math.ceil(BATCH_NS / Math.max(cost, 1));
    const timed = Math.max(1, (yield* batch(calls)).spent);
    pause = Math.max(pause, timed - calls * cost);
    // One call that happened to be quick must not make the next batch endless.
    cost = Math.max(timed / calls, cost / 4);
    spent += timed;
    made += calls;
    between();
  }
  return { spent, pause, cost: spent / made };
}

/** What V8 has done since a warm-up began. */
class EngineWatch {
  #read;
  #last;
  #spent = 0;
  #promoted = 0;
  #growth = 0;
  #share = 0;
  #idle = 0;

  /** @param {() => Engine} read */
  constructor(read) {
    this.#read = read;
    this.#last = read();
  }

  /** @param {number} spent in the window that has just ended */
  update(spent) {
    const [before, after] = [this.#last, (this.#last = this.#read())];
    const share = (after.compiling - before.compiling) / spent;
    this.#spent += spent;
    this.#promoted += Math.max(0, after.promoted - before.promoted);
    this.#growth += Math.abs(after.tenured - before.tenured);
    this.#share += (share - this.#share) / 3;
    this.#idle = after.compiling && share < IDLE_COMPILING ? this.#idle + spent : 0;
  }

  get isCompiling() {
    return this.#share > STILL_COMPILING;
  }

  get promotesMuch() {
    return this.#promoted > HEAVY_PROMOTION * this.#spent;
  }

  get hasSettled() {
    return this.#idle >= LONG_IDLE_NS && this.#growth < TRIFLING_BYTES;
  }
}

/**
 * Calls until the cost has stopped falling. The first pauses are the compiler's.
 * @param {Batch} batch
 * @param {number} cold
 * @param {Pick<Request, "isBuiltIn" | "readEngine">} request
 * @param {() => unknown} between
 * @returns {Steps<Pace>}
 */
function* warmUp(batch, cold, { isBuiltIn, readEngine }, between) {
  const shortest = isBuiltIn ? BUILT_IN_WARMUP_NS : SHORTEST_WARMUP_NS;
  const engine = readEngine && new EngineWatch(readEngine);
  let [spent, cost, best, pause] = [cold, cold, Infinity, 0];
  const isImproving = () => cost < STILL_FALLING * best || engine?.isCompiling;
  const isEarly = () => spent < shortest && !engine?.hasSettled;
  while (isEarly() || (spent < LONGEST_WARMUP_NS && isImproving())) {
    best = Math.min(best, cost);
    const window = yield* runWindow(batch, cost, between, engine && WATCHED_WINDOW_NS);
    engine?.update(window.spent);
    if (spent >= cold + WINDOW_NS) pause = Math.max(pause, window.pause);
    spent += window.spent;
    cost = window.cost;
  }
  return { cost: Math.min(best, cost), pause, promotesMuch: engine?.promotesMuch };
}

/**
 * The cold call, then the warm-up.
 * @param {Batch} batch
 * @param {Pick<Request, "isBuiltIn" | "readEngine">} request
 * @param {() => unknown} between
 * @returns {Steps<{cold: Timed, pace: Pace}>}
 */
function* begin(batch, request, between) {
  const cold = yield* batch(1);
  // Two collections take what the set-up made out of the young generation, as in a long run. Else
  // it would depend on the size of the source whether that happens before the calls are compiled.
  collectGarbage({ type: "minor" });
  collectGarbage({ type: "minor" });
  return { cold, pace: yield* warmUp(batch, cold.spent, request, between) };
}

/**
 * The median of each of `count` stretches, which overlap if the times are few.
 * @param {number[]} times
 * @param {number} count
 */
function runningMedians(times, count) {
  const width = Math.max(FEWEST_BATCHES_IN_MEDIAN, Math.floor(times.length / count));
  return Array.from({ length: count }, (_, i) => {
    const first = Math.round((i * (times.length - width)) / Math.max(1, count - 1));
    return times.slice(first, first + width).sort((one, other) => one - other)[(width - 1) >> 1];
  });
}

/** @param {number[]} times */
const meanOf = (times) => times.reduce((sum, ns) => sum + ns) / times.length;

/**
 * The reply to `time` among other programs, which take just the turns that the protocol names. The
 * warm-up is one turn. wick goes by the least disturbed turns, so that none may be spared the
 * collections: each sample is a median of batches, scaled until they add up to the time spent.
 * @param {Batch} batch
 * @param {Request} request
 * @param {Pick<Sides, "takeTurn">} sides
 * @returns {Steps<string[]>}
 */
export function* timeInStep(batch, { turn, warmup, samples, ...request }, sides) {
  sides.takeTurn();
  const { cold, pace } = yield* begin(batch, request, () => {});
  const calls = request.batch || Math.max(1, Math.round(BATCH_NS / pace.cost));
  const forPauses = Math.min(SAMPLING_PER_PAUSE * pace.pause, LONGEST_SAMPLING_NS);
  const wanted = Math.max(SHORTEST_SAMPLING_IN_STEP_NS, forPauses);
  const turns = Math.ceil(samples / turn);
  const fitting = Math.ceil(wanted / (turns * calls * pace.cost));
  const batches = Math.max(FEWEST_BATCHES_IN_MEDIAN, turn - 1, fitting);
  sides.takeTurn();
  for (let done = 0; done < warmup; done += turn) sides.takeTurn();

  const [medians, means] = /** @type {number[][]} */ ([[], []]);
  while (means.length < turns) {
    yield* batch(calls); // the others have used the caches
    const times = [];
    while (times.length < batches) times.push((yield* batch(calls)).ns);
    medians.push(...runningMedians(times, turn));
    means.push(meanOf(times));
    sides.takeTurn();
  }
  const scale = meanOf(medians) ? meanOf(means) / meanOf(medians) : 1;
  const lines = medians.slice(0, samples).map((ns) => `sample ${ns * scale}`);
  return [`cold ${cold.ns}`, `batch ${calls}`, ...lines];
}

/**
 * The reply to `time`. The samples are taken in several passes, and each is its mean over them.
 * @param {Batch} batch
 * @param {Request} request
 * @param {Sides} sides
 * @returns {Steps<string[]>}
 */
export function* time(batch, { turn, warmup, samples, ...request }, sides) {
  sides.meet();
  const { cold, pace } = yield* begin(batch, request, () => turn && sides.takeTurn());
  const calls = request.batch || Math.max(1, Math.round(BATCH_NS / pace.cost));
  for (let done = 1; done <= warmup; done++) {
    yield* batch(calls);
    if (turn && done % turn === 0) sides.takeTurn();
  }
  sides.meet();

  const sums = new Array(samples).fill(0);
  let [done, spent, wanted] = [0, 0, SHORTEST_SAMPLING_NS];
  if (pace.promotesMuch) wanted = LONGEST_SAMPLING_NS;
  // A side that stopped sooner would miss what the machine does next, so quick passes go on.
  let hasMet = !turn || samples * calls * pace.cost > SHORTEST_SAMPLING_NS;
  let hasEnough = false;
  while (done % samples || !hasEnough || !hasMet) {
    const timed = yield* batch(calls);
    sums[done++ % samples] += timed.ns;
    spent += Math.max(1, timed.spent);
    pace.pause = Math.max(pace.pause, timed.spent - calls * pace.cost);
    wanted = Math.max(wanted, Math.min(SAMPLING_PER_PAUSE * pace.pause, LONGEST_SAMPLING_NS));
    hasEnough ||= spent >= wanted;
    if (!turn || done % turn) continue;
    if (hasEnough && !hasMet) hasMet = sides.tryMeeting();
    else sides.takeTurn();
  }
  sides.meet();
  const means = sums.map((ns) => `sample ${(ns * samples) / done}`);
  return [`cold ${cold.ns}`, `batch ${calls}`, ...means];
}
