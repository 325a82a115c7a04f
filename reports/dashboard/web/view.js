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
  history.replaceState(null, '', viewAddress(changes));
}

/** @param {ViewChanges} changes */
function changeView(changes) {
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
