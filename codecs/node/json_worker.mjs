// JSON.stringify and JSON.parse, to and from UTF-8 bytes, on the codec matrix's fixtures.
//
// usage: node json_worker.mjs MATRIX [--json FILE]...
//
// The data comes from the C program MATRIX, so that both languages measure the very same.
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import process from "node:process";

import { serve } from "./wick_worker.mjs";

const [matrix = "./matrix", ...matrixOptions] = process.argv.slice(2);

/** @param {string[]} options */
function runMatrix(...options) {
  const result = spawnSync(matrix, [...matrixOptions, ...options], {
    env: { ...process.env, WICK_PROTOCOL: undefined, LD_PRELOAD: undefined },
    maxBuffer: 2 ** 30,
  });
  if (result.status !== 0) {
    throw new Error(`${matrix} failed: ${result.error ? result.error.message : result.stderr}`);
  }
  return result.stdout;
}

/**
 * Each instance of a fixture, as JSON with every digit.
 * @param {string} fixture
 */
function loadEncodings(fixture) {
  const dump = runMatrix("--data", fixture);
  const encodings = [];
  for (let at = 0; at < dump.length; ) {
    const start = dump.indexOf("\n", at) + 1;
    at = start + Number(dump.toString("latin1", at, start));
    encodings.push(dump.subarray(start, at));
  }
  return encodings;
}

/** @param {unknown} value */
const encode = (value) => Buffer.from(JSON.stringify(value));
/** @param {Buffer} bytes */
const decode = (bytes) => JSON.parse(bytes.toString());

/**
 * @template Input
 * @param {Input[]} inputs
 * @param {(input: Input) => unknown} operation
 */
function rotating(inputs, operation) {
  let next = 0;
  return () => {
    const input = inputs[next];
    next = next + 1 < inputs.length ? next + 1 : 0;
    return operation(input);
  };
}

/**
 * How many integers come out of JavaScript, whose numbers are doubles, with other digits.
 * @param {Buffer} original
 */
function countRounded(original) {
  const outsideStrings = original.toString().replace(/\\./g, "").replace(/"[^"]*"/g, "");
  return outsideStrings
    .split(/[[\]{}:,]/)
    .filter((token) => /^-?\d{16,}$/.test(token) && String(Number(token)) !== token).length;
}

/**
 * @param {Buffer[]} encodings
 * @param {number} items
 */
function inspect(encodings, items) {
  const hash = createHash("sha256");
  let [size, rounded] = [0, 0];
  for (const original of encodings) {
    const bytes = encode(decode(original));
    if (!encode(decode(bytes)).equals(bytes)) throw new Error("round trip failed");
    hash.update(bytes);
    size += bytes.length;
    rounded += countRounded(original);
  }
  return {
    size: Math.round(size / encodings.length),
    counts: rounded ? { lost_integer_digits: rounded } : undefined,
    items: items || undefined,
    library: `Node.js ${process.versions.node}`,
    input: hash.digest("hex").slice(0, 16),
  };
}

/** @type {Map<string, () => import("./wick_worker.mjs").Benchmark>} */
const benchmarks = new Map();
for (const line of runMatrix("--fixtures").toString().trimEnd().split("\n")) {
  const [items, fixture] = line.split("\t");
  for (const direction of ["encode", "decode"]) {
    benchmarks.set(`node-json/${fixture}/${direction}`, () => {
      const encodings = loadEncodings(fixture);
      return {
        operation:
          direction === "encode"
            ? rotating(encodings.map(decode), encode)
            : rotating(encodings, decode),
        isBuiltIn: true,
        inspect: () => inspect(encodings, Number(items)),
      };
    });
  }
}
serve(benchmarks);
