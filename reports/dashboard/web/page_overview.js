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
  const open = changes.filter(({ change }) => change.state === 'open');
  const worse = open.filter(({ change }) => change.verdict === 'regressed');
  const better = open.filter(({ change }) => change.verdict === 'improved').reverse();
  /** @param {SeriesChange[]} items */
  const largest = ([first]) => (first
    ? `largest ${formatChange(first.change.change ?? Infinity)}` : 'none open');
  return tiles([
    {
      label: 'Benchmarks',
      value: distinct(overview.series.map((series) => series.name)).length.toLocaleString('en'),
      detail: `${formatCount(overview.commit_count, 'commit')}, `
        + formatCount(overview.release_count, 'release'),
    },
    {
      label: 'Open alerts',
      value: html('a', { href: pageAddress('alerts'), class: overview.open_alerts > 0 && 'worse' },
        String(overview.open_alerts)),
      detail: 'for the worse, of any age',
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
  const open = changes.filter(({ change }) => change.state === 'open');
  const dealtWith = changes.length - open.length;
  const table = dataTable(open, [
    {
      title: 'Benchmark',
      cell: ({ series, change }) => [trendLink(series, changeSettings(change)), metricTag(series),
        onPhone(changePlace(change))],
    },
    { title: 'Change', cell: ({ series, change }) => changePill(series, change) },
    { title: 'Commit', class: 'wide', cell: ({ change }) => changePlace(change) },
    { title: 'Date', class: 'wide number muted', cell: (row) => formatDate(row.change.date) },
    { title: 'Alert', class: 'number', cell: ({ change }) => alertLink(change) },
  ], 8);
  return card('Recent changes', ['Lasting changes of level that are open, worst first. ',
    dealtWith > 0 && html('a', { href: pageAddress('alerts', { state: 'all' }) },
      `${dealtWith} more ${dealtWith === 1 ? 'is' : 'are'} triaged or recovered.`)],
    controls(choice('Reach', 'changes',
      [['recent', `Last ${overview.recent_commits} commits`], ['all', 'Further back']])),
    open.length ? table : emptyNote(dealtWith ? 'None is open.' : 'No lasting change was found.'));
}

/** @param {Overview} overview */
function failuresCard(overview) {
  const failures = overview.failures.filter(({ name }) => matchesSearch(name));
  const withTrend = new Set(overview.series.map(({ name }) => name));
  return failures.length > 0 && card('Failing', 'These gave no result when last tried.',
    dataTable(failures, [
      {
        title: 'Benchmark',
        cell: ({ name, message, since }) => [
          withTrend.has(name)
            ? html('a', { href: pageAddress('trend', { name }) }, benchmarkName(name))
            : benchmarkName(name),
          html('small', { class: 'message worse' }, message), onPhone('since ', commitLine(since))],
      },
      { title: 'Since', class: 'wide', cell: ({ since }) => commitLine(since) },
      { title: 'For', class: 'number', cell: ({ commits }) => formatCount(commits, 'commit') },
    ], 8));
}

/** @param {SeriesSummary[]} allSeries */
function unconfirmedCard(allSeries) {
  const moves = allSeries
    .flatMap((series) => (series.unconfirmed && !series.last_seen && !series.failing
      ? { series, change: series.unconfirmed } : []))
    .sort((one, other) => changeWorsening(other) - changeWorsening(one));
  return moves.length > 0 && card('Unconfirmed',
    'Far from the results before, but too new to tell from a spike. The next commits will show.',
    dataTable(moves, [
      {
        title: 'Benchmark',
        cell: ({ series, change }) => [trendLink(series, changeSettings(change)), metricTag(series),
          onPhone(changePlace(change))],
      },
      { title: 'Change', cell: ({ series, change }) => unconfirmedPill(series, change) },
      { title: 'Commit', class: 'wide', cell: ({ change }) => changePlace(change) },
    ], 8));
}

/** @param {SeriesSummary} series */
function lastChangeCell(series) {
  if (series.unconfirmed) return unconfirmedPill(series, series.unconfirmed);
  const [last] = series.changes;
  if (!last) return html('span', { class: 'muted' }, 'none');
  return last.state === 'open' ? changePill(series, last)
    : html('span', { class: 'pill' }, `${changePhrase(series, last)}, ${last.state}`);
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
    searchResults(dataTable(shown, [
      {
        title: 'Benchmark',
        cell: (series) => [
          html('a', { href: hasHistory ? trendAddress(series) : samplesAddress(series) },
            benchmarkName(series.name)),
          series.last_seen
            && html('small', {},
              `last ${series.failing ? 'worked' : 'measured'} at ${shortSha(series.last_seen)}`)],
      },
      hasHistory && { title: 'Trend', class: 'spark-cell', cell: (row) => sparkline(row.recent) },
      {
        title: 'Latest',
        class: 'number',
        cell: (series) => (series.failing ? failingPill() : formatValue(series.value, series.unit)),
      },
      hasHistory && { title: 'Last change', class: 'wide number', cell: lastChangeCell },
    ])));
}

/** @param {Overview} overview */
function overviewPage(overview) {
  if (!overview.head || !(overview.series.length || overview.failures.length)) {
    if (overview.stamp) return [pageHeading(overview.project), firstUploadNote(overview)];
    return [pageHeading(overview.project), emptyNote('Nothing on the main line has been measured. ',
      'Run ', html('code', {}, 'wick run HEAD'), ', then write this report again.')];
  }
  const found = searched(overview.series);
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
    failuresCard(overview),
    unconfirmedCard(found),
    hasHistory && (!searching || changes.length > 0) && changesCard(overview, changes),
    overview.series.length > 0 && latestCard(found),
  ];
}
