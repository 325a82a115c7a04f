// The reader's place on a page is kept with its entry in the browser's history, so that it is there
// again after Back, a reload or a sign-in.

/** @typedef {{scroll: number, rows: number[]}} Place `rows`: how far each table has grown */

function rememberPlace() {
  rememberPendingView();
  if (document.querySelector('main[aria-busy]')) return;
  /** @type {Place} */
  const place = {
    scroll: scrollY, rows: [...document.querySelectorAll('tbody')].map((body) => body.rows.length),
  };
  if (JSON.stringify(place) !== JSON.stringify(history.state)) history.replaceState(place, '');
}

/** @param {Place} place */
function restorePlace(place) {
  document.querySelectorAll('tbody').forEach((body, index) => {
    const more = body.closest('.growing')?.querySelector('button.more');
    while (more instanceof HTMLElement && !more.hidden && body.rows.length < place.rows[index]) {
      more.click();
    }
  });
  scrollTo(0, place.scroll);
}

function followPlace() {
  history.scrollRestoration = 'manual';
  let timer = 0;
  addEventListener('scroll', () => {
    clearTimeout(timer);
    timer = setTimeout(rememberPlace, 200);
  });
  addEventListener('popstate', () => clearTimeout(timer));
  // This comes before a link is followed.
  addEventListener('click', rememberPlace);
}
