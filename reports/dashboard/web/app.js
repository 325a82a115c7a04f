// The frame around the pages: navigation, search and the theme. It comes last, and starts the rest.

/**
 * @typedef {object} Page
 * @property {(overview: Overview) => Child[] | Promise<Child[]>} draw
 * @property {string} section the page whose tab stands for this one
 * @property {string} [tab]
 * @property {string} [searches] what it filters by the search, if anything
 */

/** @type {Map<string, Page>} */
const PAGES = new Map([
  ['', { draw: overviewPage, section: '', tab: 'Overview', searches: 'benchmarks' }],
  ['trend', { draw: trendPage, section: '' }],
  ['benchmark', { draw: benchmarkPage, section: '' }],
  ['alerts', { draw: alertsPage, section: 'alerts', tab: 'Alerts', searches: 'alerts' }],
  ['alert', { draw: alertPage, section: 'alerts', searches: 'benchmarks' }],
  ['releases',
    { draw: releasesPage, section: 'releases', tab: 'Releases', searches: 'benchmarks' }],
  ['compare', { draw: pairPage, section: 'compare', tab: 'Side by side', searches: 'benchmarks' }],
  ['matrix', { draw: matrixPage, section: 'matrix', tab: 'Codec matrix' }],
  ['comparisons',
    { draw: comparisonsPage, section: 'comparisons', tab: 'Comparisons', searches: 'comparisons' }],
  ['comparison', { draw: comparisonPage, section: 'comparisons', searches: 'benchmarks' }],
]);

const frame = {
  tabs: html('nav', { 'aria-label': 'Pages' }),
  search: html('input', { type: 'search' }),
  main: html('main', { tabindex: -1 }),
  footer: html('footer', { class: 'muted' }),
  /** @type {string | null} */
  shownPage: null,
  drawings: 0,
  drawn: Promise.resolve(),
};

/** @returns {ComparisonFile & {repository: string | null} | null} */
function singlePageData() {
  return JSON.parse(document.getElementById('single-page')?.textContent ?? 'null');
}

/**
 * @param {Overview} overview
 * @param {string | undefined} section
 */
function drawFrame(overview, section) {
  const hasMatrix = overview.matrix_commits.length > 0;
  setContent(frame.tabs, [...PAGES]
    .filter(([key, page]) => page.tab && (key !== 'matrix' || hasMatrix))
    .map(([key, page]) =>
      html('a', { href: pageAddress(key), 'aria-current': key === section && 'page' }, page.tab)));
  setContent(frame.footer, `${overview.project} · `, overview.stamp ? followServer(overview)
    : `written by wick on ${formatDate(overview.generated)}`);
}

async function pageContent() {
  const single = singlePageData();
  if (single) {
    site.repository = single.repository;
    return comparisonView(single);
  }
  const overview = await loadOverview();
  const page = PAGES.get(currentView().page);
  drawFrame(overview, page?.section);
  if (!page) throw new Error('There is no such page.');
  return page.draw(overview);
}

/** @param {unknown} problem */
function problemPage(problem) {
  return [pageHeading('Nothing to show'),
    emptyNote(problem instanceof Error ? problem.message : String(problem), ' ',
      html('a', { href: pageAddress('') }, 'Go to the overview'))];
}

/**
 * Keeps the reader's place when only a setting has changed, and starts a new page at its top.
 * @param {Child[]} content
 * @param {Place | null} place where the reader was, on a page that has been open before
 */
function showContent(content, place) {
  const focused = document.activeElement?.getAttribute('data-focus');
  const page = [currentView().page, ...['name', 'id', 'page'].map(viewSetting)].join(' ');
  setContent(frame.main, content);
  document.title = `${frame.main.querySelector('h1')?.textContent} · wick`;
  if (page !== frame.shownPage && frame.shownPage !== null) {
    scrollTo(0, 0);
    if (document.activeElement !== frame.search) frame.main.focus({ preventScroll: true });
  } else if (focused) {
    const control = frame.main.querySelector(`[data-focus="${focused}"]`);
    if (control instanceof HTMLElement) control.focus({ preventScroll: true });
  }
  if (place) restorePlace(place);
  frame.shownPage = page;
}

async function drawPage() {
  const drawing = ++frame.drawings;
  frame.main.setAttribute('aria-busy', 'true');
  const purpose = `Search ${PAGES.get(currentView().page)?.searches ?? 'benchmarks'}`;
  fillElement(frame.search, { placeholder: `${purpose}  /`, 'aria-label': purpose }, []);
  frame.search.value = viewSetting('q') ?? '';
  const place = history.state;
  const cleanups = pageCleanups.splice(0);
  const content = await pageContent().catch(problemPage);
  // A page that was slow to load must not replace a later one.
  if (drawing === frame.drawings) {
    showContent(content, place);
    frame.main.removeAttribute('aria-busy');
  }
  for (const cleanup of cleanups) cleanup();
}

function setUpSearch() {
  frame.search.oninput = () => {
    const q = frame.search.value;
    const filtersItself = singlePageData() || PAGES.get(currentView().page)?.searches;
    if (filtersItself) rememberView({ q, page: null });
    else history.pushState(null, '', pageAddress('', { q }));
    frame.drawn = drawPage();
  };
  frame.search.onkeydown = async (event) => {
    if (event.key !== 'Enter') return;
    await frame.drawn;
    const first = frame.main.querySelector('.found tbody th a');
    if (!(first instanceof HTMLElement)) return;
    frame.search.blur();
    first.click();
  };
  addEventListener('keydown', (event) => {
    const isTyping = event.target instanceof Element && event.target.matches('input, textarea');
    if (event.key !== '/' || isTyping) return;
    event.preventDefault();
    frame.search.focus();
  });
}

/** Follows the system until the reader chooses. */
function themeButton() {
  const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
  const button = html('button', { class: 'theme', 'aria-label': 'Dark theme' }, '◐');
  const root = document.documentElement;
  /** @param {string} [chosen] */
  const apply = (chosen) => {
    root.dataset.theme = preference('theme', chosen) ?? (systemIsDark.matches ? 'dark' : 'light');
    button.setAttribute('aria-pressed', String(root.dataset.theme === 'dark'));
    drawPage();
  };
  button.onclick = () => apply(root.dataset.theme === 'dark' ? 'light' : 'dark');
  systemIsDark.onchange = () => apply();
  apply();
  return button;
}

function startDashboard() {
  const skip = html('button', { class: 'skip' }, 'Skip to the content');
  skip.onclick = () => frame.main.focus();
  const logo = svg('svg', { viewBox: '0 0 12 22', width: 12, height: 22, 'aria-hidden': 'true' },
    svg('path', { d: 'M5 0h2v22H5z' }), svg('rect', { y: 6, width: 12, height: 11, rx: 2 }));
  document.body.append(
    html('header', { class: 'top' }, html('div', {}, skip,
      html('a', { class: 'brand', href: pageAddress('') }, logo, 'wick'),
      live.projects, frame.tabs, frame.search, themeButton())),
    live.trouble, frame.main, frame.footer);
  setUpSearch();
  followPlace();
  addEventListener('hashchange', drawPage);
}

startDashboard();
