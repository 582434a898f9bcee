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
