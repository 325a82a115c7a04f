// Axes: from values to positions, and where to put the ticks.

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} place from 0 to 1; values beyond an end stay at the end
 * @property {{value: number, label: string}[]} ticks
 */

/**
 * The least and the greatest. Math.min(...values) would overflow the stack on a long history.
 * @param {number[]} values
 * @returns {[number, number]}
 */
function extent(values) {
  return [values.reduce((least, value) => Math.min(least, value), Infinity),
    values.reduce((most, value) => Math.max(most, value), -Infinity)];
}

/**
 * The range an axis needs for these values, with some room; never empty.
 * @param {number[]} values
 * @param {boolean} fromZero
 * @returns {[number, number]}
 */
function axisRange(values, fromZero) {
  const [least, most] = extent(fromZero || !values.length ? [0, ...values] : values);
  const room = (most - least) * 0.08 || Math.abs(most) * 0.05 || 1;
  return [least >= 0 ? Math.max(0, least - room) : least - room, most + room];
}

/**
 * At most about `count` round values between the two ends, all labelled in one unit.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @param {string} unit
 */
function roundTicks(low, high, count, unit) {
  const { factor, suffix } = unitMultiple(Math.max(Math.abs(low), Math.abs(high)), unit);
  const least = (high - low) / factor / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
  const first = Math.ceil(low / factor / step);
  return Array.from({ length: Math.floor(high / factor / step) - first + 1 }, (_, index) => {
    const number = Number(((first + index) * step).toPrecision(12));
    return { value: number * factor, label: number === 0 ? '0' : number + suffix };
  });
}

/** @param {number} share */
function clampShare(share) {
  return Math.min(1, Math.max(0, share));
}

/**
 * @param {[number, number]} range
 * @param {string} unit
 * @param {number} tickCount
 * @returns {Scale}
 */
function linearScale([low, high], unit, tickCount) {
  return {
    place: (value) => clampShare((value - low) / (high - low)),
    ticks: roundTicks(low, high, tickCount, unit),
  };
}

/**
 * @param {number[]} values at least one of them positive
 * @param {string} unit
 * @param {number} tickCount
 * @returns {Scale}
 */
function logScale(values, unit, tickCount) {
  const base = unit === 'bytes' ? 2 : 10;
  /** @param {number} value */
  const log = (value) => Math.log(value) / Math.log(base);
  const [least, most] = extent(values.filter((value) => value > 0));
  const low = Math.floor(log(least / 1.2));
  const high = Math.max(low + 1, log(most * 1.2));
  const ticks = [];
  for (let power = low; power <= high; power += Math.ceil((high - low) / tickCount)) {
    const value = base ** power;
    ticks.push({ value, label: formatValue(value, unit).replace(/\.0+(?=\D|$)/, '') });
  }
  return {
    place: (value) => (value > 0 ? clampShare((log(value) - low) / (high - low)) : 0),
    ticks,
  };
}

/**
 * A scale from zero, or a logarithmic one if the reader has asked for it.
 * @param {number[]} values
 * @param {string} unit
 * @param {number} tickCount
 */
function chosenScale(values, unit, tickCount) {
  return viewSetting('axis') === 'log' && values.some((value) => value > 0)
    ? logScale(values, unit, tickCount) : linearScale(axisRange(values, true), unit, tickCount);
}
