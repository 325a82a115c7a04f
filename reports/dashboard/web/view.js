// The view lives in the address, after the #, so that every link keeps it.

/** @typedef {Record<string, string | null | undefined>} ViewChanges null removes a setting */

function currentView() {
  const [, page = '', query = ''] = /^#\/([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { page, settings: new URLSearchParams(query) };
}

/** @param {string} key */
function viewSetting(key) {
  return currentView().settings.get(key);
}

/**
 * @param {string} page
 * @param {ViewChanges} settings
 */
function pageAddress(page, settings = {}) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(settings)) {
    if (value) query.set(key, value);
  }
  return `#/${page}${query.toString() && '?'}${query}`;
}

/** @param {ViewChanges} changes */
function viewAddress(changes) {
  const { page, settings } = currentView();
  return pageAddress(page, { ...Object.fromEntries(settings), ...changes });
}

/**
 * Records what is already on the screen, such as a zoom, without drawing the page again.
 * @param {ViewChanges} changes
 */
function rememberView(changes) {
  history.replaceState(history.state, '', viewAddress(changes));
}

const pendingView = { changes: /** @type {ViewChanges} */ ({}), hash: '', timer: 0 };

/**
 * Browsers limit how often the address may change, and a held key would pass that limit.
 * @param {ViewChanges} changes
 */
function rememberViewSoon(changes) {
  clearTimeout(pendingView.timer);
  Object.assign(pendingView,
    { changes, hash: location.hash, timer: setTimeout(rememberPendingView, 120) });
}

function rememberPendingView() {
  if (pendingView.hash && pendingView.hash === location.hash) rememberView(pendingView.changes);
  pendingView.hash = '';
}

/** @param {ViewChanges} changes */
function changeView(changes) {
  rememberPendingView();
  location.hash = viewAddress(changes);
}

/**
 * The setting's value if it is one of `allowed`, else the first of them.
 * @param {string} key
 * @param {string[]} allowed
 */
function viewChoice(key, allowed) {
  return allowed.find((value) => value === viewSetting(key)) ?? allowed[0];
}

/**
 * Whether the text holds every word of the search, in any order and case.
 * @param {string} text
 */
function matchesSearch(text) {
  const words = (viewSetting('q') ?? '').toLowerCase().split(/\s+/);
  const lowered = text.toLowerCase();
  return words.every((word) => lowered.includes(word));
}

/**
 * 0 for the very name that was typed, and more the looser the fit: "BM_Copy/8" fits
 * "s/BM_Copy/8" better than "s/BM_Copy/8/cold", and that better than "s/BM_Copy/800".
 * @param {string} name
 * @param {string[]} words in lower case
 */
function searchDistance(name, words) {
  const lowered = name.toLowerCase();
  /** @param {string} text */
  const spaced = (text) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()} `;
  return words.reduce((sum, word) => sum + [
    lowered === word, lowered.endsWith(`/${word}`), spaced(lowered).endsWith(spaced(word)),
    spaced(lowered).includes(spaced(word)), true].indexOf(true), 0);
}

/**
 * Those that the search finds, the best fit first, and of equal fits, times first.
 * @template {{name: string, metric: string}} Row
 * @param {Row[]} rows
 */
function searched(rows) {
  const typed = (viewSetting('q') ?? '').trim();
  if (!typed) return rows;
  const words = typed.toLowerCase().split(/\s+/);
  return rows.filter((row) => matchesSearch(`${row.name} ${row.metric}`))
    .map((row) => ({
      row,
      distance: 2 * (row.name === typed ? -1 : searchDistance(row.name, words))
        + Number(row.metric !== 'time'),
    }))
    .sort((one, other) => one.distance - other.distance).map(({ row }) => row);
}

/**
 * A choice of the reader's own, if the browser lets us keep one.
 * @param {string} key
 * @param {string} [value] a new choice
 */
function preference(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(`wick-${key}`, value);
    return localStorage.getItem(`wick-${key}`);
  } catch {
    return value;
  }
}
