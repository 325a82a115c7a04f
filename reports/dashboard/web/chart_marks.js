// Small charts that sit in the cells of a table, and stretch with them.

const MARK_HEIGHT = 30;
const CANDLE_HELP = 'A candle’s body holds the middle 60% of the samples, from open to close, with '
  + 'a line at the median; its wick runs from the lowest to the highest.';

/**
 * @param {Scale} scale
 * @param {number} value
 */
function percentAt(scale, value) {
  return `${scale.place(value) * 100}%`;
}

/**
 * @param {Scale} scale
 * @param {[number, number]} ends
 * @param {number} y
 * @param {number} height
 * @param {string} style a class
 */
function spanMark(scale, [from, to], y, height, style) {
  const width = `${Math.max(0, scale.place(to) - scale.place(from)) * 100}%`;
  return svg('rect', { x: percentAt(scale, from), width, y, height, rx: 1.5, class: style });
}

/**
 * @param {Scale} scale
 * @param {number} value
 * @param {number} inset from the top and the bottom
 * @param {string} style a class
 */
function ruleMark(scale, value, inset, style) {
  const x = percentAt(scale, value);
  return svg('line', { x1: x, x2: x, y1: inset, y2: MARK_HEIGHT - inset, class: style });
}

/**
 * @param {Scale} scale
 * @param {string} description
 * @param {...Content} marks
 */
function markCell(scale, description, ...marks) {
  return svg('svg', { class: 'marks', height: MARK_HEIGHT, role: 'img' },
    svg('title', {}, description),
    scale.ticks.map((tick) => ruleMark(scale, tick.value, 0, 'grid')), ...marks);
}

/**
 * The labels of a scale, for the head of its column.
 * @param {Scale} scale
 */
function axisCell(scale) {
  return svg('svg', { class: 'marks', height: 16, 'aria-hidden': 'true' },
    scale.ticks.map((tick) =>
      svg('text', { x: percentAt(scale, tick.value), y: 12, class: 'tick middle' }, tick.label)));
}

/**
 * @param {Candle} candle
 * @param {string} unit
 * @param {number} [reach] the top of its axis
 */
function candleFigures(candle, unit, reach = candle.value) {
  const [low, open, value, close, high] =
    formatAlike([candle.low, candle.open, candle.value, candle.close, candle.high], unit, reach);
  return { low, open, value, close, high };
}

/**
 * @param {Candle} candle
 * @param {string} unit
 * @param {number} [reach]
 */
function candleText(candle, unit, reach) {
  return Object.entries(candleFigures(candle, unit, reach))
    .map(([key, text]) => `${key === 'value' ? 'median' : key} ${text}`).join(', ');
}

/**
 * A candle on its side. A wick that leaves the scale ends in an arrow.
 * @param {Scale} scale
 * @param {Result} candle
 */
function candleCell(scale, candle) {
  return markCell(scale, candleText(candle, candle.unit, scale.ticks.at(-1)?.value),
    spanMark(scale, [0, candle.value], 8, 14, 'faint'),
    spanMark(scale, [candle.low, candle.high], 14.25, 1.5, 'wick'),
    spanMark(scale, [candle.open, candle.close], 8, 14, 'solid'),
    ruleMark(scale, candle.value, 6, 'median'),
    scale.place(candle.high) === 1 && svg('text', { x: '100%', y: 19.5, class: 'beyond' }, '›'));
}

/**
 * A solid bar, and under it a hollow one if there is a second value.
 * @param {Scale} scale
 * @param {(number | undefined)[]} values
 * @param {string} unit
 */
function barCell(scale, values, unit) {
  const height = values.length > 1 ? 8 : 14;
  const firstY = values.length > 1 ? 5 : 8;
  return markCell(scale, values.map((value) => formatValue(value, unit)).join(', '),
    values.map((value, index) => value !== undefined
      && spanMark(scale, [0, value], firstY + index * 11, height, index ? 'hollow' : 'solid')));
}

/**
 * The recent values of a series. It spans at least a fifth of their size, so that noise looks
 * like noise.
 * @param {number[]} values
 */
function sparkline(values) {
  const [width, height] = [120, 24];
  const [least, most] = extent(values);
  const span = Math.max(most - least, Math.abs(most) * 0.2) || 1;
  const points = values.map((value, index) => [
    values.length > 1 ? 3 + (index / (values.length - 1)) * (width - 6) : width - 3,
    height / 2 - ((value - (least + most) / 2) / span) * (height - 6)]);
  const [cx, cy] = points[points.length - 1];
  return svg('svg', { class: 'spark', viewBox: `0 0 ${width} ${height}`, 'aria-hidden': 'true' },
    svg('polyline', { points: points.join(' ') }), svg('circle', { cx, cy, r: 2.2 }));
}
