// What only the dashboard of a server does: noticing new results, and links to its other pages.

const POLL_SECONDS = 10;

const live = {
  /** @type {string | null} That of the newest results that the server is known to have. */
  stamp: null,
  notice: html('button', { class: 'news', hidden: true }, 'Show new results'),
  signOut: html('span', { hidden: true }, ' · ', html('a', { href: 'sign-in' }, 'Sign out')),
};

/** Redraws at once only where that cannot take the reader's place or pointer away. */
async function lookForNews() {
  if (document.hidden) return;
  dataRequests.delete('data/state.js');
  /** @type {ServerState | null} */
  const state = await loadData('state').catch(() => null);
  if (!state) return;
  live.signOut.hidden = !state.signed_in;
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
    live.notice.onclick = () => drawPage();
    document.body.append(live.notice);
    setInterval(lookForNews, POLL_SECONDS * 1000);
    document.addEventListener('visibilitychange', lookForNews);
    lookForNews();
  }
  return [html('a', { href: '../../' }, 'All projects'), live.signOut];
}

/** @param {Overview} overview */
function firstUploadNote(overview) {
  const server = new URL('../..', location.href).href.replace(/\/$/, '');
  return emptyNote('Nothing on the main line has been uploaded. In the repository, run ',
    html('code', {}, 'wick run HEAD'), '. Then, with a write token in ',
    html('code', {}, 'WICK_TOKEN'), ', run ',
    html('code', {}, `wick sync --server ${server} --project ${overview.project}`), '.');
}
