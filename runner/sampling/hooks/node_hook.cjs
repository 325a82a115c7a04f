// Runs V8's profiler in a thread of Node.js, and writes its samples into a file beside this one
// (runner/sampling/samples.h).
const fs = require('node:fs');
const inspector = require('node:inspector');
const { fileURLToPath } = require('node:url');
const { threadId } = require('node:worker_threads');

const PERIOD_MICROSECONDS = 500;
const DEEPEST_STACK = 128;

/** @typedef {import('node:inspector').Profiler.ProfileNode} ProfileNode */

/**
 * @param {ProfileNode} node
 * @param {number} line
 */
function describe({ callFrame: { functionName, url } }, line) {
  const file = url.startsWith('file:///') ? fileURLToPath(url) : url;
  const fields = [functionName || '(anonymous)', '', file, String(line)];
  return `${fields.map((field) => `\t${field.replace(/[\t\n]/g, ' ')}`).join('')}\n`;
}

/** @param {import('node:inspector').Profiler.Profile} profile */
function save({ nodes, startTime, endTime }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const hits = nodes.reduce((sum, node) => sum + (node.hitCount ?? 0), 0);
  const hitNs = Math.round(((endTime - startTime) * 1000) / hits);
  /** @type {string[]} */
  const samples = [];

  /**
   * V8 knows the line of each sample, but of its callers only where they begin.
   * @param {number[] | undefined} ids
   * @param {string[]} callers
   */
  function visit(ids, callers) {
    for (const id of ids ?? []) {
      const node = /** @type {ProfileNode} */ (byId.get(id));
      const first = node.callFrame.lineNumber + 1;
      const lines = node.positionTicks ?? [{ line: first, ticks: node.hitCount ?? 0 }];
      // Only the main thread's idleness holds the program up.
      if (threadId !== 0 && node.callFrame.functionName === '(idle)') continue;
      for (const { line, ticks } of lines) {
        if (ticks) samples.push(`${ticks} ${hitNs}\n${describe(node, line)}${callers.join('')}`);
      }
      visit(node.children, [describe(node, first), ...callers].slice(0, DEEPEST_STACK));
    }
  }
  visit(nodes[0].children, []);
  fs.appendFileSync(`${__dirname}/${process.pid}-${threadId}.samples`, samples.join(''));
}

const session = new inspector.Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.setSamplingInterval', { interval: PERIOD_MICROSECONDS });
session.post('Profiler.start');
process.on('exit', () => session.post('Profiler.stop', (error, result) => {
  if (!error) save(result.profile);
}));
