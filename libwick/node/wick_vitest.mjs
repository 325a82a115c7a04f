// Answers wick's requests with the benchmarks of `vitest bench`. vitest reads its own command line
// and config, and loads the files. A reporter then gives its workers another runner. From version 5
// they have none for benchmarks: a test's fixture `bench` runs tinybench.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

import { Relay, readPending } from "./wick_relay.mjs";
import { askForRecordings, prefixes } from "./wick_replay.mjs";
import { finish, oneLine } from "./wick_timing.mjs";
import { ONE_CALL, awaitBench, describeTask } from "./wick_tinybench.mjs";

const folder = process.env.WICK_RELAY ?? "";

/**
 * A module whose default export is what a function here makes. Vite leaves a data URL alone.
 * @param {string} maker
 * @param {string[]} options
 */
function moduleOf(maker, ...options) {
  const source = `import { ${maker} } from ${JSON.stringify(import.meta.url)};
    export default await ${maker}(...${JSON.stringify(options)});`;
  return `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
}

/**
 * How the names of a file's benchmarks start: with its path in the checkout.
 * @param {any} config its project's
 * @param {string} file
 */
function prefixOf(config, file) {
  const project = config.benchmark?.projectName ?? config.name;
  const name = path.relative(fs.readlinkSync(`${folder}/cwd`), file);
  return oneLine(`${project ? `[${project}] ` : ""}${name} > `);
}

/** @param {string} script vitest's */
export function joinCommandLine(script) {
  process.env.WICK_VITEST = "run";
  const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  const once = process.argv.includes("--run") ? [] : ["--run"];
  process.argv.splice(end, 0, ...once, "--reporter", moduleOf("makeReporter", script));
}

/** Runs only the files that are asked for, in that order. */
function makeSequencer() {
  const requests = readPending(folder);
  /** @param {any} file */
  const prefix = (file) => prefixOf(file.project.config, file.moduleId);
  /** @param {string} start */
  const place = (start) =>
    requests.findIndex(({ verb, name }) => verb === "list" || name.startsWith(start));
  return class {
    /** @param {any[]} files */
    sort(files) {
      return files
        .map((file) => ({ file, name: prefix(file), at: place(prefix(file)) }))
        .filter(({ at }) => at >= 0)
        .sort((a, b) => a.at - b.at || (a.name < b.name ? -1 : 1))
        .map(({ file }) => file);
    }
  };
}

/** @param {string} script */
export function makeReporter(script) {
  return class {
    /** @param {any} vitest */
    onInit(vitest) {
      const configs = [vitest, ...vitest.projects].map((project) => project.config);
      const hasFixture = configs.some((config) => config.benchmark?.enabled);
      if (vitest.mode !== "benchmark" && !hasFixture) return;
      if (configs.some((config) => config.browser?.enabled)) return;
      // A test lasts as long as wick keeps it waiting.
      const own = hasFixture ? { testTimeout: 0 } : { runner: moduleOf("makeRunner", script) };
      if (hasFixture) process.env.WICK_VITEST_FIXTURE = "1";
      for (const config of configs) {
        // One file at a time, each in a process whose time and collector are its own.
        Object.assign(config, { ...own, pool: "forks", fileParallelism: false, maxWorkers: 1 });
        config.minWorkers = 1;
      }
      if (readPending(folder)[0]?.verb === "list") askForRecordings(configs);
      // A shard is chosen by the project's own sequencer.
      const { sequence } = vitest.config;
      const { shard } = sequence.sequencer.prototype;
      sequence.sequencer = makeSequencer();
      Object.assign(sequence.sequencer.prototype, { ctx: vitest, shard });
    }
  };
}

/** In a worker. Its tests go on with the results of single calls, whose order says nothing. */
export function awaitFixture() {
  /** @this {{isNot: boolean}} */
  function agree() {
    return { pass: !this.isNot };
  }
  awaitBench(folder, () => {
    const globals = /** @type {any} */ (globalThis);
    const { config, filepath, current } = globals.__vitest_worker__;
    const prefix = prefixOf(config, filepath);
    if (!prefixes.includes(prefix)) prefixes.push(prefix);
    globals[Symbol.for("expect-global")].extend({ toBeFasterThan: agree, toBeSlowerThan: agree });
    return `${prefix}${current.fullTestName} > `;
  });
}

/**
 * @param {any} suite
 * @param {string[]} titles
 * @param {boolean} isSkipped
 * @returns {Generator<{task: any, titles: string[], isSkipped: boolean}>}
 */
function* benchmarksOf(suite, titles = [], isSkipped = false) {
  for (const task of suite.tasks.filter((/** @type {any} */ it) => it.mode !== "todo")) {
    const found = { titles: [...titles, task.name], isSkipped: isSkipped || task.mode === "skip" };
    if (task.type === "suite") yield* benchmarksOf(task, found.titles, found.isSkipped);
    else if (task.meta?.benchmark) yield { task, ...found };
  }
}

/** @param {string} script */
export async function makeRunner(script) {
  /** @param {string} name */
  const load = (name) => import(pathToFileURL(createRequire(script).resolve(name)).href);
  const { NodeBenchmarkRunner } = await load("vitest/runners");
  const { getBenchFn, getBenchOptions } = await load("vitest/suite");
  const relay = new Relay(folder);

  return class extends NodeBenchmarkRunner {
    /** @param {any} file */
    async offer(file) {
      const { Bench, Task } = await super.importTinybench();
      const prefix = prefixOf(this.config, file.filepath);
      prefixes.push(prefix);
      const pattern = this.config.testNamePattern;
      /** @type {[string, import("./wick_relay.mjs").Benchmark][]} */
      const named = [];
      for (const { task, titles, isSkipped } of benchmarksOf(file)) {
        if (isSkipped && pattern && !titles.join(" ").match(pattern)) continue;
        const [bench, operation] = [new Bench(getBenchOptions(task)), getBenchFn(task)];
        const benchmark = describeTask(bench, new Task(bench, task.name, operation), operation);
        named.push([prefix + titles.join(" > "), { ...benchmark, isSkipped }]);
      }
      await finish(relay.offer(named));
    }

    /** The listing goes on to give the reporters results, each from one call. */
    async importTinybench() {
      const tinybench = await super.importTinybench();
      class Bench extends tinybench.Bench {
        /** @param {object} options */
        constructor(options) {
          // An error after the warm-up would fail the whole file.
          super({ ...options, ...ONE_CALL, warmupIterations: 1 });
        }
      }
      return { ...tinybench, Bench };
    }

    /** @param {any} file */
    async runSuite(file) {
      await this.offer(file);
      if (relay.isListing) await super.runSuite(file);
    }

    /**
     * vitest does not run a file in which all is skipped.
     * @param {any} file
     */
    async onBeforeRunSuite(file) {
      if (file.mode === "skip") await this.offer(file);
    }
  };
}
