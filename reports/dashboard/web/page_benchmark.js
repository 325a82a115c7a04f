// One benchmark at one commit: its samples, their distribution and the testbed.

/** @param {SampledResult} result */
function samplesChart(result) {
  const { values: samples, unit } = result;
  return new ZoomChart({
    description: `${formatCount(samples.length, 'sample')} in the order taken`,
    values: samples,
    unit,
    mustShow: (first, last) => extent(samples.slice(first, last + 1)),
    label: (index) => String(index + 1),
    key: (index) => String(index + 1),
    selected: samples.indexOf(result.high),
    details: (index, reach) => html('p', {},
      html('strong', { class: 'figure' },
        formatAlike([samples[index], result.open, result.value, result.close], unit, reach)[0]),
      html('span', { class: 'muted' }, `sample ${index + 1} of ${samples.length}, `,
        `${formatChange(samples[index] / result.value - 1)} from the median`)),
    draw: (canvas) => {
      const { context, area, x, y } = canvas;
      const indices = indicesFrom(canvas.first, canvas.last);
      context.fillStyle = themeColour('faint');
      context.fillRect(area.x, y(result.close), area.w, y(result.open) - y(result.close));
      strokePath(canvas, 'wick', indices.map((index) => [x(index), y(samples[index])]));
      context.fillStyle = themeColour('mark');
      for (const index of indices) {
        context.beginPath();
        context.arc(x(index), y(samples[index]), indices.length > area.w / 3 ? 1.4 : 2.2, 0,
          2 * Math.PI);
        context.fill();
      }
    },
  }).element;
}

/** @param {SampledResult} result */
function resultTiles(result) {
  /** @param {number} value */
  const show = (value) => formatValue(value, result.unit);
  const { items, cold } = result;
  const candle = candleFigures(result, result.unit);
  const figures = [{
    label: 'Median',
    value: candle.value,
    detail: items && items > 1 ? `${show(result.value / items)} for each of ${items} items`
      : formatCount(result.values.length, 'sample'),
  }];
  if (result.values.length > 1) {
    figures.push(
      { label: 'Open: 20% are lower', value: candle.open, detail: `low ${candle.low}` },
      { label: 'Close: 20% are higher', value: candle.close, detail: `high ${candle.high}` });
  }
  if (cold) {
    const detail = `${formatValue(cold / result.value, 'ratio')} the median`;
    figures.push({ label: 'Cold first call', value: show(cold), detail });
  }
  return tiles(figures);
}

/** @param {SampledResult} result */
function rawDataButtons(result) {
  const { commit } = result;
  const file = `${result.name}-${result.metric}-${shortSha(commit.sha)}`;
  return [
    downloadButton('Download CSV', `${file}.csv`, () => toCsv([
      ['commit', 'benchmark', 'value', 'unit', 'metric'],
      ...result.values.map((value) =>
        [commit.sha, result.name, value, result.unit, result.metric])])),
    downloadButton('Download JSON', `${file}.json`, () => `${JSON.stringify(result)}\n`),
  ];
}

/** @param {Overview} overview */
async function benchmarkPage(overview) {
  const { summary, metrics } = seriesInView(overview);
  /** @type {{results: SampledResult[]}} */
  const { results } = await loadData('samples', summary.id);
  const wanted = viewSetting('commit') ?? results[0].commit.sha;
  const result = results.find((row) => row.commit.sha === wanted) ?? results[0];
  const several = result.values.length > 1;
  return [
    ...benchmarkHeading(result, benchmarkTabs(result, 'benchmark', viewSetting('commit'))),
    failureNotice(overview, summary),
    controls(metricChoice(metrics), commitMenu(results.map((row) => row.commit), result.commit.sha),
      several && axisChoice(), rawDataButtons(result)),
    result.commit.sha !== wanted && html('p', { class: 'notice' },
      `This report holds no samples of ${shortSha(wanted)}, so these are the latest. `,
      html('code', {}, 'wick export'), ' gives those of any commit.'),
    resultTiles(result),
    several && card('Every sample, in the order taken',
      'The band runs from open to close. Spikes at even intervals point to periodic work.',
      samplesChart(result)),
    html('div', { class: 'pair' },
      several && card('Distribution', 'Samples in each range; the line is the median.',
        histogramChart(result)),
      card('Testbed', '', testbedFacts(result.testbed), factList([
        ['Library', result.library],
        ['Commit', commitLine(result.commit)],
      ]))),
  ];
}
