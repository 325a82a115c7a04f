// The table of releases by benchmark.

const RELEASES_AT_FIRST = 8;
const RELEASE_LEGEND = 'Colour marks the changes that wick release --stored establishes, and ? '
  + 'those too close to call. Results timed beside a reference commit are corrected for their '
  + 'machine.';

/** @type {Map<string | undefined, string>} */
const RELEASE_REMARKS = new Map([['inconclusive', ' ?'], ['accepted', ' accepted']]);

/**
 * @param {Releases['series'][number]} series
 * @param {number} index
 */
function releaseCell(series, index) {
  const [value, change = null, verdict] = series.cells[index];
  const text = formatValue(value, series.unit);
  if (verdict === 'regressed' || verdict === 'improved') {
    return html('span', { class: `release ${verdictTone(verdict)}` },
      text, html('small', {}, changePhrase(series, { change, verdict })));
  }
  const remark = RELEASE_REMARKS.get(verdict) ?? '';
  return html('span', { class: 'release', title: verdict ?? '' }, text,
    html('small', {}, verdict && formatChange(change ?? Infinity) + remark));
}

/**
 * @param {Commit} release
 * @param {Commit} base what it is judged against, which a backport between them is not
 */
function releaseHeading(release, base) {
  return [repositoryLink(`commit/${release.sha}`, commitTitle(release)),
    html('small', {}, base.sha !== release.sha && html('a',
      { href: pairAddress(commitTitle(base), commitTitle(release)) },
      `from ${commitTitle(base)}`))];
}

async function releasesPage() {
  /** @type {Releases} */
  const { releases, bases, series } = await loadData('releases');
  if (!releases.length) {
    return [pageHeading('Releases'), emptyNote('No tag has been measured. ',
      html('code', {}, "wick run --tags 'v*'"), ' measures them all.')];
  }
  const found = searched(series);
  const metrics = metricsOf(found);
  const shown = found.filter((row) => row.metric === viewChoice('metric', metrics));
  const newestFirst = [...releases.keys()].reverse()
    .slice(0, viewSetting('releases') === 'all' ? Infinity : RELEASES_AT_FIRST);
  const table = dataTable(shown, [
    { title: 'Benchmark', class: 'sticky', cell: (row) => trendLink(row, { over: 'releases' }) },
    ...newestFirst.map((index) => ({
      title: releaseHeading(releases[index], releases[bases[index]]),
      class: 'number',
      cell: (/** @type {Releases['series'][number]} */ row) => releaseCell(row, index),
    })),
  ]);
  return [
    pageHeading('Releases', `${formatCount(releases.length, 'tag')}, highest version first`),
    controls(metricChoice(metrics), releases.length > RELEASES_AT_FIRST && choice('Releases',
      'releases', [['latest', `Latest ${RELEASES_AT_FIRST}`], ['all', 'All']])),
    shown.length ? card('Medians, and the change from the release that each follows',
      RELEASE_LEGEND, searchResults(table)) : emptyNote('No benchmark matches this search.'),
  ];
}
