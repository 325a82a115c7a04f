// Alerts: the changes at one commit, and what was decided about them.

/** @type {Map<AlertState, {label: string, meaning: string}>} */
const ALERT_STATES = new Map([
  ['open', { label: 'Open', meaning: 'nobody has decided yet' }],
  ['expected', { label: 'Expected', meaning: 'the change was meant, or is worth its price' }],
  ['bug', { label: 'Bug', meaning: 'it is to be fixed' }],
  ['noise', { label: 'Noise', meaning: 'the code did not cause it' }],
  ['recovered', { label: 'Recovered', meaning: 'the results went back by themselves' }],
]);

/** @type {Map<string, Alert>} The server's answers, which its data files may lag behind. */
const savedAlerts = new Map();
/** @type {Map<string, Record<string, string>>} What has been typed, kept over a redrawing. */
const remarkDrafts = new Map();

async function loadAlerts() {
  /** @type {{alerts: Alert[]}} */
  const { alerts } = await loadData('alerts');
  return alerts.map((alert) => {
    const saved = savedAlerts.get(alert.commit);
    return saved && saved.history.length > alert.history.length ? saved : alert;
  });
}

/** @param {AlertState | undefined} state */
function statePill(state) {
  return html('span', { class: `pill state ${state}` }, state);
}

/** @param {{commit: string, state?: AlertState}} change */
function alertLink({ commit, state }) {
  return html('a', { href: pageAddress('alert', { id: commit }) }, statePill(state));
}

/** @param {string | null} address */
function outsideLink(address) {
  return address && (/^https?:\/\//i.test(address)
    ? html('a', { href: address, rel: 'noreferrer' }, address) : address);
}

/** @param {AlertChange} change */
function alertPlace({ tag, from_tag: fromTag, ...change }) {
  return changePlace({ ...change, tags: tag ? [tag] : [], from_tags: fromTag ? [fromTag] : [] });
}

/** @param {Alert} alert */
function alertText(alert) {
  return [alert.commit, alert.subject, alert.note, alert.link,
    ...alert.changes.map(({ name, metric, tag }) => `${name} ${metric} ${tag ?? ''}`)].join(' ');
}

/** @param {Alert[]} alerts */
function alertsTable(alerts) {
  return searchResults(dataTable(alerts, [
    {
      title: 'Commit',
      cell: ({ commit, subject, note }) => [
        html('a', { href: pageAddress('alert', { id: commit }) },
          html('code', {}, shortSha(commit)), ' ', subject),
        note && html('small', { class: 'message' }, note)],
    },
    {
      title: 'Largest change',
      cell: ({ changes: [worst, ...others] }) => [changePill(worst, worst),
        html('small', {}, benchmarkName(worst.name), metricTag(worst),
          others.length > 0 && ` and ${others.length} more`)],
    },
    { title: 'Date', class: 'wide number muted', cell: ({ date }) => formatDate(date) },
    {
      title: 'State',
      class: 'number',
      cell: (alert) => [alertLink(alert), alert.awaits_bisect && html('small', {}, 'bisecting')],
    },
  ]));
}

async function alertsPage() {
  const found = (await loadAlerts()).filter((alert) => matchesSearch(alertText(alert)));
  const states = [...ALERT_STATES.keys(), 'all'];
  /** @param {string} state */
  const having = (state) => found.filter((alert) => state === 'all' || alert.state === state);
  const shown = having(viewChoice('state', states));
  const kinds = [['regressed', 'For the worse'], ['inconclusive', 'With no direction'],
    ['improved', 'For the better']];
  return [
    pageHeading('Alerts', 'Lasting changes on the main line, one for each commit, newest first'),
    controls(choice('State', 'state', states.map((state) =>
      [state, `${state[0].toUpperCase()}${state.slice(1)} ${having(state).length}`]))),
    ...kinds.map(([verdict, title]) => {
      const alerts = shown.filter((alert) => alert.verdict === verdict);
      return alerts.length > 0 && card(title, formatCount(alerts.length, 'alert'),
        alertsTable(alerts));
    }),
    !shown.length && emptyNote(viewSetting('q') ? 'No such alert matches this search.'
      : 'There is no such alert.'),
  ];
}

/**
 * @param {Alert} alert
 * @param {object} remark
 */
async function sendRemark(alert, remark) {
  const answer = await fetch(`alerts/${encodeURIComponent(alert.commit)}`, {
    method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(remark),
  }).catch(() => null);
  const body = await answer?.json().catch(() => null);
  if (!answer?.ok || !body?.alert) {
    lookForNews();
    throw new Error(body?.error ?? 'the server does not answer');
  }
  savedAlerts.set(alert.commit, body.alert);
  forgetData();
}

/** @param {Alert} alert */
function remarkForm(alert) {
  const draft = remarkDrafts.get(alert.commit) ?? {};
  const settable = [...ALERT_STATES].filter(([state]) => state !== 'recovered');
  const problem = html('p', { class: 'worse', role: 'alert' });
  const bisect = html('button', { 'data-focus': 'bisect', disabled: alert.awaits_bisect },
    'Ask for a bisection');
  const form = html('form', { class: 'remark' },
    html('fieldset', { 'aria-label': 'State' }, settable.map(([state, { label, meaning }]) =>
      html('label', {}, html('input', {
        type: 'radio', name: 'state', value: state, checked: state === (draft.state ?? alert.state),
      }), ` ${label} `, html('span', { class: 'muted' }, meaning)))),
    html('label', {}, 'Note', html('textarea', { name: 'note', rows: 3 }, draft.note)),
    html('label', {}, 'Link, such as the bug’s issue',
      html('input', { name: 'link', type: 'url', value: draft.link })),
    html('label', {}, 'Your name', html('input',
      { name: 'author', autocomplete: 'name', value: draft.author ?? preference('author') })),
    problem, controls(html('button', { class: 'primary', 'data-focus': 'save' }, 'Save'), bisect));
  // A state that is left as it was must not undo what another reader has set meanwhile, whether
  // it is sent now or kept over a redrawing.
  const typed = () => Object.fromEntries([...new FormData(form)]
    .filter(([key, value]) => key !== 'state' || value !== alert.state)
    .map(([key, value]) => [key, String(value)]));
  let isSending = false;
  form.oninput = () => remarkDrafts.set(alert.commit, typed());
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isSending) return;
    const remark = typed();
    preference('author', remark.author);
    isSending = true;
    try {
      await sendRemark(alert, { ...remark, bisect: event.submitter === bisect });
      remarkDrafts.delete(alert.commit);
      await drawPage();
    } catch (error) {
      problem.textContent = `Not saved: ${error instanceof Error ? error.message : error}`;
    }
    isSending = false;
  };
  return form;
}

/**
 * @param {Overview} overview
 * @param {Alert} alert
 */
function decisionCard(overview, alert) {
  if (live.state?.can_write) {
    return card('Decide', ['A bisection is run by ', html('code', {}, 'wick watch'), '.'],
      remarkForm(alert));
  }
  return card('Decide', '',
    html('p', {}, overview.stamp ? [signInLink('Sign in with a write token'), ', or run this']
      : 'Run this', ' in the repository, and then ', html('code', {}, 'wick sync'), ':'),
    html('pre', {}, html('code', {},
      `wick triage ${alert.commit.slice(0, 12)} --state expected --note 'Why'`)),
    html('p', { class: 'muted' }, 'The other states are bug (with --link URL), noise and open. ',
      '--bisect asks wick watch to find the commit.'));
}

/** @param {Alert} alert */
function alertHistoryCard({ history }) {
  return card('History', 'Newest first.', history.length
    ? html('ol', { class: 'history' }, [...history].reverse().map((entry) => html('li', {},
      html('small', {}, [formatTime(entry.made_at), entry.author].filter(Boolean).join(' · ')),
      entry.state && html('p', {}, 'Set to ', statePill(entry.state)),
      entry.bisect && html('p', {}, 'Asked for a bisection'),
      entry.culprit && html('p', {}, 'The bisection found ', shaLink(entry.culprit)),
      html('p', { class: 'note' }, entry.note), html('p', {}, outsideLink(entry.link)))))
    : emptyNote('Nothing has been said of it yet.'));
}

/** @param {Overview} overview */
async function alertPage(overview) {
  const id = viewSetting('id') ?? '';
  const [alerts] = await Promise.all([loadAlerts(), live.firstLook]);
  const alert = alerts.find(({ commit }) => id && commit.startsWith(id));
  if (!alert) {
    return [pageHeading('No such alert'), emptyNote(`There is none at ${shortSha(id)}. A change `,
      'point can move as results arrive, and takes its history along. ',
      html('a', { href: pageAddress('alerts', { state: 'all' }) }, 'See all alerts'))];
  }
  const [worst] = alert.changes;
  const statesDiffer = alert.changes.some(({ state }) => state !== alert.state);
  return [
    pageHeading([`Alert at ${worst.tag ?? shortSha(alert.commit)} `, statePill(alert.state)],
      `${formatCount(alert.changes.length, 'change')}; ${ALERT_STATES.get(alert.state)?.meaning}`),
    html('section', { class: 'card' }, factList([
      ['Commit', [alertPlace(worst), ' · ',
        html('a', { href: pairAddress(worst.from, alert.commit) }, 'side by side')]],
      ['Date', formatDate(alert.date)],
      ['Bisection', alert.awaits_bisect ? 'asked for, and waiting for wick watch'
        : alert.culprit && ['found ', shaLink(alert.culprit)]],
      ['Note', alert.note && html('span', { class: 'note' }, alert.note)],
      ['Link', outsideLink(alert.link)],
    ])),
    card('What moved', 'Worst first.', searchResults(dataTable(searched(alert.changes), [
      {
        title: 'Benchmark',
        cell: (change) => [trendLink(change, changeSettings(change)), metricTag(change)],
      },
      {
        title: 'Change',
        cell: (change) => [changePill(change, change), change.drift && ' gradually'],
      },
      {
        title: 'Before → after',
        class: 'wide number',
        cell: ({ before, after, unit }) => formatStep(before, after, unit),
      },
      statesDiffer && { title: 'State', class: 'number', cell: ({ state }) => statePill(state) },
    ], 10))),
    html('div', { class: 'pair' }, decisionCard(overview, alert), alertHistoryCard(alert)),
  ];
}
