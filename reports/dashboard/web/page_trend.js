// The trend of one metric of one benchmark.

/**
 * The series that the view names, and the other metrics of its benchmark.
 * @param {Overview} overview
 */
function seriesInView(overview) {
  const siblings = overview.series.filter((series) => series.name === viewSetting('name'));
  const metrics = metricsOf(siblings);
  const summary = siblings.find((series) => series.metric === viewChoice('metric', metrics));
  if (!summary) throw new Error(`This report has no benchmark “${viewSetting('name') ?? ''}”.`);
  return { summary, metrics };
}

/**
 * @param {Quantity} quantity
 * @param {string} page the one that is open
 * @param {string | null} commit the pinned one, which goes along to the other
 */
function benchmarkTabs(quantity, page, commit) {
  /** @type {[string, string, string][]} */
  const tabs = [['trend', 'Trend', trendAddress(quantity, { at: commit })],
    ['benchmark', 'Samples', samplesAddress(quantity, commit)]];
  return html('nav', { class: 'tabs', 'aria-label': 'Views of this benchmark' },
    tabs.map(([key, text, href]) =>
      html('a', { href, 'aria-current': key === page && 'page' }, text)));
}

/**
 * @param {Quantity} quantity
 * @param {HTMLElement} tabs
 */
function benchmarkHeading(quantity, tabs) {
  return [pageHeading(benchmarkName(quantity.name), `${metricTitle(quantity.metric)} · `,
    whichIsBetter(quantity)), tabs];
}

/**
 * @param {Overview} overview
 * @param {SeriesSummary} series
 */
function failureNotice(overview, series) {
  const failure = overview.failures.find(({ name }) => name === series.failing);
  return failure && html('p', { class: 'notice worse' },
    html('strong', {}, `Failing for ${formatCount(failure.commits, 'commit')}`), ', since ',
    commitLine(failure.since), `\n${failure.message}`);
}

/**
 * @param {Track} track
 * @param {number} index
 * @param {number} factor
 * @returns {Candle}
 */
function candleAt(track, index, factor) {
  /** @param {number[] | undefined} column */
  const read = (column) => (column ?? track.raw)[index] * factor;
  return {
    low: read(track.low), open: read(track.open), value: read(track.raw),
    close: read(track.close), high: read(track.high),
  };
}

/**
 * For each testbed, the one that stands for its machine: the newest that its values compare with.
 * @param {Series} series
 */
function machinesOf(series) {
  const machines = [...series.testbeds.keys()];
  for (const track of [series.releases, series.commits]) {
    const unlinked = [...track.at.keys()].filter((index) => !track.ratio?.[index]);
    const newest = new Map(unlinked.map((index) => [track.group[index], track.testbed[index]]));
    for (const index of unlinked) {
      machines[track.testbed[index]] = newest.get(track.group[index]) ?? track.testbed[index];
    }
  }
  return machines;
}

/**
 * The ratios of a track, or the raw values of one of its machines.
 * @param {Series} series
 * @param {Track} track
 * @param {Commit[]} commits
 * @param {number | 'ratio' | 'all'} shown
 * @returns {TrendPoint[]}
 */
function trendPoints(series, track, commits, shown) {
  const machines = machinesOf(series);
  const { unconfirmed } = series;
  const movedAt = commits.findIndex(({ sha }) => sha === unconfirmed?.commit);
  return track.at.flatMap((at, index) => {
    const [ratio, machine] = [track.ratio?.[index], machines[track.testbed[index]]];
    if (shown === 'ratio' ? !ratio : shown !== 'all' && machine !== shown) return [];
    /** @param {Change} change */
    const saw = ({ testbed }) =>
      track === series.commits && (testbed === undefined || machines[testbed] === machine);
    return {
      commit: commits[at],
      candle: candleAt(track, index, shown === 'ratio' && ratio ? ratio / track.raw[index] : 1),
      raw: candleAt(track, index, 1),
      testbed: series.testbeds[track.testbed[index]],
      group: track.group[index],
      changes: series.changes.filter((change) => change.commit === commits[at].sha && saw(change)),
      unconfirmed: unconfirmed && at >= movedAt && saw(unconfirmed) ? unconfirmed : undefined,
    };
  });
}

/**
 * Settles what the address leaves open, so that the chart holds the pinned commit, or else the
 * newest. It goes into the address, or the chart would change when the pin does.
 * @param {Series} series
 * @param {Track} track
 * @param {Commit[]} commits
 */
function settleTrendView(series, track, commits) {
  const machines = machinesOf(series);
  const pinned = track.at.findIndex((at) => commits[at].sha === viewSetting('at'));
  const newest = track.at.indexOf(track.at[track.at.length - 1]);
  const index = pinned < 0 ? newest : pinned;
  const named = machines[Number(viewSetting('testbed') ?? NaN)];
  const machine = named ?? machines[track.testbed[index]];
  if (track.ratio && !track.ratio[index] && !viewSetting('scale')) rememberView({ scale: 'raw' });
  if (viewSetting('testbed') !== 'all' && (named !== undefined || index !== newest)
    && distinct(track.testbed).length > 1) rememberView({ testbed: String(machine) });
  return distinct([track.testbed[newest], ...[...track.testbed].reverse()]
    .map((testbed) => machines[testbed]));
}

/**
 * What the reader has chosen to see, and the controls that choose it.
 * @param {Series} series
 * @param {Commits} commits
 */
function trendChoices(series, commits) {
  const tracks = /** @type {const} */ (['commits', 'releases'])
    .filter((key) => series[key].at.length > (key === 'releases' ? 1 : 0));
  const over = tracks.find((key) => key === viewSetting('over'))
    ?? tracks.find((key) => series[key].at.some((at) => commits[key][at].sha === viewSetting('at')))
    ?? tracks[0] ?? 'releases';
  if (over !== tracks[0]) rememberView({ over });
  const track = series[over];
  const machines = settleTrendView(series, track, commits[over]);
  const byRatio = Boolean(track.ratio) && viewSetting('scale') !== 'raw';
  const machine = viewChoice('testbed', [...machines.map(String), 'all']);
  /** @type {[string, string][]} */
  const machineOptions = machines.map((at) => [String(at), testbedTitle(series.testbeds[at])]);
  /** @type {number | 'ratio' | 'all'} */
  const shown = byRatio ? 'ratio' : machine === 'all' ? machine : Number(machine);
  const widgets = [
    choice('Over', 'over', tracks.map((key) => [key, key === 'commits' ? 'Commits' : 'Releases']),
      { from: null, to: null }),
    track.ratio && choice('Scale', 'scale', [['ratio', 'Ratio'], ['raw', 'Raw']]),
    !byRatio && machines.length > 1
      && menu('Machine', 'testbed', [...machineOptions, ['all', 'All machines, mixed']]),
    axisChoice(),
  ];
  return { over, shown, widgets };
}

/**
 * @param {Series} series
 * @param {TrendPoint} point
 * @param {string} unit the axis's
 * @param {number} reach
 */
function pointDetails(series, point, unit, reach) {
  const { commit, candle, raw } = point;
  const hasSamples = series.sampled.includes(commit.sha);
  return [
    html('p', {}, html('strong', { class: 'figure' }, candleFigures(candle, unit, reach).value),
      point.changes.map((change) => changePill(series, change)),
      point.unconfirmed && unconfirmedPill(series, point.unconfirmed),
      html('span', { class: 'subject' }, commitLine(commit))),
    html('p', { class: 'muted' },
      hasSamples && [html('a', { href: samplesAddress(series, commit.sha) }, 'Samples'), ' · '],
      [candle.low < candle.high && candleText(candle, unit, reach),
        unit !== series.unit && `measured as ${formatValue(raw.value, series.unit, 4)}`,
        formatDate(commit.date), point.testbed.cpu].filter(Boolean).join(' · ')),
  ];
}

/** @param {Series} series */
function changePointsCard(series) {
  /** @param {Change} change */
  const address = (change) => trendAddress(series, changeSettings(change));
  const table = dataTable(series.changes, [
    {
      title: 'Change',
      cell: (change) => html('a', { href: address(change) }, changePill(series, change)),
    },
    { title: 'Kind', class: 'wide', cell: (change) => (change.drift ? 'drift' : 'step') },
    {
      title: 'Commit',
      cell: (change) => [changePlace(change), change.testbed !== undefined
        && html('small', {}, `on ${testbedTitle(series.testbeds[change.testbed])}`)],
    },
    { title: 'Date', class: 'wide number muted', cell: (change) => formatDate(change.date) },
    { title: 'Alert', class: 'number', cell: alertLink },
  ], 10);
  return card('Change points', 'Newest first.',
    series.changes.length ? table : emptyNote('No lasting change was found.'));
}

/** @param {Overview} overview */
async function trendPage(overview) {
  const { summary, metrics } = seriesInView(overview);
  const [series, commits] = await loadTrend(summary.id);
  const { over, shown, widgets } = trendChoices(series, commits);
  const points = trendPoints(series, series[over], commits[over], shown);
  const byRatio = shown === 'ratio';
  const unit = byRatio ? 'ratio' : series.unit;
  const tabs = benchmarkTabs(series, 'trend', viewSetting('at'));
  const caption = [
    byRatio && 'Each commit is timed beside a reference commit, so the machine cancels out.',
    points.length < series[over].at.length
      && `${series[over].at.length - points.length} more have ${byRatio ? 'only raw results'
        : 'results from other machines'}.`,
    series[over].low && CANDLE_HELP,
  ].filter(Boolean).join(' ');
  /** @param {TrendPoint} point */
  const csvRow = ({ commit, raw, candle }) => [commit.sha, series.name, raw.value, series.unit,
    series.metric, raw.low, raw.open, raw.close, raw.high, byRatio ? candle.value : null];
  return [
    ...benchmarkHeading(series, tabs),
    failureNotice(overview, summary),
    controls(metricChoice(metrics), widgets,
      downloadButton('Download CSV', `${series.id}.csv`, () => toCsv([
        'commit benchmark value unit metric low open close high ratio'.split(' '),
        ...points.map(csvRow)]))),
    card(`${byRatio ? 'Relative to the reference' : 'Measured'}, over `
      + formatCount(points.length, over === 'commits' ? 'commit' : 'release'), caption,
    candleChart(points, { ...series, unit }, over === 'releases',
      (point, reach) => pointDetails(series, point, unit, reach),
      (sha) => tabs.replaceChildren(...benchmarkTabs(series, 'trend', sha).children))),
    changePointsCard(series),
    readmeCard(series),
  ];
}
