// Runs V8's profiler in a thread of Node.js, and writes its samples into a file beside this one
// (runner/sampling/recording.h).
const channels = require('node:diagnostics_channel');
const fs = require('node:fs');
const inspector = require('node:inspector');
const { SourceMap } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const v8 = require('node:v8');
const { threadId } = require('node:worker_threads');

const PERIOD_MICROSECONDS = 500;
const DEEPEST_STACK = 128;

// A thread that has started others, or was started, is idle while they do the work.
let worksAlone = threadId === 0;
channels.subscribe('child_process', () => { worksAlone = false; });
process.on('worker', () => { worksAlone = false; });

// A tool that wick drives through an adapter spends far longer on starting than in the timed calls.
const isAdapted = 'WICK_NODE_OPTIONS' in process.env;

/** @typedef {import('node:inspector').Profiler.ProfileNode} ProfileNode */

/** Where each script says that its source map is, by its id. @type {Map<string, string>} */
const mapUrls = new Map();
/** @type {Map<string, {map: SourceMap, folder: string} | undefined>} */
const maps = new Map();

/**
 * Undefined if the script has none, or names one that is missing or broken.
 * @param {ProfileNode['callFrame']} frame
 */
function readSourceMap({ scriptId, url }) {
  const mapUrl = mapUrls.get(scriptId);
  if (!mapUrl) return undefined;
  try {
    const isInline = mapUrl.startsWith('data:');
    const base = new URL(isInline ? '' : mapUrl, new URL(url, 'file:///'));
    const folder = fileURLToPath(new URL('.', base));
    const bytes = isInline ? Buffer.from(mapUrl.split(',')[1], 'base64') : fs.readFileSync(base);
    return { map: new SourceMap(JSON.parse(bytes.toString())), folder };
  } catch {
    return undefined;
  }
}

/**
 * The file and line that were written, where V8 has run what a tool made of them. Of a sample it
 * knows no column, and a line's first mapping may only repeat that of the line before.
 * @param {ProfileNode['callFrame']} frame
 * @param {number} line
 */
function locate(frame, line) {
  const { scriptId, url, lineNumber, columnNumber } = frame;
  if (!maps.has(scriptId)) maps.set(scriptId, readSourceMap(frame));
  const { map, folder } = maps.get(scriptId) ?? {};
  const entry = map?.findEntry(line - 1, line - 1 === lineNumber ? columnNumber : Infinity);
  if (folder && entry && 'originalSource' in entry && entry.originalSource) {
    const source = path.resolve(folder, entry.originalSource);
    if (fs.existsSync(source)) return { file: source, line: entry.originalLine + 1 };
  }
  return { file: url.startsWith('file:///') ? fileURLToPath(url) : url, line };
}

/**
 * @param {ProfileNode} node
 * @param {number} generatedLine
 */
function describe({ callFrame }, generatedLine) {
  const { file, line } = locate(callFrame, generatedLine);
  const fields = [callFrame.functionName || '(anonymous)', '', file, String(line)];
  return `${fields.map((field) => `\t${field.replace(/[\t\n]/g, ' ')}`).join('')}\n`;
}

/** @param {import('node:inspector').Profiler.Profile} profile */
function save({ nodes, timeDeltas = [] }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  // The first is the time that the profiler took to start.
  const gaps = timeDeltas.slice(1);
  if (gaps.length === 0) return;
  const hitNs = Math.round((gaps.reduce((sum, gap) => sum + gap) * 1000) / gaps.length);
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
      if (!worksAlone && node.callFrame.functionName === '(idle)') continue;
      for (const { line, ticks } of lines) {
        if (ticks) samples.push(`${ticks} ${hitNs}\n${describe(node, line)}${callers.join('')}`);
      }
      visit(node.children, [describe(node, first), ...callers].slice(0, DEEPEST_STACK));
    }
  }
  /** @param {string} name */
  const named = (name) => nodes.filter((node) => node.callFrame.functionName === name);
  // What follows an `await` has no caller, so only synchronous calls can be picked out.
  const loops = named('timeBatch');
  const timed = [...loops, ...named('(garbage collector)')].map(({ id }) => id);
  if (!isAdapted || named('timeAsyncBatch').length > 0) {
    visit(nodes[0].children, []);
  } else if (loops.length > 0) {
    samples.push('timed\n');
    visit(timed, []);
  }
  fs.appendFileSync(`${__dirname}/${process.pid}-${threadId}.samples`, samples.join(''));
}

// V8 books a sample in an inlined function to the function around it, with the inner one's line.
v8.setFlagsFromString('--no-turbo-inlining');

const session = new inspector.Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.setSamplingInterval', { interval: PERIOD_MICROSECONDS });
session.post('Profiler.start');

session.on('Debugger.scriptParsed', ({ params }) => {
  mapUrls.set(params.scriptId, params.sourceMapURL ?? '');
});

function finish() {
  session.post('Profiler.stop', (error, result) => {
    if (error) return;
    // A debugger is told of every script so far. Any earlier, it would slow the program.
    session.post('Debugger.enable');
    session.post('Debugger.disable');
    save(result.profile);
  });
}

// A pool of workers, such as vitest's, ends them with this signal.
const kill = process.kill.bind(process);
process.once('SIGTERM', () => {
  finish();
  if (process.listenerCount('SIGTERM') === 0) kill(process.pid, 'SIGTERM');
});
process.on('exit', finish);
