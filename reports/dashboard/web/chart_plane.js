// Charts with two axes and no zoom: the scatter plot and the histogram.

const PLANE = { height: 340, left: 58, right: 22, top: 12, bottom: 42 };

/**
 * @typedef {object} Plane
 * @property {(value: number) => number} x in pixels
 * @property {(value: number) => number} y
 * @property {number} width
 */

/**
 * @param {string} description
 * @param {string} xTitle
 * @param {(tickCount: number) => Scale} makeXScale
 * @param {Scale} yScale
 * @param {(plane: Plane) => Content} drawMarks
 */
function planeChart(description, xTitle, makeXScale, yScale, drawMarks) {
  const holder = html('div', { class: 'plane' });
  onWidth(holder, (width) => {
    const xScale = makeXScale(Math.max(2, Math.floor(width / 80)));
    const [right, bottom] = [width - PLANE.right, PLANE.height - PLANE.bottom];
    /** @type {Plane} */
    const plane = {
      x: (value) => PLANE.left + xScale.place(value) * (right - PLANE.left),
      y: (value) => bottom - yScale.place(value) * (bottom - PLANE.top),
      width,
    };
    const columns = xScale.ticks.map(({ value, label }) => [
      svg('path', { d: `M${plane.x(value)} ${PLANE.top}V${bottom}`, class: 'grid' }),
      svg('text', { x: plane.x(value), y: bottom + 16, class: 'tick middle' }, label)]);
    const rows = yScale.ticks.map(({ value, label }) => [
      svg('path', { d: `M${PLANE.left} ${plane.y(value)}H${right}`, class: 'grid' }),
      svg('text', { x: PLANE.left - 8, y: plane.y(value) + 4, class: 'tick end' }, label)]);
    setContent(holder,
      svg('svg', { width, height: PLANE.height, role: 'img', 'aria-label': description },
        columns, rows, drawMarks(plane),
        svg('text', { x: (PLANE.left + right) / 2, y: PLANE.height - 6, class: 'tick middle' },
          xTitle)));
  });
  return holder;
}

/** @typedef {{x: number, y: number, width: number}} LabelBox its left end, at mid-height */

/**
 * The free place nearest to a point for a label of that width.
 * @param {LabelBox} wanted
 * @param {LabelBox[]} taken
 * @param {Plane} plane
 */
function placeLabel(wanted, taken, plane) {
  const lineHeight = 14;
  const places = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -7, 7, 8, 9].flatMap((lines) =>
    [wanted.x + 9, wanted.x - 9 - wanted.width]
      .map((x) => ({ x, y: wanted.y + lines * lineHeight, width: wanted.width })));
  /** @param {LabelBox} box */
  const isFree = (box) => box.x > PLANE.left && box.x + box.width < plane.width
    && box.y > PLANE.top && box.y < PLANE.height - PLANE.bottom - 4
    && taken.every((other) => Math.abs(other.y - box.y) >= lineHeight - 1
      || box.x > other.x + other.width || other.x > box.x + box.width);
  return places.find(isFree) ?? places[wanted.x < plane.width / 2 ? 0 : 1];
}

/**
 * Both axes are logarithmic, or the best points would lie on top of each other.
 * @param {{label: string, x: number, y: number, hollow: boolean}[]} points
 * @param {{title: string, unit: string}} across
 * @param {{title: string, unit: string}} up
 */
function scatterChart(points, across, up) {
  /** @param {{label: string, x: number, y: number}} point */
  const describe = (point) =>
    `${point.label}: ${formatValue(point.x, across.unit)}, ${formatValue(point.y, up.unit)}`;
  return planeChart(`${up.title} against ${across.title}. ${points.map(describe).join('; ')}`,
    across.title,
    (tickCount) => logScale(points.map((point) => point.x), across.unit, tickCount),
    logScale(points.map((point) => point.y), up.unit, 7),
    (plane) => {
      const taken = points.map(({ x, y }) => ({ x: plane.x(x) - 5, y: plane.y(y), width: 10 }));
      return points.map((point) => {
        const [x, y] = [plane.x(point.x), plane.y(point.y)];
        const box = placeLabel({ x, y, width: point.label.length * 6.8 }, taken, plane);
        taken.push(box);
        const labelX = box.x > x ? box.x : box.x + box.width;
        return svg('g', {}, svg('title', {}, describe(point)),
          box.y !== y && svg('path', { d: `M${x} ${y}L${labelX} ${box.y}`, class: 'leader' }),
          svg('circle', { cx: x, cy: y, r: 4.5, class: point.hollow ? 'hollow' : 'solid' }),
          svg('text', { x: labelX, y: box.y + 4, class: box.x > x ? 'label' : 'label end' },
            point.label));
      });
    });
}

/**
 * The few samples far above the rest share the last bar, so that they leave room for the shape.
 * @param {SampledResult} result
 */
function histogramChart(result) {
  const barCount = 48;
  const reach = result.close
    + Math.max(6 * (result.close - result.open), Math.abs(result.close) / 50);
  const [low, high] = axisRange([result.low, Math.min(result.high, reach)], false);
  const barWidth = (high - low) / barCount;
  const counts = new Array(barCount).fill(0);
  for (const sample of result.values) {
    counts[Math.min(barCount - 1, Math.floor((sample - low) / barWidth))] += 1;
  }
  const beyond = result.values.filter((sample) => sample > high).length;
  const title = metricTitle(result.metric)
    + (beyond ? ` (the last bar holds ${formatCount(beyond, 'higher sample')})` : '');
  return planeChart(`Distribution of the samples: ${candleText(result, result.unit)}`, title,
    (tickCount) => linearScale([low, high], result.unit, tickCount),
    linearScale(axisRange([...counts, 4], true), 'count', 4),
    (plane) => [
      ...counts.map((count, index) => {
        const start = low + index * barWidth;
        return svg('rect', {
          x: plane.x(start), width: Math.max(1, plane.x(start + barWidth) - plane.x(start) - 1),
          y: plane.y(count), height: plane.y(0) - plane.y(count),
          class: beyond && index === barCount - 1 ? 'hollow' : 'solid',
        }, svg('title', {},
          `${formatCount(count, 'sample')} from ${formatValue(start, result.unit, 4)}`));
      }),
      svg('path', { d: `M${plane.x(result.value)} ${PLANE.top}V${plane.y(0)}`, class: 'median' }),
    ]);
}
