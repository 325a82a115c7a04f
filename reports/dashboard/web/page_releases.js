// The table of releases by benchmark.

const RELEASES_AT_FIRST = 8;

/**
 * @param {Releases['series'][number]} series
 * @param {number} index
 * @param {number} threshold a smaller change is shown without emphasis
 */
function releaseCell(series, index, threshold) {
  const [value, change] = series.cells[index];
  const text = formatValue(value, series.unit);
  if (change === null || Math.abs(change) < threshold) {
    return html('span', { class: 'release' }, text,
      html('small', {}, change !== null && formatChange(change)));
  }
  const verdict = (series.higher_is_better ? change < 0 : change > 0) ? 'regressed' : 'improved';
  return html('span', { class: `release ${verdictTone(verdict)}` },
    text, html('small', {}, changePhrase(series, { change, verdict })));
}

async function releasesPage() {
  /** @type {Releases} */
  const { releases, series, threshold } = await loadData('releases');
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
      cell: (/** @type {Releases['series'][number]} */ row) =>
        releaseCell(row, index, threshold),
    })),
  ]);
  return [
    pageHeading('Releases', `${formatCount(releases.length, 'tag')}, highest version first`),
    controls(metricChoice(metrics), releases.length > RELEASES_AT_FIRST && choice('Releases',
      'releases', [['latest', `Latest ${RELEASES_AT_FIRST}`], ['all', 'All']])),
    shown.length ? card('Medians, and the change from the release before',
      'Results timed beside a reference commit are corrected for their machine. Others compare '
      + 'only within one testbed.', table) : emptyNote('No benchmark matches this search.'),
  ];
}
