// The table of releases by benchmark.

const RELEASES_AT_FIRST = 8;
/** A smaller difference between two releases is shown without emphasis. */
const NOTABLE_CHANGE = 0.02;

/**
 * @param {Releases['series'][number]} series
 * @param {number} index
 */
function releaseCell(series, index) {
  const change = series.changes[index];
  const notable = change !== null && Math.abs(change) >= NOTABLE_CHANGE;
  const tone = notable && (worsening(series, change) > 0 ? 'worse' : 'better');
  const arrow = notable ? `${change > 0 ? '▲' : '▼'} ` : '';
  return html('span', { class: `release ${tone || ''}`, title: notable && changeWord(series, change) },
    formatValue(series.values[index], series.unit),
    html('small', {}, change !== null && arrow + formatChange(change)));
}

async function releasesPage() {
  /** @type {Releases} */
  const { releases, series } = await loadData('releases');
  if (!releases.length) {
    return [pageHeading('Releases'), emptyNote('No tag has been measured. ',
      html('code', {}, "wick run --tags 'v*'"), ' measures them all.')];
  }
  const found = series.filter((row) => matchesSearch(`${row.name} ${row.metric}`));
  const metrics = metricsOf(found);
  const shown = found.filter((row) => row.metric === viewChoice('metric', metrics));
  const newestFirst = [...releases.keys()].reverse()
    .slice(0, viewSetting('releases') === 'all' ? Infinity : RELEASES_AT_FIRST);
  const table = dataTable(shown, [
    { title: 'Benchmark', class: 'sticky', cell: (row) => trendLink(row, { over: 'releases' }) },
    ...newestFirst.map((index) => ({
      title: repositoryLink(`commit/${releases[index].sha}`, commitTitle(releases[index])),
      class: 'number',
      cell: (/** @type {Releases['series'][number]} */ row) => releaseCell(row, index),
    })),
  ]);
  return [
    pageHeading('Releases', `${formatCount(releases.length, 'tag')}, highest version first`),
    controls(metricChoice(metrics), releases.length > RELEASES_AT_FIRST && choice('Releases',
      'releases', [['latest', `Latest ${RELEASES_AT_FIRST}`], ['all', 'All']])),
    shown.length ? card('Medians, and the change from the release before',
      'A change comes from paired ratios where there are any, and is left out across testbeds '
      + 'where there are none.', table) : emptyNote('No benchmark matches this search.'),
  ];
}
