// Helpers for the document. Text only ever enters it as text, never as HTML.

export const $ = (id) => document.getElementById(id);

// Makes an element. Children that are strings become text.
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function tinted(target, color) {
  target.style.setProperty('--tint', color);
  return target;
}

// Leaves the same text alone, which spares a layout and a screen reader.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Shows a line of text, or hides it if there is none.
export function setLine(target, text) {
  setText(target, text);
  target.hidden = !text;
}

// Like replaceChildren, but those that stay are left in place. A button that is taken
// out, even to be put back, loses the focus and a click that has begun.
export function setChildren(target, children) {
  for (const child of [...target.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, i) => {
    if (target.children[i] !== child) target.insertBefore(child, target.children[i] ?? null);
  });
}

// Returns a list's row for a key, or a new one with what fill() gives.
export function rowFor(list, key, fill = () => []) {
  const id = JSON.stringify(key);
  const row = [...list.children].find((child) => child.dataset.row === id) ?? element('li', '', ...fill());
  row.dataset.row = id;
  return row;
}

// Gives a list a row for each item, and keeps the rows of those that are the same as before.
export function setRows(list, items, fill) {
  setChildren(list, items.map((item) => rowFor(list, item, () => fill(item))));
}

export function setShare(target, share) {
  target.style.setProperty('--share', share);
}

// A second finger makes no click while the first is on the stick.
export function onTap(target, act) {
  target.addEventListener('click', act);
  target.addEventListener('touchend', (event) => {
    if (!event.cancelable) return;
    event.preventDefault();
    act();
  });
}

export function botCount(count) {
  return count === 0 ? 'No bots' : count === 1 ? '1 bot' : `${count} bots`;
}

const MAX_NAMED = 3;

// Names the players of some slots.
export function listOf(slots, names) {
  if (slots.length > MAX_NAMED) return `${slots.length} friends`;
  return new Intl.ListFormat('en-GB').format(slots.map((slot) => names[slot] ?? 'a friend'));
}
