// Building elements. Every string becomes a text node or an attribute, never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Child | Child[] | Child[][]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes those that are false or null are left out
 * @param {Content[]} children
 */
function fillElement(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(key, String(value));
  }
  for (const child of children.flat(2)) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Content} children
 */
function html(tag, attributes = {}, ...children) {
  return fillElement(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Content} children
 */
function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  return fillElement(element, attributes, children);
}

/**
 * @param {Element} element
 * @param {...Content} children
 */
function setContent(element, ...children) {
  element.replaceChildren();
  fillElement(element, {}, children);
}

/**
 * For dygraphs, which takes its axis labels as markup.
 * @param {string} text
 */
function escapeMarkup(text) {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {string} property a custom property of style.css, without its dashes */
function themeColour(property) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${property}`).trim();
}

/** @type {(() => void)[]} What to undo when the page is replaced. */
const pageCleanups = [];

/**
 * Calls `draw` once the element has been laid out, and again whenever its width changes.
 * @param {HTMLElement} element
 * @param {(width: number) => void} draw
 */
function onWidth(element, draw) {
  let drawnWidth = 0;
  const observer = new ResizeObserver(() => requestAnimationFrame(() => {
    const width = element.clientWidth;
    if (width === 0 || width === drawnWidth) return;
    drawnWidth = width;
    draw(width);
  }));
  observer.observe(element);
  pageCleanups.push(() => observer.disconnect());
}
