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
 */
function benchmarkHeading(quantity, page) {
  /** @type {[string, string, string][]} */
  const tabs = [['trend', 'Trend', trendAddress(quantity)],
    ['benchmark', 'Samples', samplesAddress(quantity)]];
  return [
    pageHeading(benchmarkName(quantity.name), `${metricTitle(quantity.metric)} · `,
      whichIsBetter(quantity)),
    html('nav', { class: 'tabs', 'aria-label': 'Views of this benchmark' },
      tabs.map(([key, text, href]) =>
        html('a', { href, 'aria-current': key === page && 'page' }, text))),
  ];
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
 * The ratios of a track, or the raw values of one of its testbeds.
 * @param {Series} series
 * @param {Track} track
 * @param {Commit[]} commits
 * @param {number | 'ratio' | 'all'} shown
 * @returns {TrendPoint[]}
 */
function trendPoints(series, track, commits, shown) {
  return track.at.flatMap((at, index) => {
    const ratio = track.ratio?.[index];
    if (shown === 'ratio' ? !ratio : shown !== 'all' && track.testbed[index] !== shown) return [];
    return {
      commit: commits[at],
      candle: candleAt(track, index, shown === 'ratio' && ratio ? ratio / track.raw[index] : 1),
      raw: candleAt(track, index, 1),
      testbed: series.testbeds[track.testbed[index]],
      group: track.group[index],
      changes: track === series.commits
        ? series.changes.filter((change) => change.commit === commits[at].sha) : [],
    };
  });
}

/**
 * What the reader has chosen to see, and the controls that choose it.
 * @param {Series} series
 */
function trendChoices(series) {
  const tracks = /** @type {const} */ (['commits', 'releases'])
    .filter((key) => series[key].at.length > (key === 'releases' ? 1 : 0));
  const over = tracks.find((key) => key === viewSetting('over')) ?? tracks[0] ?? 'releases';
  const track = series[over];
  const testbeds = distinct([...track.testbed].reverse());
  const byRatio = Boolean(track.ratio) && viewSetting('scale') !== 'raw';
  const testbed = viewChoice('testbed', [...testbeds.map(String), 'all']);
  /** @type {[string, string][]} */
  const testbedOptions = testbeds.map((at) => [String(at), testbedTitle(series.testbeds[at])]);
  /** @type {number | 'ratio' | 'all'} */
  const shown = byRatio ? 'ratio' : testbed === 'all' ? testbed : Number(testbed);
  const widgets = [
    choice('Over', 'over', tracks.map((key) => [key, key === 'commits' ? 'Commits' : 'Releases']),
      { from: null, to: null }),
    track.ratio && choice('Scale', 'scale', [['ratio', 'Ratio'], ['raw', 'Raw']]),
    !byRatio && testbeds.length > 1
      && menu('Testbed', 'testbed', [...testbedOptions, ['all', 'All testbeds, mixed']]),
    axisChoice(),
  ];
  return { over, shown, widgets };
}

/**
 * @param {Series} series
 * @param {TrendPoint} point
 * @param {boolean} byRatio
 */
function pointDetails(series, point, byRatio) {
  const { commit, raw } = point;
  const hasSamples = series.sampled.includes(commit.sha);
  return [
    html('p', {}, html('strong', { class: 'figure' },
      formatValue(point.candle.value, byRatio ? 'ratio' : series.unit, 4)),
    point.changes.map((change) => changePill(series, change)), commitLine(commit)),
    html('p', { class: 'muted' },
      hasSamples && [html('a', { href: samplesAddress(series, commit.sha) }, 'Samples'), ' · '],
      [formatDate(commit.date), (byRatio || raw.low < raw.high) && candleText(raw, series.unit),
        point.testbed.cpu].filter(Boolean).join(' · ')),
  ];
}

/** @param {Series} series */
function changePointsCard(series) {
  /** @param {Change} change */
  const address = (change) => trendAddress(series, { at: change.commit });
  const table = dataTable(series.changes, [
    {
      title: 'Change',
      cell: (change) => html('a', { href: address(change) }, changePill(series, change)),
    },
    { title: 'Kind', class: 'wide', cell: (change) => (change.drift ? 'drift' : 'step') },
    { title: 'Commit', cell: changePlace },
    { title: 'Date', class: 'wide number muted', cell: (change) => formatDate(change.date) },
  ], 10);
  return card('Change points', 'Newest first.',
    series.changes.length ? table : emptyNote('No lasting change was found.'));
}

/** @param {Series} series */
function readmeCard(series) {
  const page = new URL(trendAddress(series), location.href);
  const images = ['badge', 'chart'].map((kind) => {
    const source = new URL(`${kind}s/${series.id}.svg`, location.href).href;
    const markdown = `[![${kind}](${source})](${page.href.replace(/[()]/g,
      (bracket) => `%${bracket.charCodeAt(0).toString(16)}`)})`;
    const field = html('input', { readonly: true, value: markdown, 'aria-label': `The ${kind}` });
    field.onfocus = () => field.select();
    return [html('img', { src: source, alt: `The ${kind} of this benchmark` }), field];
  });
  return html('details', { class: 'card embed' },
    html('summary', {}, 'A badge and a chart for your README'), images);
}

/** @param {Overview} overview */
async function trendPage(overview) {
  const { summary, metrics } = seriesInView(overview);
  const [series, commits] = await loadTrend(summary.id);
  const { over, shown, widgets } = trendChoices(series);
  const points = trendPoints(series, series[over], commits[over], shown);
  const byRatio = shown === 'ratio';
  const caption = [
    byRatio && 'Each commit is timed beside a reference commit, so the machine cancels out.',
    points.length < series[over].at.length
      && `${series[over].at.length - points.length} more have ${byRatio ? 'only raw results'
        : 'results from other testbeds'}.`,
    series[over].low && 'A candle’s body holds the middle 60% of the samples; its wick, all.',
  ].filter(Boolean).join(' ');
  /** @param {TrendPoint} point */
  const csvRow = ({ commit, raw, candle }) => [commit.sha, series.name, raw.value, series.unit,
    series.metric, raw.low, raw.open, raw.close, raw.high, byRatio ? candle.value : null];
  return [
    ...benchmarkHeading(series, 'trend'),
    controls(metricChoice(metrics), widgets,
      downloadButton('Download CSV', `${series.id}.csv`, () => toCsv([
        'commit benchmark value unit metric low open close high ratio'.split(' '),
        ...points.map(csvRow)]))),
    card(`${byRatio ? 'Relative to the reference' : 'Measured'}, over `
      + formatCount(points.length, over === 'commits' ? 'commit' : 'release'), caption,
    candleChart(points, { ...series, unit: byRatio ? 'ratio' : series.unit }, over === 'releases',
      (point) => pointDetails(series, point, byRatio))),
    changePointsCard(series),
    readmeCard(series),
  ];
}
