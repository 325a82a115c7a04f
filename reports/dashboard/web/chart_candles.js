// OHLC candles over commits, with tags and change points marked.

/** Over a shorter time, the axis would repeat its dates, so it names commits instead. */
const LEAST_SECONDS_FOR_DATES = 14 * 24 * 3600;

/**
 * @typedef {object} TrendPoint
 * @property {Commit} commit
 * @property {Candle} candle as drawn
 * @property {Candle} raw
 * @property {Testbed} testbed
 * @property {number} group
 * @property {Change[]} changes
 * @property {Change} [unconfirmed] the move that it is part of
 */

/**
 * Writes labels along one line, leaving out those that would touch an earlier one.
 * @param {Canvas} canvas
 * @param {number} y
 */
function labelWriter({ context, area }, y) {
  /** @type {[number, number][]} */
  const taken = [];
  return (/** @type {string} */ text, /** @type {number} */ x, /** @type {string} */ colour) => {
    const width = context.measureText(text).width + 8;
    const left = Math.max(area.x, Math.min(x - width / 2, area.x + area.w - width));
    if (taken.some(([from, to]) => left < to && left + width > from)) return false;
    taken.push([left, left + width]);
    context.fillStyle = themeColour('card');
    context.fillRect(left, y - 12, width, 16);
    context.fillStyle = themeColour(colour);
    context.fillText(text, left + 4, y);
    return true;
  };
}

/**
 * @param {Canvas} canvas
 * @param {TrendPoint[]} points
 */
function drawTags(canvas, points) {
  const bottom = canvas.area.y + canvas.area.h;
  const write = labelWriter(canvas, bottom - 10);
  for (const index of indicesFrom(canvas.first, canvas.last).reverse()) {
    const tag = points[index].commit.tags?.[0];
    if (!tag) continue;
    const x = Math.round(canvas.x(index)) + 0.5;
    strokePath(canvas, 'muted', [[x, bottom - 6], [x, bottom]]);
    if (write(tag.slice(0, 24), x, 'muted')) {
      strokePath(canvas, 'guide', [[x, canvas.area.y], [x, bottom - 22]], [2, 4]);
    }
  }
}

/**
 * A step is a line between two candles, and a drift is a band over its commits.
 * @param {Canvas} canvas
 * @param {TrendPoint[]} points
 */
function drawChanges(canvas, points) {
  const { context, area } = canvas;
  const write = labelWriter(canvas, area.y + 13);
  const marks = indicesFrom(canvas.first, canvas.last)
    .flatMap((index) => points[index].changes
      .map((change) => ({ index, change, size: change.change ?? Infinity })))
    .sort((one, other) => Math.abs(other.size) - Math.abs(one.size));
  for (const { index, change, size } of marks) {
    const colour = verdictTone(change.verdict);
    let x = Math.round(canvas.x(index - 0.5)) + 0.5;
    if (change.drift) {
      const start = points.findIndex((point) => point.commit.sha === change.from);
      const left = Math.max(area.x, canvas.x(start));
      context.fillStyle = themeColour(`${colour}-tint`);
      context.fillRect(left, area.y + 18, canvas.x(index) - left, area.h - 42);
      x = (left + canvas.x(index)) / 2;
    } else {
      strokePath(canvas, colour, [[x, area.y + 18], [x, area.y + area.h - 24]], [5, 3]);
    }
    write(changeArrow(size) + (change.drift ? ' drift' : ''), x, colour);
  }
}

/**
 * @param {Canvas} canvas
 * @param {TrendPoint[]} points
 */
function drawUnconfirmed(canvas, points) {
  const { context, area } = canvas;
  const first = points.findIndex((point) => point.unconfirmed);
  if (first < 0 || first > canvas.last) return;
  const left = Math.max(area.x, canvas.x(first - 0.5));
  context.fillStyle = themeColour('unsure-tint');
  context.fillRect(left, area.y + 18, area.x + area.w - left, area.h - 18);
}

/**
 * @param {Canvas} canvas
 * @param {TrendPoint[]} points
 */
function drawCandles(canvas, points) {
  const { context, y } = canvas;
  const indices = indicesFrom(canvas.first, canvas.last);
  const pitch = canvas.area.w / indices.length;
  const bodyWidth = Math.max(1.5, Math.min(16, pitch * 0.64));
  /**
   * @param {string} colour
   * @param {number} width
   * @param {keyof Candle} lower
   * @param {keyof Candle} upper
   */
  const fillBetween = (colour, width, lower, upper) => {
    context.fillStyle = themeColour(colour);
    for (const index of indices) {
      const { candle } = points[index];
      const [top, bottom] = [Math.max(canvas.area.y + 18, y(candle[upper])), y(candle[lower])];
      context.fillRect(canvas.x(index) - width / 2, top - 0.75, width, bottom - top + 1.5);
    }
  };
  fillBetween(pitch < 4 ? 'faint' : 'wick', 1, 'low', 'high');
  // Values compare only within a group, so no line joins one to another.
  for (const group of distinct(indices.map((index) => points[index].group))) {
    strokePath(canvas, 'wick', indices.filter((index) => points[index].group === group)
      .map((index) => [canvas.x(index), y(points[index].candle.value)]));
  }
  fillBetween('mark', bodyWidth, 'open', 'close');
  if (pitch >= 6) fillBetween('median', bodyWidth, 'value', 'value');
}

/**
 * The values that the axis must reach: every body, and the wicks unless they are far out.
 * @param {TrendPoint[]} points
 */
function candleReach(points) {
  const [least, most] = extent(points.flatMap(({ candle }) => [candle.low, candle.close]));
  const [, highest] = extent(points.map(({ candle }) => candle.high));
  const top = Math.min(highest, most + (viewSetting('axis') === 'fit' ? most - least : most) * 0.3);
  const span = viewSetting('axis') === 'fit' ? top - least : top;
  // The labels of tags and changes need room under and over the candles.
  return [least >= 0 ? Math.max(0, least - span * 0.03) : least, top + span * 0.03];
}

/**
 * @param {TrendPoint[]} points
 * @param {Quantity} quantity with the unit of the candles
 * @param {boolean} byRelease
 * @param {(point: TrendPoint, reach: number) => Content} details
 * @param {(sha: string | null) => void} onPin
 */
function candleChart(points, quantity, byRelease, details, onPin) {
  return new ZoomChart({
    description: `${quantity.name} over ${formatCount(points.length, 'commit')}`,
    values: points.map(({ candle }) => candle.value),
    unit: quantity.unit,
    mustShow: (first, last) => candleReach(points.slice(first, last + 1)),
    label: (index, first, last) => {
      const { commit } = points[index];
      if (byRelease) return commitTitle(commit);
      const seconds = (points[last].commit.date ?? 0) - (points[first].commit.date ?? 0);
      return seconds > LEAST_SECONDS_FOR_DATES ? formatDate(commit.date) : shortSha(commit.sha);
    },
    key: (index) => points[index].commit.sha,
    details: (index, reach) => details(points[index], reach),
    onPin: (index) => onPin(index === null ? null : points[index].commit.sha),
    selected: points.length - 1,
    draw: (canvas) => {
      canvas.context.font = `600 11px ${getComputedStyle(document.body).fontFamily}`;
      if (!byRelease) drawTags(canvas, points);
      drawUnconfirmed(canvas, points);
      drawChanges(canvas, points);
      drawCandles(canvas, points);
    },
  }).element;
}
