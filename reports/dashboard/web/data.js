// Data files are scripts that call wickData, because a page on file:// may not fetch.

/** @type {Map<string, Promise<unknown>>} */
const dataRequests = new Map();
/** @type {WeakMap<Element, unknown>} */
const dataByScript = new WeakMap();

/** What every page may need, known once the first file has arrived. */
const site = { repository: /** @type {string | null} */ (null), generated: 0, reloads: 0 };

/** @param {unknown} data */
function wickData(data) {
  if (document.currentScript) dataByScript.set(document.currentScript, data);
}

/**
 * @param {string[]} path under data/, without the ending
 * @returns {Promise<any>}
 */
function loadData(...path) {
  const file = `data/${path.map(encodeURIComponent).join('/')}.js`;
  const request = dataRequests.get(file) ?? new Promise((resolve, reject) => {
    // The stamp keeps a cache from mixing the files of two reports.
    const stamp = site.generated ? `?${site.generated + site.reloads}` : '';
    const script = html('script', { src: file + stamp });
    script.onload = script.onerror = () => {
      script.remove();
      if (dataByScript.has(script)) {
        resolve(dataByScript.get(script));
      } else {
        dataRequests.delete(file);
        reject(new Error(`The file ${file} could not be loaded.`));
        if (live.stamp && path[0] !== 'state') lookForNews();
      }
    };
    document.head.append(script);
  });
  dataRequests.set(file, request);
  return request;
}

/** After this, every file is loaded anew. */
function forgetData() {
  dataRequests.clear();
  site.reloads++;
}

/**
 * A series refers to commits by their places, so a server's two files must be of the same moment.
 * @param {string} id
 * @returns {Promise<[Series, Commits]>}
 */
async function loadTrend(id) {
  for (let attempt = 0; attempt < 5; attempt++) {
    const [series, commits] = await Promise.all([loadData('series', id), loadData('commits')]);
    if (series.runs === commits.runs) return [series, commits];
    forgetData();
  }
  throw new Error('The results keep changing. Try again in a moment.');
}

/** @returns {Promise<Overview>} */
async function loadOverview() {
  const overview = await loadData('overview');
  site.repository = overview.repository;
  site.generated = overview.generated;
  return overview;
}

/** @param {Quantity} quantity */
function quantityKey({ name, metric, unit }) {
  return JSON.stringify([name, metric, unit]);
}

/**
 * @template T
 * @param {T[]} items
 */
function distinct(items) {
  return [...new Set(items)];
}
