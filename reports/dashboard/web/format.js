// Quantities as people read them, as core/base/units.c writes them.

/** @type {Map<string, {step: number, names: string[]}>} */
const UNIT_LADDERS = new Map([
  ['ns', { step: 1000, names: [' ns', ' µs', ' ms', ' s'] }],
  ['bytes', { step: 1024, names: [' B', ' KiB', ' MiB', ' GiB', ' TiB'] }],
  ['bytes/s', { step: 1000, names: [' B/s', ' kB/s', ' MB/s', ' GB/s', ' TB/s'] }],
  ['ratio', { step: Infinity, names: ['×'] }],
]);

/** @param {string} unit */
function unitLadder(unit) {
  const suffix = unit === 'count' || unit === '' ? '' : ` ${unit}`;
  const names = ['', 'k', 'M', 'G', 'T'].map((prefix) => prefix + suffix);
  return UNIT_LADDERS.get(unit) ?? { step: 1000, names };
}

/**
 * The multiple of the unit in which a value reads best.
 * @param {number} value
 * @param {string} unit
 */
function unitMultiple(value, unit) {
  const { step, names } = unitLadder(unit);
  let rung = 0;
  while (rung < names.length - 1 && Math.abs(value) / step ** rung >= 999.5) rung += 1;
  return { factor: step ** rung, suffix: names[rung], scaled: rung > 0 };
}

/**
 * @param {number | null | undefined} value
 * @param {string} unit
 * @param {number} digits significant
 */
function formatValue(value, unit, digits = 3) {
  if (value == null || !Number.isFinite(value)) return '–';
  const { factor, suffix, scaled } = unitMultiple(value, unit);
  const number = value / factor;
  const whole = (!scaled && unit !== 'ratio' && Number.isInteger(number))
    || Math.abs(number) >= 10 ** digits - 0.5;
  return (whole ? number.toFixed(0) : number.toPrecision(digits)) + suffix;
}

/**
 * Values that are read together: in one multiple of the unit, and with the digits that it takes to
 * tell them apart, up to the six that the data has.
 * @param {number[]} values
 * @param {string} unit
 * @param {number} reach the value that chooses the multiple, such as the top of an axis
 */
function formatAlike(values, unit, reach = extent(values.map(Math.abs))[1]) {
  const { factor, suffix } = unitMultiple(reach, unit);
  const numbers = values.map((value) => value / factor);
  if (unit !== 'ratio' && factor === 1 && numbers.every(Number.isInteger)) {
    return numbers.map((number) => number + suffix);
  }
  const [least] = extent(numbers.filter(Boolean).map(Math.abs));
  const wholeDigits = Number.isFinite(least) ? Math.floor(Math.log10(least)) + 1 : 1;
  for (let digits = 3; ; digits++) {
    const decimals = Math.min(20, Math.max(0, digits - wholeDigits));
    const texts = numbers.map((number) => number.toFixed(decimals) + suffix);
    if (digits === 6 || distinct(texts).length === distinct(values).length) return texts;
  }
}

/**
 * "9.29 µs → 9.31 µs"
 * @param {number} before
 * @param {number} after
 * @param {string} unit
 */
function formatStep(before, after, unit) {
  const sides = [before, after].map((side) => Number(side.toPrecision(4)));
  return formatAlike(sides, unit).join(' → ');
}

/** @param {number | null | undefined} fraction */
function formatChange(fraction) {
  if (fraction == null || Number.isNaN(fraction)) return '–';
  const sign = fraction < 0 ? '−' : '+';
  const percent = Math.abs(fraction) * 100;
  if (percent === Infinity) return `${sign}∞`;
  if (percent < 0.005) return '0%';
  return `${sign}${percent.toFixed(percent >= 100 ? 0 : percent >= 1 ? 1 : 2)}%`;
}

/** @param {number} fraction */
function changeArrow(fraction) {
  return `${fraction > 0 ? '▲' : '▼'} ${formatChange(fraction)}`;
}

/** @param {number} fraction */
function formatPercent(fraction) {
  return `${Number((fraction * 100).toPrecision(3))}%`;
}

/** @param {number} seconds since 1970; 0 when not known */
function formatDate(seconds = 0) {
  const date = new Date(seconds * 1000);
  if (!seconds || Number.isNaN(date.getTime())) return '';
  return date.toLocaleDateString('en-GB', { day: 'numeric', month: 'short', year: 'numeric' });
}

/** @param {number} seconds since 1970 */
function formatTime(seconds) {
  const clock = new Date(seconds * 1000)
    .toLocaleTimeString('en-GB', { hour: '2-digit', minute: '2-digit' });
  return formatDate(seconds) && `${formatDate(seconds)}, ${clock}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function formatCount(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string} sha */
function shortSha(sha) {
  return sha.slice(0, 7);
}

/** @param {string} metric */
function metricTitle(metric) {
  return metric.replaceAll('_', ' ');
}

/** @param {{higher_is_better: boolean | null}} quantity */
function whichIsBetter(quantity) {
  if (quantity.higher_is_better === null) return 'direction not known';
  return quantity.higher_is_better ? 'higher is better' : 'lower is better';
}

/**
 * The colour of a change's verdict, which is `inconclusive` for a metric with no direction.
 * @param {string} verdict
 */
function verdictTone(verdict) {
  if (verdict === 'inconclusive') return 'unsure';
  return verdict === 'regressed' ? 'worse' : 'better';
}

/**
 * @param {Quantity} quantity
 * @param {string} verdict as for verdictTone
 */
function verdictWord(quantity, verdict) {
  if (verdict === 'inconclusive') return 'changed';
  const worse = verdict === 'regressed';
  if (!quantity.higher_is_better) {
    if (quantity.unit === 'ns') return worse ? 'slower' : 'faster';
    if (quantity.unit === 'bytes') return worse ? 'larger' : 'smaller';
  }
  return verdictTone(verdict);
}

/**
 * "▲ 10.2% slower"
 * @param {Quantity} quantity
 * @param {{change: number | null, verdict: string}} judged a null change is one from zero
 */
function changePhrase(quantity, { change, verdict }) {
  const size = changeArrow(change ?? Infinity).replace(/[+−]/, '');
  return `${size} ${verdictWord(quantity, verdict)}`;
}

/** @param {Testbed} testbed */
function testbedTitle(testbed) {
  const cores = testbed.cores ? formatCount(testbed.cores, 'core') : '';
  return [testbed.cpu, cores, testbed.compiler].filter(Boolean).join(' · ') || 'unknown machine';
}
