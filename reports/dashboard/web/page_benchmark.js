// One benchmark at one commit: its samples, their distribution and the testbed.

/** @param {Result} result */
function samplesChart(result) {
  const { samples, unit } = result;
  return new ZoomChart({
    description: `${formatCount(samples.length, 'sample')} in the order taken`,
    values: samples,
    unit,
    mustShow: (first, last) => extent(samples.slice(first, last + 1)),
    label: (index) => String(index + 1),
    key: (index) => String(index + 1),
    selected: samples.indexOf(result.high),
    details: (index) => html('p', {},
      html('strong', { class: 'figure' }, formatValue(samples[index], unit, 4)),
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

/** @param {Result} result */
function resultTiles(result) {
  /** @param {number} value */
  const show = (value) => formatValue(value, result.unit);
  const { items, cold } = result;
  const figures = [{
    label: 'Median',
    value: show(result.value),
    detail: items && items > 1 ? `${show(result.value / items)} for each of ${items} items`
      : formatCount(result.samples.length, 'sample'),
  }];
  if (result.samples.length > 1) {
    figures.push(
      { label: 'Open', value: show(result.open), detail: `low ${show(result.low)}` },
      { label: 'Close', value: show(result.close), detail: `high ${show(result.high)}` });
  }
  if (cold) {
    const detail = `${formatValue(cold / result.value, 'ratio')} the median`;
    figures.push({ label: 'Cold first call', value: show(cold), detail });
  }
  return tiles(figures);
}

/**
 * @param {Results} results
 * @param {Result} result
 */
function rawDataButtons({ commit, testbed }, result) {
  const file = `${result.name}-${result.metric}-${shortSha(commit.sha)}`;
  return [
    downloadButton('Download CSV', `${file}.csv`, () => toCsv([
      ['commit', 'benchmark', 'value', 'unit', 'metric'],
      ...result.samples.map((value) =>
        [commit.sha, result.name, value, result.unit, result.metric])])),
    downloadButton('Download JSON', `${file}.json`,
      () => `${JSON.stringify({ commit: commit.sha, testbed, ...result })}\n`),
  ];
}

/** @param {Overview} overview */
async function benchmarkPage(overview) {
  const wanted = viewSetting('name');
  const latest = seriesInView(overview).summary?.sha ?? overview.head?.sha ?? '';
  const results = await loadResults(overview, latest);
  const siblings = results.results.filter((row) => row.name === wanted);
  const metrics = metricsOf(siblings);
  const result = siblings.find((row) => row.metric === viewChoice('metric', metrics));
  const commitChoice = commitMenu(overview.sampled, results.commit.sha);
  if (!result) {
    const failure = results.failures.find((row) => row.name === wanted);
    return [pageHeading(benchmarkName(wanted ?? '')), controls(commitChoice),
      emptyNote(failure ? `It failed at this commit: ${failure.reason}`
        : 'It was not measured at this commit.')];
  }
  const several = result.samples.length > 1;
  return [
    ...benchmarkHeading(result, 'benchmark'),
    controls(metricChoice(metrics), commitChoice, several && axisChoice(),
      rawDataButtons(results, result)),
    resultTiles(result),
    several && card('Every sample, in the order taken',
      'The band runs from open to close. Spikes at even intervals point to periodic work.',
      samplesChart(result)),
    html('div', { class: 'pair' },
      several && card('Distribution', 'Samples in each range; the line is the median.',
        histogramChart(result)),
      card('Testbed', '', testbedFacts(results.testbed), factList([
        ['Library', result.library],
        ['Commit', commitLine(results.commit)],
        ['Measured', formatDate(results.measured_at)],
      ]))),
  ];
}
