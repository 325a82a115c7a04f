// The pieces that pages are made of.

/**
 * @param {Content} title
 * @param {...Content} details
 */
function pageHeading(title, ...details) {
  return html('header', { class: 'page-heading' },
    html('h1', {}, title), html('p', { class: 'muted' }, ...details));
}

/**
 * @param {Content} title
 * @param {Content} caption
 * @param {...Content} body
 */
function card(title, caption, ...body) {
  return html('section', { class: 'card' },
    html('header', {}, html('h2', {}, title), html('p', { class: 'muted' }, caption)), ...body);
}

/** @param {...Content} text */
function emptyNote(...text) {
  return html('p', { class: 'empty' }, ...text);
}

/** @param {{label: string, value: Content, detail?: Content}[]} figures */
function tiles(figures) {
  return html('dl', { class: 'tiles' }, figures.map(({ label, value, detail }) => html('div', {},
    html('dt', {}, label), html('dd', { class: 'figure' }, value),
    html('dd', { class: 'muted' }, detail))));
}

/** @param {[string, Content][]} facts those without a value are left out */
function factList(facts) {
  return html('dl', { class: 'facts' }, facts.filter(([, value]) => value)
    .map(([label, value]) => [html('dt', {}, label), html('dd', {}, value)]));
}

/**
 * @template Row
 * @typedef {{title: Content, class?: string, cell: (row: Row) => Content}} Column
 */

const ROWS_AT_A_TIME = 100;

/**
 * A table whose first column heads the rows. A long one grows when the reader asks.
 * @template Row
 * @param {Row[]} rows
 * @param {(Column<Row> | false)[]} wanted
 * @param {number} firstRows
 */
function dataTable(rows, wanted, firstRows = ROWS_AT_A_TIME) {
  const columns = wanted.filter((column) => column !== false);
  const body = html('tbody');
  const more = html('button', { class: 'more' });
  /** @param {number} count */
  const grow = (count) => {
    for (const row of rows.slice(body.rows.length, body.rows.length + count)) {
      body.append(html('tr', {}, columns.map((column, index) => html(index ? 'td' : 'th',
        { class: column.class, scope: !index && 'row' }, column.cell(row)))));
    }
    more.textContent = `Show more (${rows.length - body.rows.length} left)`;
    more.hidden = body.rows.length === rows.length;
  };
  grow(firstRows);
  more.onclick = () => grow(ROWS_AT_A_TIME);
  const head = html('thead', {}, html('tr', {},
    columns.map((column) => html('th', { class: column.class, scope: 'col' }, column.title))));
  return html('div', { class: 'growing' },
    html('div', { class: 'scrolls' }, html('table', {}, head, body)), more);
}

/**
 * Marks the table whose first link Enter opens after a search.
 * @param {HTMLElement} table
 */
function searchResults(table) {
  table.classList.add('found');
  return table;
}

/**
 * A row of buttons that sets one setting of the view. The first option is the default.
 * @param {string} label
 * @param {string} key
 * @param {[value: string, text: string][]} options
 * @param {ViewChanges} alsoChange
 */
function choice(label, key, options, alsoChange = {}) {
  if (options.length < 2) return null;
  const chosen = viewChoice(key, options.map(([value]) => value));
  return html('div', { class: 'choice', role: 'group', 'aria-label': label },
    options.map(([value, text], index) => {
      const button = html('button',
        { 'aria-pressed': String(value === chosen), 'data-focus': `${key}-${index}` }, text);
      button.onclick = () => changeView({ [key]: value, ...alsoChange });
      return button;
    }));
}

/**
 * As `choice`, for options that are too many for buttons.
 * @param {string} label
 * @param {string} key
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 */
function menu(label, key, options, chosen = viewChoice(key, options.map(([value]) => value))) {
  if (options.length < 2) return null;
  const select = html('select', { 'aria-label': label, 'data-focus': key },
    options.map(([value, text]) => html('option', { value, selected: value === chosen }, text)));
  select.onchange = () => changeView({ [key]: select.value });
  return select;
}

/** @param {...Content} items */
function controls(...items) {
  return html('div', { class: 'controls' }, ...items);
}

/**
 * The metrics among `quantities`, time first; in a search, that of the best fit.
 * @param {Quantity[]} quantities
 */
function metricsOf(quantities) {
  const first = viewSetting('q') ? quantities[0]?.metric : 'time';
  return distinct(quantities.map((quantity) => quantity.metric))
    .sort((one, other) => Number(other === first) - Number(one === first));
}

/** @param {string[]} metrics */
function metricChoice(metrics) {
  const control = metrics.length > 6 ? menu : choice;
  return control('Metric', 'metric', metrics.map((metric) => [metric, metricTitle(metric)]));
}

function axisChoice() {
  return choice('Axis', 'axis', [['zero', 'From zero'], ['fit', 'Fit data']]);
}

/**
 * @param {Commit[]} commits
 * @param {string} chosen
 */
function commitMenu(commits, chosen) {
  return menu('Commit', 'commit', commits.map((commit) =>
    [commit.sha, `${commitTitle(commit)} ${(commit.subject ?? '').slice(0, 40)}`]), chosen);
}

/**
 * A name with its folders dimmed, which may wrap after a slash.
 * @param {string} text
 */
function benchmarkName(text) {
  const parts = text.split('/');
  return html('span', { class: 'name' }, parts.map((part, index) => (index < parts.length - 1
    ? [html('span', { class: index === 0 && 'muted' }, `${part}/`), html('wbr')] : [part])));
}

/**
 * @param {Quantity} quantity
 * @param {ViewChanges} settings
 */
function trendAddress(quantity, settings = {}) {
  return pageAddress('trend', { name: quantity.name, metric: quantity.metric, ...settings });
}

/**
 * @param {Quantity} quantity
 * @param {string | null} commit
 */
function samplesAddress(quantity, commit = null) {
  return pageAddress('benchmark', { name: quantity.name, metric: quantity.metric, commit });
}

/**
 * @param {Quantity} quantity
 * @param {ViewChanges} settings
 */
function trendLink(quantity, settings = {}) {
  return html('a', { href: trendAddress(quantity, settings) }, benchmarkName(quantity.name));
}

/**
 * The settings with which a trend shows that change.
 * @param {{commit: string, testbed?: number}} change
 */
function changeSettings(change) {
  return { at: change.commit, testbed: change.testbed?.toString() };
}

/**
 * @param {string} base a SHA or a tag
 * @param {string} head
 */
function pairAddress(base, head) {
  return pageAddress('compare', { base, head });
}

/**
 * What a phone shows in place of a column that it has no room for.
 * @param {...Content} content
 */
function onPhone(...content) {
  return html('small', { class: 'narrow' }, ...content);
}

/** @param {{metric: string}} quantity */
function metricTag(quantity) {
  return quantity.metric !== 'time' && html('span', { class: 'tag' }, metricTitle(quantity.metric));
}

/** @param {Commit} commit */
function commitTitle(commit) {
  return commit.tags?.[0] ?? shortSha(commit.sha);
}

/**
 * @param {string} path within the repository's web site
 * @param {string} text
 */
function repositoryLink(path, text) {
  const label = html('code', {}, text);
  return site.repository && /^https?:\/\//.test(site.repository)
    ? html('a', { href: `${site.repository}/${path}`, rel: 'noreferrer' }, label) : label;
}

/** @param {string} sha */
function shaLink(sha) {
  return repositoryLink(`commit/${encodeURIComponent(sha)}`, shortSha(sha));
}

/** @param {Commit} commit */
function commitLine(commit) {
  return html('span', { class: 'commit' }, shaLink(commit.sha),
    (commit.tags ?? []).map((tag) => html('span', { class: 'tag' }, tag)), ' ', commit.subject);
}

/**
 * Where a change happened: at one commit, or somewhere in a range.
 * @param {Omit<Change, 'age' | 'date'>} change
 */
function changePlace(change) {
  const commit = { sha: change.commit, subject: change.subject, tags: change.tags };
  if (change.exact && !change.drift) return commitLine(commit);
  const ends = [{ sha: change.from, tags: change.from_tags }, commit];
  const link = repositoryLink(`compare/${ends.map((end) => end.sha).join('...')}`,
    ends.map(commitTitle).join('..'));
  return html('span', { class: 'commit' }, link,
    change.drift ? ' gradually' : ' somewhere in this range');
}

/**
 * A change as an arrow, a number and a word, so that it reads without its colour.
 * @param {Quantity} quantity
 * @param {{change: number | null, verdict: string}} change
 */
function changePill(quantity, change) {
  return html('span', { class: `pill ${verdictTone(change.verdict)}` },
    changePhrase(quantity, change));
}

/**
 * @param {Quantity} quantity
 * @param {Change} move
 */
function unconfirmedPill(quantity, move) {
  return html('span', { class: 'pill unsure unconfirmed' },
    `${changePhrase(quantity, move)}, unconfirmed`);
}

function failingPill() {
  return html('span', { class: 'pill worse' }, '! failing');
}

/** @param {Testbed} testbed */
function testbedFacts(testbed) {
  const known = Boolean(testbed.cpu || testbed.cores);
  return factList([
    ['CPU', testbed.cpu || 'not recorded'],
    ['Cores', known && String(testbed.cores ?? '')],
    ['Memory', testbed.memory_bytes ? formatValue(testbed.memory_bytes, 'bytes') : ''],
    ['Kernel', testbed.kernel],
    ['Governor', testbed.governor],
    ['Compiler', testbed.compiler],
    ['Flags', testbed.flags],
    ['Pinned', known && (testbed.pinned ? `to CPU ${testbed.pinned_cpu ?? 0}` : 'no')],
    ['Niceness', known && String(testbed.niceness ?? 0)],
  ]);
}

/**
 * @param {string} label
 * @param {string} fileName
 * @param {() => string} contents
 */
function downloadButton(label, fileName, contents) {
  const button = html('button', {}, label);
  button.onclick = () => {
    const href = URL.createObjectURL(new Blob([contents()]));
    html('a', { href, download: fileName.replace(/[^\w.@-]+/g, '-') }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  return button;
}

/** @param {(string | number | null)[][]} rows */
function toCsv(rows) {
  /** @param {string | number | null} field */
  const quote = (field) => (typeof field === 'string'
    // The apostrophe keeps a spreadsheet from running a name as a formula.
    ? `"${field.replace(/^[' ]*[=+\-@\t\r\n]/, "'$&").replaceAll('"', '""')}"` : field ?? '');
  return rows.map((row) => `${row.map(quote).join(',')}\n`).join('');
}
