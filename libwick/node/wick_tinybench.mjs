// Answers wick's requests with the tasks of any tinybench `Bench` that a script runs.
import { Relay } from "./wick_relay.mjs";
import { finish, now } from "./wick_timing.mjs";

/** With these, tinybench calls each task once, and one that fails does not stop the rest. */
export const ONE_CALL = {
  time: 0, iterations: 1, warmupTime: 0, warmupIterations: 0, throws: false,
};

/** tinybench's usual number of iterations. */
const MOST_AT_ONCE = 64;

/**
 * Versions 3 to 5 keep them apart.
 * @param {any} bench
 */
const optionsOf = (bench) => bench.opts ?? bench;

/** @param {any} result */
const ownTime = (result) =>
  typeof result?.overriddenDuration === "number" ? result.overriddenDuration * 1e6 : undefined;

/**
 * A call starts `count` calls at once, and takes the mean of their latencies.
 * @param {import("./wick_timing.mjs").Task} task
 * @param {number} count
 * @returns {import("./wick_timing.mjs").Task}
 */
function overlap({ operation, beforeEach, afterEach }, count) {
  async function call() {
    await beforeEach?.();
    const start = now();
    const ns = ownTime(await operation()) ?? now() - start;
    await afterEach?.();
    return ns;
  }
  return {
    operation: () => Promise.all(Array.from({ length: count }, call)),
    ownTime: (/** @type {number[]} */ times) => times.reduce((sum, ns) => sum + ns) / count,
  };
}

/**
 * tinybench's rules for calling a task and its hooks.
 * @param {any} bench a Bench, or the options for one
 * @param {any} task
 * @param {Function} operation
 * @param {any} hooks the options that it was added with
 * @returns {import("./wick_relay.mjs").Benchmark}
 */
export function describeTask(bench, task, operation, hooks = {}) {
  const single = {
    operation: operation.bind(task),
    beforeEach: hooks.beforeEach?.bind(task, "run"),
    afterEach: hooks.afterEach?.bind(task, "run"),
    ownTime,
  };
  const atOnce = Math.min(bench.threshold || Infinity, MOST_AT_ONCE);
  return {
    ...(bench.concurrency === "task" ? overlap(single, atOnce) : single),
    *setUp() {
      yield optionsOf(bench).setup?.(task, "run");
      yield hooks.beforeAll?.call(task, "run");
    },
    *tearDown() {
      yield hooks.afterAll?.call(task, "run");
      yield optionsOf(bench).teardown?.(task, "run");
    },
  };
}

/**
 * @param {any} prototype Bench's
 * @param {Relay} relay
 * @param {(bench: any) => string} introduce
 */
function adopt(prototype, relay, introduce) {
  /** A task keeps these private. @type {WeakMap<object, [Function, unknown]>} */
  const added = new WeakMap();
  /** Those of the benches that are running; one way to run may call another. */
  const running = new WeakSet();
  const { add } = prototype;
  /**
   * @param {string} name
   * @param {Function} operation
   * @param {unknown} hooks
   */
  prototype.add = function (name, operation, hooks) {
    const result = add.call(this, name, operation, hooks);
    added.set(this.getTask(name), [operation, hooks]);
    return result;
  };

  /**
   * Then tinybench makes one call of each task, since the script goes on to read their results.
   * @param {any} bench
   * @param {() => unknown} run
   * @returns {import("./wick_timing.mjs").Steps<unknown>}
   */
  function* serve(bench, run) {
    running.add(bench);
    try {
      const prefix = introduce(bench);
      yield* relay.offer(
        bench.tasks.map((/** @type {any} */ task) => [
          prefix + task.name,
          describeTask(bench, task, ...(added.get(task) ?? [task.fn, task.opts])),
        ]),
      );
      const options = Object.assign(optionsOf(bench), ONE_CALL);
      if (typeof options.warmup === "boolean") options.warmup = false;
      return yield run();
    } finally {
      running.delete(bench);
    }
  }

  for (const method of ["run", "runSync", "runConcurrently"].filter((it) => it in prototype)) {
    const run = prototype[method];
    /** @param {unknown[]} options */
    prototype[method] = function (...options) {
      if (method === "runConcurrently") {
        Object.assign(this, { threshold: options[0], concurrency: options[1] });
      }
      const own = () => run.apply(this, options);
      return running.has(this) ? own() : finish(serve(this, own));
    };
  }
  // Before version 3, a script asks for the warm-up itself.
  for (const method of ["warmup", "warmupConcurrently"].filter((it) => it in prototype)) {
    prototype[method] = async () => {};
  }
}

/**
 * A Bench is an EventTarget, and so is found however tinybench is installed, loaded or bundled.
 * @param {string} folder the relay's
 * @param {(bench: any) => string} introduce gives the start of the names of one that is to run
 */
export function awaitBench(folder, introduce = (bench) => (bench.name ? `${bench.name} > ` : "")) {
  const original = EventTarget;
  /** @type {Relay | undefined} */
  let relay;
  const adopted = new WeakSet();
  globalThis.EventTarget = new Proxy(original, {
    construct(target, options, subclass) {
      let owner = subclass.prototype;
      if (["add", "getTask", "table", "run"].every((method) => method in owner)) {
        while (!Object.hasOwn(owner, "getTask")) owner = Object.getPrototypeOf(owner);
        globalThis.EventTarget = original;
        if (!adopted.has(owner)) adopt(owner, (relay ??= new Relay(folder)), introduce);
        adopted.add(owner);
      }
      return Reflect.construct(target, options, subclass);
    },
  });
}
