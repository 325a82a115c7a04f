// The codec matrix: for one fixture, all codecs side by side.

const MATRIX_NAME = /^([^/]+)\/([^/]+)\/([^/]+)\/(encode|decode)(-[^/@]+)?(?:@(.+))?$/s;
/** @type {['encode', 'decode']} */
const DIRECTIONS = ['encode', 'decode'];

/**
 * One way to use one codec, with its results by metric.
 * @typedef {{label: string, encode: Map<string, Result>, decode: Map<string, Result>}} Entry
 */

/** @param {string} benchmark */
function parseMatrixName(benchmark) {
  const [, suite, codec, fixture, direction, manner, variant = ''] =
    MATRIX_NAME.exec(benchmark) ?? [];
  if (!codec) return null;
  const label = manner ? `${codec} (${manner.slice(1)})` : codec;
  const streams = manner === '-stream';
  return {
    suite, codec, label, fixture, direction: DIRECTIONS[direction === 'encode' ? 0 : 1], variant,
    streams,
  };
}

/**
 * @param {Entry} entry
 * @returns {number | undefined}
 */
function encodedSize(entry) {
  return (entry.encode.get('size') ?? entry.decode.get('size'))?.value;
}

/**
 * @param {Entry} entry
 * @param {string} metric
 * @param {(result: Result) => number | undefined} read
 */
function bothWays(entry, metric, read = (result) => result.value) {
  return DIRECTIONS.map((direction) => {
    const result = entry[direction].get(metric);
    return result && read(result);
  });
}

/**
 * The size, unless the entry is another way to use a codec and writes the same number of bytes.
 * @param {Entry} entry
 * @param {Entry[]} entries
 */
function ownSize(entry, entries) {
  const size = encodedSize(entry);
  const repeats = entries.some((other) =>
    other !== entry && entry.label.startsWith(`${other.label} (`)
    && encodedSize(other) === size);
  return repeats ? undefined : size;
}

/** @param {Result} result */
function perItem(result) {
  return result.items && result.items > 1 ? result.value / result.items : undefined;
}

function matrixTickCount() {
  return innerWidth < 600 ? 3 : 5;
}

/**
 * @param {Entry[]} entries
 * @param {'encode' | 'decode'} direction
 * @param {string} sha
 * @param {Entrant[]} entrants whose order it keeps, since medians can be in another by chance
 */
function candlesCard(entries, direction, sha, entrants) {
  const rows = entries.flatMap((entry) => {
    const result = entry[direction].get('time');
    const labels = [entry.label, entry.label.replace(/-(writer|reader)\b/, '-writer/reader')];
    const placing = entrants.find(({ label }) => labels.includes(label))?.[direction];
    return result ? [{ label: entry.label, result, time: (placing ?? result).value }] : [];
  }).sort((one, other) => one.time - other.time);
  if (!rows.length) return null;
  const scale = chosenScale(rows.flatMap(({ result }) =>
    [result.low, result.close, Math.min(result.high, result.value * 1.5)]), 'ns',
  matrixTickCount());
  return card(direction === 'encode' ? 'Encode' : 'Decode',
    `One call, disturbed ones too; lower is better. ${CANDLE_HELP}`,
    dataTable(rows, [
      {
        title: 'Codec',
        class: 'codec',
        cell: ({ label, result }) =>
          html('a', { href: samplesAddress(result, sha), title: result.library }, label),
      },
      { title: axisCell(scale), class: 'chart', cell: (row) => candleCell(scale, row.result) },
      { title: 'Median', class: 'number', cell: ({ result }) => formatValue(result.value, 'ns') },
    ]));
}

/**
 * @typedef {object} BarsCard
 * @property {string} title
 * @property {string} caption
 * @property {string} unit
 * @property {string[]} columns one for each bar of a row
 * @property {(entry: Entry, entries: Entry[]) => (number | undefined)[]} values
 */

/**
 * @param {Entry[]} entries
 * @param {BarsCard} chart
 */
function barsCard(entries, { title, caption, unit, columns, values }) {
  const rows = entries.map((entry) => ({ label: entry.label, bars: values(entry, entries) }))
    .filter(({ bars }) => bars.some((bar) => bar !== undefined))
    .sort((one, other) => (one.bars[0] ?? Infinity) - (other.bars[0] ?? Infinity));
  if (!rows.length) return null;
  const scale = chosenScale(rows.flatMap(({ bars }) => bars.map((bar) => bar ?? 0)), unit,
    matrixTickCount());
  return card(title, `${caption}; lower is better.`, dataTable(rows, [
    { title: 'Codec', class: 'codec', cell: (row) => row.label },
    { title: axisCell(scale), class: 'chart', cell: (row) => barCell(scale, row.bars, unit) },
    ...columns.map((column, index) => ({
      title: [html('span', { class: index ? 'key hollow' : 'key solid' }), column],
      class: 'number',
      cell: (/** @type {typeof rows[number]} */ row) => formatValue(row.bars[index], unit),
    })),
  ]));
}

/** @type {BarsCard} */
const SIZE_CARD = {
  title: 'Size',
  caption: 'As encoded, and as base64 for a channel that takes only text',
  unit: 'bytes',
  columns: ['Bytes', 'Base64'],
  values: (entry, entries) => {
    const size = ownSize(entry, entries);
    return size === undefined ? [] : [size, 4 * Math.ceil(size / 3)];
  },
};

/** @type {BarsCard[]} */
const DETAIL_CARDS = [
  {
    title: 'Time per item', caption: 'For each record of the list', unit: 'ns',
    columns: ['Encode', 'Decode'], values: (entry) => bothWays(entry, 'time', perItem),
  },
  {
    title: 'Size per item', caption: 'For each record of the list', unit: 'bytes',
    columns: ['Bytes'],
    values: (entry, entries) => {
      const [size, items] = [ownSize(entry, entries), entry.encode.get('time')?.items ?? 0];
      return size !== undefined && items > 1 ? [size / items] : [];
    },
  },
  {
    title: 'Allocations', caption: 'In one call', unit: 'count',
    columns: ['Encode', 'Decode'], values: (entry) => bothWays(entry, 'allocations'),
  },
  {
    title: 'Peak heap', caption: 'In one call', unit: 'bytes',
    columns: ['Encode', 'Decode'], values: (entry) => bothWays(entry, 'peak_heap'),
  },
  ...DIRECTIONS.map((direction) => ({
    title: `Cold against warm: ${direction}`,
    caption: 'The first call in a new process, and the median',
    unit: 'ns',
    columns: ['Warm', 'Cold'],
    values: (/** @type {Entry} */ entry) => {
      const result = entry[direction].get('time');
      return result?.cold ? [result.value, result.cold] : [];
    },
  })),
];

/**
 * As in the ranking, a suite is named only where another has a codec of the same name.
 * @template {{suite: string, codec: string, label: string}} Cell
 * @param {Cell[]} cells
 */
function withDistinctLabels(cells) {
  const suites = new Map(cells.map(({ codec, suite }) => [codec, suite]));
  const shared = new Set(
    cells.filter(({ codec, suite }) => suites.get(codec) !== suite).map(({ codec }) => codec));
  return cells.map((cell) =>
    (shared.has(cell.codec) ? { ...cell, label: `${cell.suite}/${cell.label}` } : cell));
}

/** @param {{label: string, direction: 'encode' | 'decode', result: Result}[]} cells */
function matrixEntries(cells) {
  /** @type {Map<string, Entry>} */
  const byLabel = new Map();
  for (const { label, direction, result } of cells) {
    const entry = byLabel.get(label) ?? { label, encode: new Map(), decode: new Map() };
    entry[direction].set(result.metric, result);
    byLabel.set(label, entry);
  }
  return [...byLabel.values()];
}

/** @param {Overview} overview */
async function matrixPage(overview) {
  const commits = overview.matrix_commits;
  const commit = commits.find(({ sha }) => sha === viewSetting('commit')) ?? commits[0];
  if (!commit) throw new Error('This report holds no codec matrix.');
  /** @type {Matrix} */
  const { testbed, results, rankings } = await loadData('matrix', commit.sha);
  const cells = results.flatMap((result) => {
    const place = parseMatrixName(result.name);
    return place ? [{ ...place, result }] : [];
  });
  const fixtures = distinct(cells.map((cell) => cell.fixture))
    .sort((one, other) => Number(other === 'documents') - Number(one === 'documents'));
  const fixture = viewChoice('fixture', fixtures);
  const variants = distinct(cells.map((cell) => cell.variant));
  const variant = viewChoice('variant', variants);
  const shown = withDistinctLabels(
    cells.filter((cell) => cell.fixture === fixture && cell.variant === variant));
  const withStreams = viewSetting('streams') === 'yes' || shown.every((cell) => cell.streams);
  const entries = matrixEntries(
    shown.filter((cell) => !cell.result.failure && (withStreams || !cell.streams)));
  const ranking = rankings.find((each) =>
    each.fixture === fixture && (each.variant ?? '') === variant);
  const entrants = (ranking?.codecs ?? []).filter(({ mode }) => withStreams || mode !== 'stream');
  const trips = roundTrips(entrants);
  const libraries = distinct(shown.flatMap(({ result }) => result.library ?? []));
  return [
    pageHeading('Codec matrix', commitLine(commit), ` · ${testbedTitle(testbed)}`,
      libraries.length > 0 && [html('br'), libraries.join(' · ')]),
    controls(choice('Fixture', 'fixture', fixtures.map((key) => [key, key])),
      menu('Variant', 'variant', variants.map((key) => [key, key || 'no variant'])),
      shown.some((cell) => cell.streams)
        && choice('Streams', 'streams', [['no', 'In memory'], ['yes', 'With streams']]),
      choice('Axis', 'axis', [['zero', 'From zero'], ['log', 'Logarithmic']]),
      commitMenu(commits, commit.sha)),
    shown.map(({ result }) => result.failure
      && html('p', { class: result.skipped ? 'notice' : 'notice worse' },
        `${result.name} ${result.skipped ? 'was skipped' : 'failed'}: ${result.failure}`)),
    html('div', { class: 'pair' }, tradeOffCard(trips), networkCard(trips)),
    ranking && rankingCard(ranking),
    entries.length ? html('div', { class: 'pair' },
      DIRECTIONS.map((direction) => candlesCard(entries, direction, commit.sha, entrants)),
      barsCard(entries, SIZE_CARD),
      DETAIL_CARDS.map((chart) => barsCard(entries, chart)))
      : emptyNote('No codec was measured at this commit.'),
  ].flat();
}
