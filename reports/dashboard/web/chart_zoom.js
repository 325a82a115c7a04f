// A row of values that the reader can zoom and walk through, by pointer or by keys. dygraphs
// gives the axes, the dragging and the range selector; the caller draws the marks.

/**
 * @typedef {object} Canvas
 * @property {CanvasRenderingContext2D} context
 * @property {{x: number, y: number, w: number, h: number}} area
 * @property {(index: number) => number} x in pixels
 * @property {(value: number) => number} y
 * @property {number} first the first index in view
 * @property {number} last
 */

/**
 * @typedef {object} ZoomChartOptions
 * @property {string} description
 * @property {number[]} values
 * @property {string} unit
 * @property {(first: number, last: number) => number[]} mustShow values the axis has to reach
 * @property {(index: number, first: number, last: number) => string} label under the axis
 * @property {(index: number) => string} key names an index in the address
 * @property {(canvas: Canvas) => void} draw
 * @property {(index: number, reach: number) => Content} details `reach` is the axis's far end
 * @property {(index: number | null) => void} [onPin]
 * @property {number} selected
 */

const ZOOM_HELP = 'Drag to zoom, click to pin a point. Keys: ← → move, + − zoom, 0 resets.';
const LEAST_POINTS_FOR_RANGE_SELECTOR = 30;

/** @returns {typeof import('dygraphs').default} */
function dygraphsLibrary() {
  const library = /** @type {any} */ (window).Dygraph;
  // Its legend sets a style attribute, which a strict content security policy forbids.
  library.PLUGINS = library.PLUGINS.filter(
    (/** @type {unknown} */ plugin) => plugin !== library.Plugins.Legend);
  return library;
}

class ZoomChart {
  /** @param {ZoomChartOptions} options */
  constructor(options) {
    this.options = options;
    this.lastIndex = options.values.length - 1;
    this.first = this.indexInView('from') ?? 0;
    this.last = Math.max(this.first, this.indexInView('to') ?? this.lastIndex);
    this.pinned = this.indexInView('at');
    this.selected = this.pinned ?? Math.min(this.last, Math.max(this.first, options.selected));
    /** @type {import('dygraphs').default | undefined} */
    this.graph = undefined;
    this.reach = this.axisReach();

    this.plot = html('div', { class: 'plot' });
    this.cursor = html('div', { class: 'cursor' });
    this.readout = html('div', { class: 'readout', 'aria-live': 'polite' });
    const frame = html('div', {
      class: 'zoom-chart', tabindex: 0, role: 'application', 'data-focus': 'chart',
      'aria-label': `${options.description}. ${ZOOM_HELP}`,
    }, this.cursor, this.plot);
    frame.onkeydown = (event) => this.pressKey(event);
    this.element = html('div', {}, this.readout, frame,
      html('div', { class: 'chart-foot' }, html('p', { class: 'muted wide' }, ZOOM_HELP),
        this.zoomButtons()));
    this.select(this.selected);
    onWidth(frame, (width) => this.build(width));
    pageCleanups.push(() => this.graph?.destroy());
  }

  /** @param {string} setting */
  indexInView(setting) {
    const key = viewSetting(setting);
    const index = key ? this.options.values.findIndex((_, at) => this.options.key(at) === key) : -1;
    return index < 0 ? null : index;
  }

  zoomButtons() {
    /** @type {[string, number][]} */
    const buttons = [['Zoom in', 0.5], ['Zoom out', 2], ['Reset', Infinity]];
    return html('div', { class: 'choice' }, buttons.map(([text, factor]) => {
      const button = html('button', {}, text);
      button.onclick = () => this.zoomBy(factor);
      return button;
    }));
  }

  /** @param {number} width */
  build(width) {
    const { values } = this.options;
    const Library = dygraphsLibrary();
    this.graph?.destroy();
    // The empty rows at both ends make room for the first and the last mark.
    const rows = [[-0.5, null], ...values.map((value, index) => [index, value]),
      [this.lastIndex + 0.5, null]];
    this.graph = new Library(this.plot, rows, {
      ...this.appearance(width),
      ...this.ranges(),
      labels: ['index', 'value'],
      plotter: this.paint.bind(this),
      // The range selector would otherwise turn dragging into panning.
      interactionModel: { ...Library.defaultInteractionModel, ...this.interactions() },
      zoomCallback: (from, to) => this.show(Math.ceil(from), Math.floor(to)),
      highlightCallback: (_, index) => this.pinned === null && this.select(index),
      clickCallback: (_, index) => this.pin(index === this.pinned ? null : index),
    });
  }

  interactions() {
    // Touches scroll the page; a tap still arrives as a click.
    const ignore = () => {};
    return {
      touchstart: ignore, touchmove: ignore, touchend: ignore,
      dblclick: () => this.zoomBy(Infinity),
    };
  }

  /** @param {number} width */
  appearance(width) {
    const { unit, label } = this.options;
    return {
      width,
      height: this.plot.clientHeight,
      rightGap: 6,
      xAxisHeight: 28,
      highlightCircleSize: 0,
      axisLabelFontSize: 11,
      axisLineColor: themeColour('line'),
      gridLineColor: themeColour('line'),
      gridLineWidth: 0.7,
      showRangeSelector: this.lastIndex >= LEAST_POINTS_FOR_RANGE_SELECTOR,
      rangeSelectorHeight: 32,
      rangeSelectorPlotStrokeColor: themeColour('mark'),
      rangeSelectorPlotFillColor: themeColour('faint'),
      rangeSelectorPlotFillGradientColor: '',
      rangeSelectorPlotLineWidth: 1,
      rangeSelectorBackgroundStrokeColor: themeColour('line'),
      rangeSelectorForegroundStrokeColor: themeColour('muted'),
      rangeSelectorVeilColour: themeColour('veil'),
      axes: {
        x: {
          drawGrid: false,
          axisLabelWidth: 80,
          /** @type {import('dygraphs').dygraphs.Ticker} */
          ticker: (from, to, pixels) => {
            const step = Math.ceil((to - from) / Math.max(1, pixels / 110));
            return indicesFrom(this.first, this.last).filter((index) => index % step === 0)
              .map((v) => ({ v, label: escapeMarkup(label(v, this.first, this.last)) }));
          },
        },
        y: {
          axisLabelWidth: 54,
          /** @type {import('dygraphs').dygraphs.Ticker} */
          ticker: (low, high) => roundTicks(low, high, 8, UNIT_LADDERS.has(unit) ? unit : '')
            .map((tick) => ({ v: tick.value, label: tick.label })),
        },
      },
    };
  }

  /** @returns {{dateWindow: [number, number], valueRange: [number, number]}} */
  ranges() {
    const values = this.options.mustShow(this.first, this.last);
    return {
      dateWindow: [this.first - 0.5, this.last + 0.5],
      valueRange: axisRange(values, viewSetting('axis') !== 'fit'),
    };
  }

  axisReach() {
    return Math.max(...this.ranges().valueRange.map(Math.abs));
  }

  /** @param {{dygraph: any, drawingContext: CanvasRenderingContext2D, plotArea: any}} event */
  paint({ dygraph, drawingContext, plotArea }) {
    const [from, to] = dygraph.xAxisRange();
    this.options.draw({
      context: drawingContext,
      area: plotArea,
      x: (index) => dygraph.toDomXCoord(index),
      y: (value) => dygraph.toDomYCoord(value),
      first: Math.max(0, Math.ceil(from)),
      last: Math.min(this.lastIndex, Math.floor(to)),
    });
    this.placeCursor(dygraph);
  }

  /** @param {Readonly<import('dygraphs').default>} graph */
  placeCursor(graph) {
    this.cursor.hidden = this.selected < this.first || this.selected > this.last;
    this.cursor.classList.toggle('pinned', this.pinned !== null);
    this.cursor.style.left = `${graph.toDomXCoord(this.selected)}px`;
    this.cursor.style.height = `${graph.getArea().h}px`;
  }

  /** @param {number} index */
  select(index) {
    this.selected = Math.min(this.lastIndex, Math.max(0, Math.round(index)));
    setContent(this.readout, this.options.details(this.selected, this.reach));
    if (this.graph) this.placeCursor(this.graph);
  }

  /** @param {number | null} index null lets the pointer choose again */
  pin(index) {
    this.pinned = index;
    this.select(index ?? this.selected);
    this.options.onPin?.(index === null ? null : this.selected);
    this.rememberSoon();
  }

  /**
   * Shows these points, moved as far as needed to stay within the data.
   * @param {number} first
   * @param {number} last
   */
  show(first, last) {
    const span = Math.min(this.lastIndex, Math.max(0, last - first));
    this.first = Math.min(this.lastIndex - span, Math.max(0, first));
    this.last = this.first + span;
    this.reach = this.axisReach();
    this.graph?.updateOptions(this.ranges());
    this.select(this.selected);
    this.rememberSoon();
  }

  rememberSoon() {
    const { key } = this.options;
    rememberViewSoon({
      from: this.first > 0 ? key(this.first) : null,
      to: this.last < this.lastIndex ? key(this.last) : null,
      at: this.pinned === null ? null : key(this.selected),
    });
  }

  /** @param {number} factor of the number of points in view */
  zoomBy(factor) {
    const span = Math.min(this.lastIndex, Math.max(2, (this.last - this.first + 1) * factor - 1));
    const centre = Math.min(this.last, Math.max(this.first, this.selected));
    const first = Math.round(centre - span / 2);
    this.show(first, first + Math.round(span));
  }

  /** @param {number} index */
  walkTo(index) {
    this.pin(Math.min(this.lastIndex, Math.max(0, index)));
    const shift = Math.min(0, this.selected - this.first) + Math.max(0, this.selected - this.last);
    if (shift) this.show(this.first + shift, this.last + shift);
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    const stride = event.shiftKey ? 10 : 1;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.walkTo(this.selected - stride),
      ArrowRight: () => this.walkTo(this.selected + stride),
      Home: () => this.walkTo(0),
      End: () => this.walkTo(this.lastIndex),
      Escape: () => this.pin(null),
      '+': () => this.zoomBy(0.5),
      '=': () => this.zoomBy(0.5),
      '-': () => this.zoomBy(2),
      0: () => this.zoomBy(Infinity),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

/**
 * @param {Canvas} canvas
 * @param {string} colour a property of the theme
 * @param {[number, number][]} points in pixels
 * @param {number[]} dashes
 */
function strokePath({ context }, colour, points, dashes = []) {
  context.strokeStyle = themeColour(colour);
  context.lineWidth = 1;
  context.setLineDash(dashes);
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}

/**
 * @param {number} first
 * @param {number} last
 */
function indicesFrom(first, last) {
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
}
