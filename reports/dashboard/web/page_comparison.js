// One comparison, with its intervals, causes and flame graphs.

/** @type {Map<string, [symbol: string, tone: string]>} */
const VERDICT_LOOKS = new Map([
  ['pass', ['✓', 'better']],
  ['regression', ['✕', 'worse']],
  ['error', ['!', 'worse']],
  ['regressed', ['✕', 'worse']],
  ['failed', ['!', 'worse']],
  ['improved', ['✓', 'better']],
  ['needs a look', ['!', 'look']],
  ['inconclusive', ['?', 'unsure']],
  ['accepted', ['~', 'unsure']],
  ['unchanged', ['=', '']],
  ['added', ['+', '']],
  ['removed', ['−', '']],
  ['incomparable', ['≠', '']],
]);

/** @param {{verdict: string, needs_look: boolean}} comparison */
function outcomeOf(comparison) {
  return comparison.needs_look ? 'needs a look' : comparison.verdict;
}

/** @param {ComparisonRow} row */
function needsLook(row) {
  return row.gates && Boolean(row.doubt) && !row.waived;
}

/** @param {string} verdict of a comparison or of a row */
function verdictPill(verdict) {
  const [symbol, tone] = VERDICT_LOOKS.get(verdict) ?? ['', ''];
  return html('span', { class: `pill ${tone}` }, `${symbol} ${verdict}`);
}

/** @param {PullRequest} pull */
function pullOrigin({ branch, author }) {
  return [branch && html('code', {}, branch), branch && author && ' ', author && `by ${author}`];
}

/**
 * An end that JSON gives as null is unbounded.
 * @param {ComparisonRow} row
 * @returns {[number, number] | null}
 */
function intervalOf(row) {
  const change = changeOf(row);
  if (change === null) return null;
  if (!Number.isFinite(change)) return [change, change];
  return [row.interval[0] ?? -Infinity, row.interval[1] ?? Infinity];
}

/** @param {ComparisonRow} row */
function changeOf(row) {
  if (!row.infinite_change) return row.change;
  return row.infinite_change === '+' ? Infinity : -Infinity;
}

/**
 * How far from zero the scale reaches when it shows only the thresholds' surroundings.
 * @param {ComparisonRow[]} rows
 */
function nearReach(rows) {
  return 5 * extent([0.01, ...rows.map((row) => row.threshold)])[1];
}

/**
 * Wide enough for every change and threshold. A long interval may run off its end.
 * @param {ComparisonRow[]} rows
 * @returns {[number, number]}
 */
function wholeRange(rows) {
  const [least, most] = extent([-0.01, 0.01,
    ...rows.flatMap((row) => [row.change ?? 0, row.threshold, -row.threshold])]);
  const [lowest, highest] = extent(
    [least, most, ...rows.flatMap((row) => intervalOf(row) ?? []).filter(Number.isFinite)]);
  const span = most - least;
  return [Math.max(lowest, least - span / 2) - span * 0.06,
    Math.min(highest, most + span / 2) + span * 0.06];
}

/**
 * @param {ComparisonRow[]} rows
 * @returns {Scale}
 */
function intervalScale(rows) {
  const reach = nearReach(rows) * 1.1;
  const scale = linearScale(viewSetting('span') === 'near' ? [-reach, reach] : wholeRange(rows),
    'ratio', innerWidth < 600 ? 4 : 6);
  const ticks = scale.ticks.map(({ value }) =>
    ({ value, label: `${value > 0 ? '+' : ''}${formatPercent(value)}`.replace('-', '−') }));
  return { ...scale, ticks };
}

/**
 * @param {Scale} scale
 * @param {ComparisonRow} row
 */
function intervalCell(scale, row) {
  const interval = intervalOf(row);
  if (!interval) return null;
  const tone = VERDICT_LOOKS.get(row.verdict)?.[1] ?? '';
  return markCell(scale,
    `${interval.map(formatChange).join(' to ')}; threshold ${formatPercent(row.threshold)}`,
    spanMark(scale, [-row.threshold, row.threshold], 0, MARK_HEIGHT, 'band'),
    ruleMark(scale, 0, 0, 'leader'),
    ruleMark(scale, row.higher_is_better ? -row.threshold : row.threshold, 0, 'threshold'),
    spanMark(scale, interval, 13, 4, `interval ${tone}`),
    svg('circle', {
      cx: percentAt(scale, row.change ?? interval[1]), cy: MARK_HEIGHT / 2, r: 4.5,
      class: `interval ${tone}`,
    }));
}

/**
 * The change is one of averages. Where slow calls move those and not the medians, it stands beside
 * the averages.
 * @param {ComparisonRow} row
 * @returns {[figures: string, remark: string]}
 */
function sideFigures({ base, head, unit, change, threshold, tail }) {
  if (!base && !head) return ['', ''];
  if (!base || !head) {
    return [[base, head].map((side) => formatValue(side?.value, unit)).join(' → '), ''];
  }
  const medians = [base.value, head.value];
  const means = [base.mean ?? base.value, head.mean ?? head.value];
  /** @param {number[]} sides */
  const gap = ([before, after]) => Math.abs(after / before - 1 - (change ?? NaN));
  /** @param {number[]} sides */
  const show = ([before, after]) => formatStep(before, after, unit);
  return gap(means) + threshold < gap(medians)
    ? [show(means), `averages; medians ${show(medians)}`] : [show(medians), tail ? 'medians' : ''];
}

/**
 * @param {ComparisonRow[]} rows
 * @param {(row: ComparisonRow) => Child} nameOf
 */
function intervalsTable(rows, nameOf) {
  const scale = intervalScale(rows);
  /** @param {ComparisonRow} row */
  const remark = (row) => [!row.gates && row.verdict === 'regressed' && 'does not block', row.note]
    .filter(Boolean).join('; ');
  return html('div', { class: 'intervals found' }, dataTable(rows, [
    {
      title: 'Benchmark',
      cell: (row) => [nameOf(row), metricTag(row), html('small', {}, remark(row)),
        onPhone(sideFigures(row).filter(Boolean).join(', '))],
    },
    {
      title: 'Verdict',
      cell: (row) => (needsLook(row) ? [verdictPill('needs a look'), html('small', {}, row.verdict)]
        : verdictPill(row.verdict)),
    },
    { title: axisCell(scale), class: 'chart', cell: (row) => intervalCell(scale, row) },
    {
      title: 'Change',
      class: 'number',
      cell: (row) => [formatChange(changeOf(row)), html('small', {},
        distinct(intervalOf(row) ?? []).length > 1
          && intervalOf(row)?.map(formatChange).join(' to '))],
    },
    {
      title: 'Base → head',
      class: 'number wide',
      cell: (row) => {
        const [figures, kind] = sideFigures(row);
        return [figures, kind && html('small', {}, kind),
          html('small', {}, row.rounds > 0 && formatCount(row.rounds, 'round'))];
      },
    },
  ]));
}

/**
 * Gives a row's name, as a link if the dashboard has its trend.
 * @param {Overview | undefined} overview
 * @param {string | null} commit to pin there
 */
function trendLinker(overview, commit) {
  const known = new Set(overview?.series.map(quantityKey));
  return (/** @type {Quantity} */ row) =>
    (known.has(quantityKey(row)) ? trendLink(row, { at: commit }) : benchmarkName(row.name));
}

/**
 * @param {string} title
 * @param {Comparison} comparison
 * @param {Overview} [overview]
 */
function intervalsCard(title, comparison, overview) {
  // Sizes and counts that stayed the same would bury the times.
  const worthShowing = (/** @type {ComparisonRow} */ row) =>
    row.metric === 'time' || row.verdict !== 'unchanged' || row.gates;
  const found = searched(comparison.benchmarks);
  const rows = viewSetting('rows') === 'all' ? found : found.filter(worthShowing);
  const thresholds = distinct(rows.filter((row) => row.gates).map((row) => row.threshold));
  const dwarfed = rows.some((row) => Math.abs(row.change ?? 0) > 2 * nearReach(rows));
  return card(title, 'The dot is the change of the average. The bar is its interval, which holds '
    + 'the true change with a confidence of at least 95%. A regression needs all of it beyond the '
    + `dashed threshold${thresholds.length === 1 ? ` of ${formatPercent(thresholds[0])}` : ''}.`,
  controls(
    dwarfed && choice('Span', 'span', [['whole', 'Whole range'], ['near', 'Near threshold']]),
    !found.every(worthShowing) && choice('Rows', 'rows', [['main', 'Main'], ['all', 'All rows']])),
  rows.length ? intervalsTable(rows, trendLinker(overview, comparison.head))
    : emptyNote('No benchmark to show.'));
}

/**
 * @param {Comparison} comparison
 * @param {ComparisonRow} row
 */
function causesCard(comparison, row) {
  /** @param {Cause} cause */
  const source = ({ file, line }) => {
    if (!file) return '';
    const text = line ? `${file}:${line}` : file;
    if (/^\/|(^|\/)\.\.\//.test(file)) return html('code', {}, text);
    const path = file.split('/').map(encodeURIComponent).join('/');
    return repositoryLink(`blob/${comparison.head}/${path}${line ? `#L${line}` : ''}`, text);
  };
  const causes = row.causes ?? [];
  const unit = causes[0]?.unit ?? 'count';
  /** @param {number} cost */
  const show = (cost) => formatValue(cost, unit);
  return card(['What changed in ', benchmarkName(row.name)],
    unit === 'ns'
      ? 'Time in each function and the libraries that it calls, for one operation.'
      : 'Instructions that each function runs itself, for one operation.',
    causes.length > 0 && dataTable(causes, [
      {
        title: 'Function',
        cell: (cause) => [html('code', {}, cause.function), onPhone(source(cause))],
      },
      { title: 'Source', class: 'wide', cell: source },
      { title: 'Base', class: 'number wide', cell: (cause) => show(cause.base) },
      { title: 'Head', class: 'number wide', cell: (cause) => show(cause.head) },
      {
        title: 'Difference',
        class: 'number',
        cell: ({ base, head }) => `${head < base ? '−' : '+'}${show(Math.abs(head - base))}`,
      },
    ], 8),
    // The SVG may come from a fork. As an image it can run no script and load nothing.
    row.flame_graph && html('div', { class: 'scrolls flame', tabindex: 0 }, html('img', {
      src: `data:image/svg+xml,${encodeURIComponent(row.flame_graph)}`,
      alt: `Flame graph of ${row.name}`,
    })));
}

/** @param {Comparison} comparison */
function verdictCounts(comparison) {
  const verdicts =
    comparison.benchmarks.map((row) => (needsLook(row) ? 'to look at' : row.verdict));
  return distinct(verdicts)
    .map((verdict) => `${verdicts.filter((each) => each === verdict).length} ${verdict}`)
    .join(' · ');
}

/** @param {Comparison} comparison */
function comparisonNotices(comparison) {
  return [
    ...comparison.errors.map((text) => html('p', { class: 'notice worse' }, `Error: ${text}`)),
    ...comparison.notes.map((text) => html('p', { class: 'notice' }, text))];
}

/**
 * @param {ComparisonFile} file
 * @param {Overview} [overview]
 */
function comparisonView({ headline, comparison }, overview) {
  const { benchmarks: rows, drift, anchor, pull } = comparison;
  const sinceAnchor = drift && intervalsCard(`Since the anchor ${anchor}`, drift, overview);
  /** @param {ComparisonRow} row */
  const blocks = (row) => (row.gates && row.verdict === 'regressed') || needsLook(row);
  const anchorBlocks = drift?.benchmarks.some(blocks) && !rows.some(blocks);
  return [
    pageHeading(['Comparison ', verdictPill(outcomeOf(comparison))],
      html('strong', { class: 'headline' }, headline),
      drift ? [`Against the base: ${verdictCounts(comparison)}`, html('br'),
        `Since the anchor: ${verdictCounts(drift)}`] : verdictCounts(comparison)),
    html('section', { class: 'card' }, factList([
      ['Pull request', pull && [repositoryLink(`pull/${pull.number}`, `#${pull.number}`), ' ',
        pull.title, html('small', {}, pullOrigin(pull))]],
      ['Base', comparison.base_commit && commitLine(comparison.base_commit)],
      ['Head', comparison.head_commit && [commitLine(comparison.head_commit),
        comparison.head_is_dirty && ' (with uncommitted changes)']],
      ['Measured', [formatTime(comparison.measured_at),
        comparison.paired ? 'in paired rounds' : 'from stored results, not side by side']
        .filter(Boolean).join(', ')],
    ])),
    ...comparisonNotices(comparison),
    anchorBlocks && sinceAnchor,
    intervalsCard('Changes against the base', comparison, overview),
    ...rows.filter((row) => (row.causes?.length || row.flame_graph) && matchesSearch(row.name))
      .map((row) => causesCard(comparison, row)),
    !anchorBlocks && sinceAnchor,
    card('Testbed', '', testbedFacts(comparison.testbed), libraryFacts(comparison)),
  ];
}

/** @param {Overview} overview */
async function comparisonPage(overview) {
  return comparisonView(await loadData('comparisons', viewSetting('id') ?? ''), overview);
}

/** @param {Comparison} comparison */
function libraryFacts({ base_libraries: base, head_libraries: head }) {
  return base.length + head.length > 0 && factList([
    ['Libraries', head.join(', ')],
    ['Base had', base.filter((library) => !head.includes(library)).join(', ')]]);
}
