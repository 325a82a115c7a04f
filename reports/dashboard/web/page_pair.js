// Any two releases or commits, side by side.

const SUGGESTED_COMMITS = 200;
const SMALL_NEWS = ['inconclusive', 'incomparable', 'unchanged'];

/**
 * The index of the commit that a tag, or the start of a SHA, names.
 * @param {Commit[]} commits
 * @param {string} typed
 */
function findCommit(commits, typed) {
  const tagged = commits.findIndex(({ tags }) => tags?.includes(typed));
  if (tagged >= 0) return tagged;
  const found = commits.filter(({ sha }) => sha.startsWith(typed.toLowerCase()));
  if (found.length === 1) return commits.indexOf(found[0]);
  throw new Error(found.length ? `Several commits start with “${typed}”: give more of the SHA.`
    : `No release or commit of the main line called “${typed}” has been measured.`);
}

/**
 * @param {Commits} commits
 * @param {{base: string, head: string}} names
 */
function pairForm({ commits, releases }, names) {
  const suggested = [...commits.slice(-SUGGESTED_COMMITS).filter(({ tags }) => !tags), ...releases];
  /** @param {'base' | 'head'} side */
  const field = (side) => html('input', {
    name: side, value: names[side], list: 'commits', required: true, autocomplete: 'off',
    spellcheck: 'false', placeholder: 'Tag or SHA', 'data-focus': side,
  });
  const [base, head] = [field('base'), field('head')];
  const form = html('form', { class: 'controls' },
    html('label', {}, 'Base ', base), html('label', {}, 'Head ', head),
    html('button', {}, 'Compare'),
    html('datalist', { id: 'commits' }, suggested.reverse().map((commit) =>
      html('option', { value: commitTitle(commit) }, commit.subject))));
  form.onsubmit = (event) => {
    event.preventDefault();
    changeView({ base: base.value.trim(), head: head.value.trim() });
  };
  return form;
}

/**
 * @param {Overview} overview
 * @param {ComparisonFile} file
 */
function judgedPair(overview, { comparison }) {
  /** @param {ComparisonRow} row */
  const lateness = (row) => (needsLook(row) ? -1 : SMALL_NEWS.indexOf(row.verdict));
  const benchmarks = [...comparison.benchmarks]
    .sort((one, other) => lateness(one) - lateness(other));
  return [...comparisonNotices(comparison),
    intervalsCard(verdictCounts({ ...comparison, benchmarks }), { ...comparison, benchmarks },
      overview)];
}

/**
 * Every site has the verdicts on a release and the one that it follows, though not their intervals.
 * @param {Releases} all
 * @param {number} index
 */
function releasePair({ releases, bases, series }, index) {
  /** @param {Releases['series'][number]} row */
  const lateness = ({ cells }) => SMALL_NEWS.indexOf(cells[index][2] ?? 'incomparable');
  /** @param {Releases['series'][number]} row */
  const size = ({ cells }) => Math.abs(cells[index][1] ?? 0);
  const rows = series.filter(({ cells }) => (cells[index][0] ?? cells[bases[index]][0]) !== null)
    .sort((one, other) => lateness(one) - lateness(other) || size(other) - size(one));
  const table = dataTable(searched(rows), [
    {
      title: 'Benchmark',
      cell: (row) => [trendLink(row, { at: releases[index].sha }), metricTag(row)],
    },
    {
      title: 'Base',
      class: 'number',
      cell: (row) => formatValue(row.cells[bases[index]][0], row.unit),
    },
    { title: 'Head', class: 'number', cell: (row) => releaseCell(row, index) },
  ]);
  return [card('Medians, and the verdicts', RELEASE_LEGEND, searchResults(table))];
}

/**
 * Each series' point at that commit.
 * @param {Pairs} pairs
 * @param {number} commit
 */
async function loadValues(pairs, commit) {
  /** @type {Values} */
  const { series } = await loadData('values', String(Math.floor(commit / pairs.commits_per_file)));
  return new Map(series.flatMap(({ id, points }) => points.filter(([at]) => at === commit)
    .map(([, group, value]) => /** @type {const} */ ([id, { group, value }]))));
}

/**
 * For a pair that a static site has no verdicts on: the values, and the change points between.
 * @param {Overview} overview
 * @param {Pairs} pairs
 * @param {Commit[]} commits
 * @param {number[]} ends
 */
async function unjudgedPair(overview, pairs, commits, ends) {
  const [base, head] = ends.map((index) => commits[index]);
  const values = await Promise.all(ends.map((index) => loadValues(pairs, index)));
  const isOnLine = !base.off_line && !head.off_line;
  const between = new Set(commits.slice(ends[0] + 1, ends[1] + 1).map(({ sha }) => sha));
  /** @type {Map<string, AlertChange[]>} */
  const changes = new Map();
  for (const alert of isOnLine ? await loadAlerts() : []) {
    for (const change of between.has(alert.commit) ? alert.changes : []) {
      changes.set(quantityKey(change), [change, ...changes.get(quantityKey(change)) ?? []]);
    }
  }
  const rows = overview.series.map((series) => {
    const [before, after] = values.map((side) => side.get(series.id));
    const change = before && after && before.group === after.group
      ? (after.value - before.value) / Math.abs(before.value) : null;
    return { ...series, before, after, change, changes: changes.get(quantityKey(series)) ?? [] };
  }).filter(({ before, after }) => before || after).sort((one, other) =>
    Math.sign(other.changes.length) - Math.sign(one.changes.length)
    || Math.abs(other.change || 0) - Math.abs(one.change || 0));
  /** @param {typeof rows[number]} row */
  const found = (row) => row.changes.map((change) =>
    html('a', { href: trendAddress(row, changeSettings(change)) }, changePill(row, change)));
  // SHAs, since a tag may mean something to a shell.
  const notice = html('div', { class: 'notice' },
    'This site holds no verdicts on these two. To get them, run this in a clone that has the ',
    'results, which ', html('code', {}, 'wick sync'), ' fetches. It builds and measures nothing.',
    html('pre', {}, html('code', {}, `wick release --stored ${base.sha} ${head.sha}`)));
  return [notice, card(isOnLine ? 'Medians, and the change points between them' : 'Medians',
    'A difference alone may be noise.',
    searchResults(dataTable(searched(rows), [
      {
        title: 'Benchmark',
        cell: (row) => [trendLink(row, { at: head.sha }), metricTag(row), onPhone(found(row))],
      },
      isOnLine && { title: 'Change points', class: 'wide', cell: found },
      { title: 'Base', class: 'number', cell: (row) => formatValue(row.before?.value, row.unit) },
      { title: 'Head', class: 'number', cell: (row) => formatValue(row.after?.value, row.unit) },
      {
        title: 'Difference',
        class: 'number muted',
        cell: (row) => (row.before && row.after && row.change === null ? 'not comparable'
          : formatChange(row.change)),
      },
    ])))];
}

/**
 * @param {Overview} overview
 * @param {Commit[]} commits
 * @param {{base: string, head: string}} names
 */
async function pairContent(overview, commits, names) {
  const ends = [names.base, names.head].map((name) => findCommit(commits, name));
  if (ends[0] === ends[1]) throw new Error('Both are the same commit. Choose two.');
  /** @type {Pairs | null} */
  const pairs = overview.stamp ? null : await loadData('pairs');
  /** @param {number[]} indices */
  const nameOf = (indices) => indices.map((index) => commits[index].sha).join('-');
  /** @param {number[]} indices */
  const hasFile = (indices) => !pairs || pairs.judged.includes(nameOf(indices));
  /** @type {Releases | null} */
  const tags = !hasFile(ends) && ends.every((index) => commits[index].tags)
    ? await loadData('releases') : null;
  /** @param {number[]} indices */
  const releaseOf = ([base, head]) => tags?.releases.findIndex(({ sha }, index) =>
    sha === commits[head].sha && tags.releases[tags.bases[index]].sha === commits[base].sha) ?? -1;
  /** @param {number[]} indices */
  const isJudged = (indices) => hasFile(indices) || releaseOf(indices) >= 0;
  const isTurned = !isJudged(ends) && (isJudged([ends[1], ends[0]]) || ends[0] > ends[1]);
  if (isTurned) ends.reverse();
  const verdicts = async () => {
    if (!pairs || hasFile(ends)) return judgedPair(overview, await loadData('pairs', nameOf(ends)));
    return tags && isJudged(ends) ? releasePair(tags, releaseOf(ends))
      : unjudgedPair(overview, pairs, commits, ends);
  };
  return [
    html('section', { class: 'card' }, factList([
      ['Base', [commitLine(commits[ends[0]]), isTurned && ' (the older comes first)']],
      ['Head', commitLine(commits[ends[1]])]])),
    ...await verdicts(),
  ];
}

/** @param {Overview} overview */
async function pairPage(overview) {
  const heading = pageHeading('Side by side', 'Any two releases or commits, changed rows first');
  /** @type {Commits} */
  const all = await loadData('commits');
  const { head } = overview;
  if (!head || all.commits.length < 2) {
    return [heading, emptyNote('This takes two measured commits. ',
      html('code', {}, 'wick run A..B'), ' measures the past.')];
  }
  const earlier = [...all.commits, ...all.releases].filter(({ sha }) => sha !== head.sha);
  /** @param {Commit} commit */
  const title = (commit) => commit.tags?.[0] ?? commit.sha.slice(0, 10);
  const names = {
    base: viewSetting('base') ?? title(earlier[earlier.length - 1]),
    head: viewSetting('head') ?? title(head),
  };
  return [heading, pairForm(all, names),
    ...await pairContent(overview, all.commits, names).catch((problem) =>
      [emptyNote(problem.message)])];
}
