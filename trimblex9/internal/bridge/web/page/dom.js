// Elements are built from nodes and text, never from markup.

import { blob } from './api.js';

export const byId = id => document.getElementById(id);

// el('p.aside', {title: 'x'}, 'text', node): properties are optional, and children that are false or null are left out.
export function el(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  node.append(...children.flat().filter(child => child || child === 0));
  return node;
}

export const pill = (text, tone) => el(tone ? `span.pill.${tone}` : 'span.pill', text);
export const words = text => text && el('p.words', text);
export const spaced = name => name.replaceAll('_', ' ');
export const count = (n, thing) => `${n} ${thing}${n === 1 ? '' : 's'}`;

export function clock(time) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : { day: 'numeric', month: 'short' };
  return date.toLocaleString([], { ...day, hour: '2-digit', minute: '2-digit' });
}

export function complain(message) {
  Object.assign(byId('problem'), { textContent: message, hidden: !message });
}

// act runs what a control asks for, once at a time, and shows why if it is refused.
export async function act(control, work) {
  control.disabled = true;
  complain('');
  try {
    await work();
  } catch (error) {
    complain(error.message);
  }
  control.disabled = false;
  document.dispatchEvent(new Event('acted'));
}

export function button(kind, text, work) {
  return el(`button.${kind}`, { type: 'button', onclick: event => act(event.target, work) }, text);
}

export function onSubmit(form, work) {
  form.onsubmit = event => {
    event.preventDefault();
    act(form.querySelector('button:not([type=button])'), () => work(form.elements));
  };
  return form;
}

// show fills a container with one node for each [draw, ...data]. A node whose data is unchanged stays
// as it is, with whatever was typed in it. It returns whether anything moved or changed.
export function show(container, items) {
  const before = [...container.children];
  const spare = new Map(before.map(node => [node.drawnFrom, node]));
  const after = items.filter(Boolean).map(([draw, ...data]) => {
    const drawnFrom = draw.name + JSON.stringify(data);
    const kept = spare.get(drawnFrom);
    spare.delete(drawnFrom);
    return kept ?? Object.assign(draw(...data), { drawnFrom });
  });
  before.filter(node => !after.includes(node)).forEach(node => node.remove());
  after.forEach((node, i) => container.children[i] === node || container.insertBefore(node, container.children[i] ?? null));
  return before.length !== after.length || after.some((node, i) => node !== before[i]);
}

const lazily = new IntersectionObserver(entries => {
  for (const { target } of entries.filter(entry => entry.isIntersecting)) {
    lazily.unobserve(target);
    target.load();
  }
}, { rootMargin: '800px' });

// picture fetches an image of the API once it is nearly in view.
export function picture(route, alt) {
  const frame = el('div.picture');
  frame.load = async () => {
    try {
      const src = URL.createObjectURL(await blob(route));
      frame.replaceChildren(el('img', { src, alt, onload: () => URL.revokeObjectURL(src) }));
    } catch (error) {
      frame.replaceChildren(el('button', { type: 'button', onclick: frame.load }, `No picture. ${error.message} Try again`));
    }
  };
  lazily.observe(frame);
  return frame;
}
