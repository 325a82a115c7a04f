// The overview: the latest state, and recent changes, worst first.

/** @typedef {{series: SeriesSummary, change: Change}} SeriesChange */

/** @param {SeriesChange} item */
function changeWorsening({ change }) {
  return Math.abs(change.change ?? Infinity) * (change.verdict === 'regressed' ? 1 : -1);
}

/**
 * @param {SeriesSummary[]} allSeries
 * @param {number} reach in commits
 */
function recentChanges(allSeries, reach) {
  return allSeries
    .flatMap((series) => series.changes.map((change) => ({ series, change })))
    .filter(({ change }) => change.age < reach)
    .sort((one, other) => changeWorsening(other) - changeWorsening(one));
}

/**
 * @param {Overview} overview
 * @param {SeriesChange[]} changes
 */
function overviewTiles(overview, changes) {
  const worse = changes.filter(({ change }) => change.verdict === 'regressed');
  const better = changes.filter(({ change }) => change.verdict === 'improved').reverse();
  /** @param {SeriesChange[]} items */
  const largest = ([first]) => (first
    ? `largest ${formatChange(first.change.change ?? Infinity)}` : 'none found');
  const metrics = metricsOf(overview.series);
  return tiles([
    {
      label: 'Benchmarks',
      value: distinct(overview.series.map((series) => series.name)).length.toLocaleString('en'),
      detail: formatCount(metrics.length, 'metric'),
    },
    {
      label: 'Commits measured',
      value: overview.commit_count.toLocaleString('en'),
      detail: formatCount(overview.release_count, 'release'),
    },
    {
      label: 'Changes for the worse',
      value: html('span', { class: worse.length > 0 && 'worse' }, String(worse.length)),
      detail: largest(worse),
    },
    {
      label: 'Changes for the better',
      value: html('span', { class: better.length > 0 && 'better' }, String(better.length)),
      detail: largest(better),
    },
  ]);
}

/**
 * @param {Overview} overview
 * @param {SeriesChange[]} changes
 */
function changesCard(overview, changes) {
  const table = dataTable(changes, [
    {
      title: 'Benchmark',
      cell: ({ series, change }) =>
        [trendLink(series, { at: change.commit }), metricTag(series)],
    },
    { title: 'Change', cell: ({ series, change }) => changePill(series, change) },
    { title: 'Commit', class: 'wide', cell: ({ change }) => changePlace(change) },
    {
      title: 'Date', class: 'wide number muted', cell: (row) => formatDate(row.change.date),
    },
  ], 8);
  return card('Recent changes', 'Lasting changes of level, worst first.',
    controls(choice('Reach', 'changes',
      [['recent', `Last ${overview.recent_commits} commits`], ['all', 'Further back']])),
    changes.length ? table : emptyNote('No lasting change was found.'));
}

/** @param {SeriesSummary[]} allSeries */
function latestCard(allSeries) {
  if (!allSeries.length) return emptyNote('No benchmark matches this search.');
  const metrics = metricsOf(allSeries);
  const metric = viewChoice('metric', metrics);
  const shown = allSeries.filter((series) => series.metric === metric);
  const hasHistory = shown.some((series) => series.recent.length > 1);
  return card('Latest results',
    'Medians. One that was timed beside a reference commit is corrected for its machine.',
    controls(metricChoice(metrics)),
    dataTable(shown, [
      {
        title: 'Benchmark',
        cell: (series) => [
          html('a', { href: hasHistory ? trendAddress(series) : samplesAddress(series) },
            benchmarkName(series.name)),
          series.last_seen
            && html('small', {}, `last measured at ${shortSha(series.last_seen)}`)],
      },
      hasHistory && { title: 'Trend', class: 'spark-cell', cell: (row) => sparkline(row.recent) },
      { title: 'Latest', class: 'number', cell: (row) => formatValue(row.value, row.unit) },
      hasHistory && {
        title: 'Last change',
        class: 'wide number',
        cell: (series) => (series.changes.length ? changePill(series, series.changes[0])
          : html('span', { class: 'muted' }, 'none')),
      },
    ]));
}

/** @param {Overview} overview */
function overviewPage(overview) {
  if (!overview.head || !overview.series.length) {
    if (overview.stamp) return [pageHeading(overview.project), firstUploadNote(overview)];
    return [pageHeading(overview.project), emptyNote('Nothing on the main line has been measured. ',
      'Run ', html('code', {}, 'wick run HEAD'), ', then write this report again.')];
  }
  const found = overview.series.filter((row) => matchesSearch(`${row.name} ${row.metric}`));
  const changes = recentChanges(found,
    viewSetting('changes') === 'all' ? Infinity : overview.recent_commits);
  const searching = Boolean(viewSetting('q'));
  const hasHistory = overview.commit_count > 1;
  const date = formatDate(overview.head.date);
  return [
    pageHeading(overview.project, commitLine(overview.head), date && ` · ${date}`),
    !searching && overviewTiles(overview, changes),
    !hasHistory && !searching && emptyNote('One commit makes no trend yet. ',
      html('code', {}, "wick run --tags 'v*'"), ' or ', html('code', {}, 'wick run A..B'),
      ' measures the past.'),
    hasHistory && (!searching || changes.length > 0) && changesCard(overview, changes),
    latestCard(found),
  ];
}
