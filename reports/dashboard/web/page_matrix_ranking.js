// The codec matrix's cards that come from the judge's ranking.

/** @type {[bitsPerSecond: number, label: string][]} */
const NETWORK_SPEEDS = [
  [1e6, '1 Mbit/s'], [1e7, '10 Mbit/s'], [1e8, '100 Mbit/s'], [1e9, '1 Gbit/s'],
  [1e10, '10 Gbit/s'], [1e11, '100 Gbit/s']];
const USUAL_NETWORK = NETWORK_SPEEDS[3];
const CHOICES_SHOWN = 8;

/** @param {Entrant} entrant */
function entrantName(entrant) {
  return [html('span', { title: entrant.library }, entrant.label),
    entrant.baseline && html('span', { class: 'tag' }, 'baseline'),
    entrant.loses && html('small', { class: 'loses unsure' }, entrant.loses)];
}

/**
 * Its value, and its ratio to the best, as the terminal writes them.
 * @param {Placing | undefined} placing
 * @param {string} unit
 */
function placingCell(placing, unit) {
  if (!placing) return null;
  const { value, rank, ratio, interval } = placing;
  const doubt = interval ? Math.ceil(100 * (interval[1] / ratio - 1)) : 0;
  const digits = Number(ratio < 9.995) + Number(ratio < 99.95);
  const relative = ` ${ratio.toFixed(digits)}×${doubt ? ` ±${doubt}%` : ''}`;
  return [
    html(rank === 1 ? 'strong' : 'span', { class: rank === 1 && 'better' },
      formatValue(value, unit)),
    html('small', { class: 'ratio muted' }, relative)];
}

/** @param {Ranking} ranking */
function rankingCard({ codecs, in_turns: inTurns }) {
  /** @type {[Score, string, string][]} */
  const scores = [['round_trip', 'Round trip', 'ns'], ['encode', 'Encode', 'ns'],
    ['decode', 'Decode', 'ns'], ['size', 'Size', 'bytes'], ['size_zlib', 'After zlib', 'bytes'],
    ['size_zstd', 'After zstd', 'bytes']];
  const caption = (inTurns
    ? 'Measured in turns; lower is better. A tie is marked =, and ± is the 95% interval of the '
      + 'ratio to the best.'
    : 'Medians that were not measured in turns, so close ones may be in either order; lower is '
      + 'better.')
    + (codecs.some((codec) => codec.loses)
      ? ' A codec that changes the data ranks behind all that do not.' : '');
  return card('Ranking', caption, html('div', { class: 'ranking' }, dataTable(codecs, [
    {
      title: 'Codec',
      class: 'sticky',
      cell: ({ round_trip: trip, ...entrant }) => [
        html('span', { class: 'place' }, trip?.rank ? `${trip.tied ? '=' : ''}${trip.rank}` : ''),
        html('div', {}, entrantName(entrant))],
    },
    ...scores.filter(([score]) => codecs.some((codec) => codec[score]))
      .map(([score, title, unit]) => ({
        title,
        class: 'number',
        cell: (/** @type {Entrant} */ entrant) => placingCell(entrant[score], unit),
      })),
  ])));
}

/** @typedef {{entrant: Entrant, time: number, size: number}} Trip */

/** @param {Entrant[]} entrants */
function roundTrips(entrants) {
  return entrants.flatMap((entrant) => (entrant.round_trip && entrant.size
    ? [{ entrant, time: entrant.round_trip.value, size: entrant.size.value }] : []));
}

/**
 * Those that one might choose: not the baseline, nor one that changes the data while others do not.
 * @param {Trip[]} trips
 */
function eligibleTrips(trips) {
  const real = trips.filter(({ entrant }) => !entrant.baseline);
  const exact = real.filter(({ entrant }) => !entrant.loses);
  return exact.length ? exact : real;
}

/** @param {Trip[]} trips */
function tradeOffCard(trips) {
  const eligible = eligibleTrips(trips);
  const points = trips.map((trip) => ({
    label: trip.entrant.label, x: trip.size, y: trip.time, hollow: !eligible.includes(trip),
  }));
  return points.length > 0 && card('Time against size',
    'Time to encode and decode; lower and further left is better.'
    + (eligible.length < trips.length ? ' Hollow: the baseline, or changes the data.' : ''),
    scatterChart(points, { title: 'encoded size', unit: 'bytes' }, { title: 'time', unit: 'ns' }));
}

/**
 * The trips by the time that one message takes over such a network, each with the least and the
 * most that its interval allows.
 * @param {Trip[]} trips
 * @param {number} bitsPerSecond
 */
function deliveries(trips, bitsPerSecond) {
  return trips.map((trip) => {
    const { ratio = 1, interval = [ratio, ratio] } = trip.entrant.round_trip ?? {};
    const sending = (trip.size * 8e9) / bitsPerSecond;
    const [least, most] = interval.map((end) => sending + (trip.time * end) / ratio);
    return { ...trip, total: trip.time + sending, least, most };
  }).sort((one, other) => one.total - other.total);
}

/** @param {Trip[]} trips */
function networkCard(trips) {
  const eligible = eligibleTrips(trips);
  if (eligible.length < 2) return null;
  const [speed, chosen] =
    NETWORK_SPEEDS.find(([, label]) => label === viewSetting('network')) ?? USUAL_NETWORK;
  const rows = deliveries(eligible, speed).slice(0, CHOICES_SHOWN);
  const best = rows.filter((row) => row.least <= rows[0].most);
  const scale = chosenScale(rows.flatMap((row) => [row.time, row.total]), 'ns', matrixTickCount());
  return card('Best choice for a network',
    'Time to encode, send and decode one message, uncompressed; lower is better.',
    html('p', { class: 'advice' }, 'At ',
      menu('Network speed', 'network', NETWORK_SPEEDS.map(([, label]) => [label, label]), chosen),
      ' choose ', html('strong', {}, best.map(({ entrant }) => entrant.label).join(' or '))),
    dataTable(rows, [
      { title: 'Codec', class: 'codec', cell: ({ entrant }) => entrantName(entrant) },
      {
        title: axisCell(scale),
        class: 'chart',
        cell: ({ time, total }) => markCell(scale,
          `${formatValue(time, 'ns')} in the codec, ${formatValue(total - time, 'ns')} on the wire`,
          spanMark(scale, [0, total], 8, 14, 'hollow'), spanMark(scale, [0, time], 8, 14, 'solid')),
      },
      {
        title: [html('span', { class: 'key solid' }), 'Codec'],
        class: 'number wide',
        cell: ({ time }) => formatValue(time, 'ns'),
      },
      {
        title: [html('span', { class: 'key hollow' }), 'In all'],
        class: 'number',
        cell: ({ total }) => formatValue(total, 'ns'),
      },
    ]));
}
