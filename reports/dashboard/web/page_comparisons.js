// The list of comparisons, most of which are for pull requests.

const COMPARISONS_PER_PAGE = 50;

/**
 * "#12" finds that pull request alone, and not #120.
 * @param {ComparisonSummary} row
 */
function comparisonMatches(row) {
  const pull = row.pull;
  const [, number] = /(?:^|\s)#(\d+)(?:\s|$)/.exec(viewSetting('q') ?? '') ?? [];
  const name = pull ? [`#${pull.number}`, pull.title, pull.branch, pull.author] : [row.subject];
  // Short words would be found in one SHA or another by chance.
  const shas = /[\da-f]{7}/i.test(viewSetting('q') ?? '') ? [row.base, row.head] : [];
  return (!number || !pull || pull.number === Number(number))
    && matchesSearch([...name, ...shas, outcomeOf(row)].join(' '));
}

/** @param {ComparisonSummary[]} rows */
function comparisonsTable(rows) {
  /** @param {ComparisonSummary} row */
  const title = ({ pull, subject, head }) =>
    (pull ? `#${pull.number} ${pull.title ?? ''}` : subject || shortSha(head ?? 'unknown'));
  /** @param {ComparisonSummary} row */
  const origin = ({ pull, base, head }) => (pull ? pullOrigin(pull)
    : [base && shaLink(base), ' → ', head && shaLink(head)]);
  return searchResults(dataTable(rows, [
    {
      title: 'Pull request or commit',
      cell: (row) => [html('a', { href: pageAddress('comparison', { id: row.id }) }, title(row)),
        html('small', {}, origin(row)), onPhone(formatTime(row.measured_at))],
    },
    { title: 'Verdict', cell: (row) => verdictPill(outcomeOf(row)) },
    { title: 'Regressed', class: 'wide number', cell: (row) => String(row.regressed) },
    { title: 'Improved', class: 'wide number', cell: (row) => String(row.improved) },
    { title: 'Measured', class: 'wide number muted', cell: (row) => formatTime(row.measured_at) },
  ]));
}

async function comparisonsPage() {
  /** @type {{comparisons: ComparisonSummary[]}} */
  const { comparisons } = await loadData('comparisons');
  const heading = pageHeading('Comparisons',
    'Newest first. Search by number, title, branch, author, verdict or SHA.');
  const found = comparisons.filter(comparisonMatches);
  if (!found.length) {
    return [heading, comparisons.length ? emptyNote('No comparison matches this search.')
      : emptyNote('None has been recorded. ', html('code', {}, 'wick compare BASE HEAD'),
        ' makes one.')];
  }
  const lastPage = Math.ceil(found.length / COMPARISONS_PER_PAGE);
  const page = Math.min(lastPage, Math.max(1, parseInt(viewSetting('page') ?? '', 10) || 1));
  const first = (page - 1) * COMPARISONS_PER_PAGE;
  const shown = found.slice(first, first + COMPARISONS_PER_PAGE);
  /**
   * @param {string} text
   * @param {number} to
   */
  const turn = (text, to) => html('a',
    { href: to >= 1 && to <= lastPage && viewAddress({ page: String(to) }) }, text);
  return [heading, html('section', { class: 'card' }, comparisonsTable(shown)),
    html('nav', { class: 'pager', 'aria-label': 'Pages of the list' }, turn('Newer', page - 1),
      `${first + 1}–${first + shown.length} of ${found.length}`, turn('Older', page + 1))];
}
