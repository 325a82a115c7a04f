// Most of a start of vitest goes into its main process, which only tells a worker what to run and
// hands it the transformed modules. So the listing records what each worker is told, and a round
// starts a fresh worker alone and tells it the same.
//
// The folder that $WICK_RECORDING names has a shell script, START, which runs before the suite's
// line. It takes the line's place if the first pending request is for a file that was recorded.
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { setImmediate, setInterval } from "node:timers";
import v8 from "node:v8";

import { PENDING } from "./wick_relay.mjs";

/**
 * @typedef {object} Recording
 * @property {unknown[]} orders the pool's messages, to each of which the worker replies once
 * @property {Map<string, unknown>} answers to the worker's remote calls
 */

const folder = process.env.WICK_RECORDING ?? "";
const START = `${folder}/start`;

/** A command that starts vitest, or a package's script, and does nothing before or after it. */
const PLAIN =
  /^(cd [^\s;&|]+ && )?(\w+=[^\s;&|`]* +)*"?(npx|npm|pnpm|yarn|[\w./]*vitest)\b[^;&|`\n]*$/;

// Taken now, since a benchmark may replace them.
const { exit } = process;
const { appendFileSync, copyFileSync, rmSync, writeFileSync } = fs;

/** @param {string} word */
const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * A remote call or its answer, which vitest 3 sends as bytes. The pool's messages give undefined.
 * @param {any} message
 */
function unpack(message) {
  if (Buffer.isBuffer(message) || message?.type === "Buffer") {
    return v8.deserialize(Buffer.from(message));
  }
  return message?.t ? message : undefined;
}

/**
 * What sets a call apart; undefined for one that only reports.
 * @param {{m: string, a: unknown[]}} call
 */
const questionOf = ({ m, a }) => (m.startsWith("on") ? undefined : JSON.stringify([m, a]));

function startsOnlyVitest() {
  const { WICK_LINE: line = "", npm_lifecycle_script: script = "vitest" } = process.env;
  const { npm_lifecycle_event: name, npm_package_json: manifest = "package.json" } = process.env;
  const hasScripts = name && fs.existsSync(manifest);
  const { scripts = {} } = hasScripts ? JSON.parse(fs.readFileSync(manifest, "utf8").trim()) : {};
  const hasHooks = `pre${name}` in scripts || `post${name}` in scripts;
  return PLAIN.test(line.trim()) && PLAIN.test(script) && !hasHooks;
}

/**
 * In the listing's main process. Workers that need more of it than answers are not recorded.
 * @param {any[]} configs
 */
export function askForRecordings(configs) {
  const hasSetUp = configs.some((config) => config.globalSetup?.length);
  if (!folder || hasSetUp || !startsOnlyVitest()) return;
  process.env.WICK_VITEST = "record";
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(START, `read -r wick_turn wick_verb wick_name < "$WICK_RELAY/fd/${PENDING}"
[ "$wick_verb" != time ] || wick_name=\${wick_name#* * * }\n`);
}

/**
 * The shell's words that start this process again. They set only the variables that the line has
 * changed, and keep the end of a list, since wick gives each round its own.
 * @param {string} recording
 */
function describeStart(recording) {
  const given = new Map(
    fs.readFileSync(`${process.env.WICK_RELAY}/environ`, "utf8").split("\0")
      .map((it) => [it.slice(0, it.indexOf("=")), it.slice(it.indexOf("=") + 1)]),
  );
  const variables = Object.entries({ ...process.env, WICK_VITEST: recording })
    .filter(([name, value]) => name !== "WICK_RELAY" && value !== given.get(name))
    .map(([name, value]) => {
      const end = /^(\w*PATH|NODE_OPTIONS)$/.test(name) ? given.get(name) : undefined;
      if (!end || !value.endsWith(end)) return quote(`${name}=${value}`);
      return `${quote(`${name}=${value.slice(0, -end.length)}`)}"$${name}"`;
    });
  const words = [process.execPath, ...process.execArgv, ...process.argv.slice(1)].map(quote);
  return `cd ${quote(process.cwd())}; exec env ${[...variables, ...words].join(" ")}`;
}

/** How the names of the benchmarks start that this worker has. @type {string[]} */
export const prefixes = [];

/** In a worker of the listing. */
export function record() {
  const file = path.join(folder, String(process.pid));
  const start = describeStart(file);
  /** @type {Recording} */
  const recording = { orders: [], answers: new Map() };
  /** By the id of the call. @type {Map<string, string | undefined>} */
  const questions = new Map();
  const send = /** @type {Function} */ (process.send).bind(process);
  const emit = /** @type {Function} */ (process.emit).bind(process);
  let [isSaved, copies] = [false, 0];

  /** @param {any} message */
  function hear(message) {
    const answer = unpack(message);
    if (!answer) recording.orders.push(v8.deserialize(v8.serialize(message)));
    const question = questions.get(answer?.i);
    if (!question) return;
    // A module's code comes in a file that ends with the main process.
    const kept = v8.deserialize(v8.serialize(answer));
    const field = kept.r?.cached ? "tmp" : Object.keys(kept.r ?? {}).join();
    if (question.startsWith('["fetch"') && ["tmp", "id"].includes(field)) {
      copyFileSync(answer.r[field], (kept.r[field] = `${file}-${++copies}`));
    }
    recording.answers.set(question, kept);
  }

  /** @param {any} message */
  function watch(message) {
    const call = unpack(message);
    if (call?.m && call.i) questions.set(call.i, questionOf(call));
    if (call || isSaved || prefixes.length !== 1) return;
    isSaved = true;
    writeFileSync(file, v8.serialize(recording));
    appendFileSync(START, `case $wick_name in ${quote(prefixes[0])}*) ${start};; esac\n`);
  }

  Object.assign(process, {
    /** @param {unknown[]} parts */
    emit(...parts) {
      if (parts[0] === "message") hear(parts[1]);
      return emit(...parts);
    },
    /** @param {unknown[]} parts */
    send(...parts) {
      watch(parts[0]);
      return send(...parts);
    },
  });
}

/**
 * In a worker that START has started. If it asks for more than the listing did, as for a module
 * that only a later call imports, START goes, and wick repeats the round with the line.
 * @param {string} file
 */
export function replay(file) {
  /** @type {Recording} */
  const { orders, answers } = v8.deserialize(fs.readFileSync(file));
  /** @param {unknown} message */
  const tell = (message) => setImmediate(() => process.emit("message", message, undefined));

  /** @param {any} message */
  function send(message) {
    const call = unpack(message);
    if (!call) {
      if (message?.error) process.stderr.write(`${message.error.stack ?? message.error}\n`);
      if (message?.error || orders.length === 0) exit(message?.error ? 1 : 0);
      tell(orders.shift());
    } else if (call.i) {
      const question = questionOf(call);
      if (question && !answers.has(question)) {
        rmSync(START, { force: true });
        exit(1);
      }
      const answer = { ...(answers.get(question ?? "") ?? {}), t: "s", i: call.i };
      tell(call === message ? answer : v8.serialize(answer));
    }
    return true;
  }

  Object.assign(process, { send, connected: true });
  // As the channel to the main process would.
  setInterval(() => {}, 2 ** 30);
  process.on("newListener", function begin(event) {
    if (event !== "message") return;
    process.off("newListener", begin);
    tell(orders.shift());
  });
}
