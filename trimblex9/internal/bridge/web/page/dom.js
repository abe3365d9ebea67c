// Elements are built from nodes and text, never from markup.

/**
 * @typedef {Node | string | false | null | undefined} Part one that is no node or text is left out
 * @typedef {Part | Part[]} Child
 * @typedef {'good' | 'warn' | 'bad' | ''} Tone
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or just its classes
 * @param {Child[]} children
 */
export function el(tag, properties, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === 'string' ? { className: properties } : properties);
  fill(node, ...children);
  return node;
}

/**
 * @param {Element} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat().flatMap(child => (child ? [child] : [])));
}

/** @param {string} id of an element in index.html */
export function byId(id) {
  const node = document.getElementById(id);
  if (!node) throw new Error(`The page has no #${id}.`);
  return node;
}

/** @param {Child[]} children */
export const p = (...children) => el('p', '', ...children);

/** @param {Child[]} children */
export const aside = (...children) => el('p', 'aside', ...children);

/** @param {string} text */
export const bold = text => el('b', '', text);

/** @param {string} text */
export const heading = text => el('h2', '', text);

/**
 * @param {string} text
 * @param {Tone} tone
 */
export const pill = (text, tone = '') => el('span', `pill ${tone}`, text);

/**
 * Sets someone else's words apart from the page's own.
 * @param {string} [text]
 */
export const words = text => text && el('p', 'words', text);

/**
 * @typedef {object} Item one entry of a list
 * @property {string} key while it stays the same, so does the node, with whatever was typed in it
 * @property {unknown} [data]
 * @property {() => View<any>} create
 */

/**
 * @template Data
 * @typedef {{node: HTMLElement, update?: (data: Data) => void}} View
 */

/**
 * An item that is drawn afresh whenever its arguments change.
 * @template {unknown[]} Arguments
 * @param {(...args: Arguments) => HTMLElement} draw
 * @param {Arguments} args
 * @returns {Item}
 */
export function drawn(draw, ...args) {
  return { key: draw.name + JSON.stringify(args), create: () => ({ node: draw(...args) }) };
}

/**
 * An item that keeps its node, and is told when its data changes.
 * @template Data
 * @param {string} key
 * @param {Data} data
 * @param {() => View<Data>} create
 * @returns {Item}
 */
export const kept = (key, data, create) => ({ key, data, create });

/** @type {WeakMap<Element, Map<string, View<unknown> & {told?: string}>>} */
const viewsOf = new WeakMap();

/**
 * Fills a container with one node for each item, and touches none that has not changed.
 * @param {Element} container
 * @param {(Item | false | null | undefined)[]} items
 */
export function show(container, items) {
  const before = viewsOf.get(container) ?? new Map();
  const after = new Map();
  for (const item of items) {
    if (!item) continue;
    const view = before.get(item.key) ?? item.create();
    const told = JSON.stringify([item.data]);
    if (view.told !== told) view.update?.(item.data);
    view.told = told;
    after.set(item.key, view);
  }
  viewsOf.set(container, after);
  for (const [key, { node }] of before) {
    if (!after.has(key)) node.remove();
  }
  [...after.values()].forEach(({ node }, i) => {
    const there = container.children[i] ?? null;
    if (there !== node) container.insertBefore(node, there);
  });
}
