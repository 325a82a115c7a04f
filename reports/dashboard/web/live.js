// What only the dashboard of a server does: noticing new results, and links to its other pages.

const POLL_SECONDS = 10;

const live = {
  /** @type {string | null} That of the newest results that the server is known to have. */
  stamp: null,
  notice: html('button', { class: 'news', hidden: true }, 'Show new results'),
  /** When the server last confirmed them, in seconds since 1970. */
  heardAt: 0,
  trouble: html('div', { class: 'trouble', role: 'alert', hidden: true }),
  /** @type {ServerState | null} */
  state: null,
  firstLook: Promise.resolve(),
  projects: html('select', { class: 'projects', 'aria-label': 'Project', hidden: true }),
  account: html('span'),
};

/** @param {string} text */
function signInLink(text) {
  const link = html('a', { href: 'sign-in' }, text);
  // The fragment survives the form and its redirects, and brings the reader back here.
  link.onclick = () => {
    rememberPlace();
    link.href = `sign-in${location.hash}`;
  };
  return link;
}

/** @param {ServerState} state */
function drawAccount({ signed_in: isSignedIn, projects }) {
  setContent(live.account, ' · ', isSignedIn
    ? html('form', { method: 'post', action: 'sign-out' }, html('button', {}, 'Sign out'))
    : signInLink('Sign in'));
  const current = location.pathname.split('/').at(-2);
  live.projects.hidden = projects.length < 2;
  setContent(live.projects,
    projects.map((project) => html('option', { selected: project === current }, project)));
  live.projects.onchange = () => {
    location.assign(`../${encodeURIComponent(live.projects.value)}/`);
    live.projects.value = current ?? '';
  };
}

/** A script that fails to load does not say why, so this asks again. */
async function explainSilence() {
  const answer = await fetch('data/state.js',
    { method: 'HEAD', cache: 'no-store', signal: AbortSignal.timeout(POLL_SECONDS * 1000) })
    .catch(() => null);
  const isRefused = [401, 403, 404].includes(answer?.status ?? 0);
  const signIn = html('button', {}, 'Sign in');
  signIn.onclick = () => location.reload();
  const text = (isRefused ? 'You are no longer signed in: the session has ended, or its token was '
    + 'revoked.' : 'The server does not answer.')
    + ` What you see is from ${formatTime(live.heardAt)}, and may be out of date. `;
  if (live.trouble.hidden || live.trouble.firstChild?.textContent !== text) {
    setContent(live.trouble, text, isRefused && signIn);
  }
  live.trouble.hidden = false;
}

/** @returns {Promise<ServerState | null>} null also from a server that hangs */
function loadState() {
  dataRequests.delete('data/state.js');
  return new Promise((resolve) => {
    loadData('state').then(resolve, () => resolve(null));
    setTimeout(resolve, 3 * POLL_SECONDS * 1000, null);
  });
}

/** Redraws at once only where that cannot take the reader's place or pointer away. */
async function lookForNews() {
  if (document.hidden && live.state) return;
  const state = await loadState();
  if (!state) {
    await explainSilence();
    return;
  }
  live.heardAt = Date.now() / 1000;
  live.trouble.hidden = true;
  if (state.signed_in !== live.state?.signed_in
    || String(state.projects) !== String(live.state.projects)) drawAccount(state);
  live.state = state;
  if (state.stamp === live.stamp) return;
  live.stamp = state.stamp;
  forgetData();
  if (currentView().page === '' && scrollY === 0) drawPage();
  else live.notice.hidden = false;
}

/**
 * Called with each page that is drawn.
 * @param {Overview} overview
 * @returns {Content} what the footer says after the project's name
 */
function followServer(overview) {
  const isFirst = live.stamp === null;
  live.stamp = overview.stamp;
  live.notice.hidden = true;
  if (isFirst) {
    live.heardAt = Date.now() / 1000;
    live.notice.onclick = () => drawPage();
    document.body.append(live.notice);
    setInterval(lookForNews, POLL_SECONDS * 1000);
    document.addEventListener('visibilitychange', lookForNews);
    live.firstLook = lookForNews();
  }
  return [html('a', { href: '../../' }, 'All projects'), live.account];
}

/** @param {Overview} overview */
function firstUploadNote(overview) {
  const server = new URL('../..', location.href).href.replace(/\/$/, '');
  return emptyNote('Nothing on the main line has been uploaded. In the repository, run ',
    html('code', {}, 'wick run HEAD'), '. Then, with a write token in ',
    html('code', {}, 'WICK_TOKEN'), ', run ',
    html('code', {}, `wick sync --server ${server} --project ${overview.project}`), '.');
}
