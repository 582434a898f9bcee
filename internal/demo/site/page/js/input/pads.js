// Gamepads, in the standard layout.

import { activeMenu, currentScreen, goBack, moveFocus, settling } from '../ui/screens.js';

const BUTTONS = { a: 0, b: 1, x: 2, y: 3, bumper: 5, trigger: 7, select: 8, start: 9, up: 12, down: 13, left: 14, right: 15 };
const CARDS = ['x', 'y', 'b'];
const DEAD_ZONE = 0.2;
// How far the stick must lean to move the focus in a menu.
const LEAN = 0.6;

export class Pads {
  #down = new Set();

  constructor(actions) {
    this.actions = actions;
  }

  read() {
    const stick = { x: 0, y: 0 };
    const down = new Set();
    for (const pad of connectedPads()) {
      for (const [name, index] of Object.entries(BUTTONS)) {
        if (pad.buttons[index]?.pressed) down.add(name);
      }
      const [x = 0, y = 0] = pad.axes;
      if (Math.hypot(x, y) > DEAD_ZONE) Object.assign(stick, { x, y });
    }
    stick.x += down.has('right') - down.has('left');
    stick.y += down.has('down') - down.has('up');
    const lean = Math.abs(stick.x) > Math.abs(stick.y) ? stick.x : stick.y;
    if (Math.abs(lean) > LEAN) down.add(lean > 0 ? 'next' : 'previous');

    for (const name of down) {
      if (!this.#down.has(name)) this.#press(name);
    }
    this.#down = down;
    return stick;
  }

  release() {
    this.#down.clear();
  }

  #press(name) {
    const { actions } = this;
    actions.useDevice('pad');
    if (name === 'select') actions.network();
    else if (name === 'start') actions.pause();
    else if (currentScreen() === 'run' && CARDS.includes(name)) actions.card(CARDS.indexOf(name));
    else if (activeMenu()) steerMenu(name);
    else if (['a', 'bumper', 'trigger'].includes(name)) actions.dash();
  }
}

function steerMenu(name) {
  if (settling()) return;
  if (name === 'next') moveFocus(1);
  if (name === 'previous') moveFocus(-1);
  if (name === 'a') document.activeElement.click();
  if (name === 'b') goBack();
}

// Some browsers hide gamepads from plain HTTP, and a frame's policy may too.
function connectedPads() {
  if (document.hidden || !document.hasFocus()) return [];
  try {
    return [...navigator.getGamepads?.() ?? []].filter(Boolean);
  } catch {
    return [];
  }
}
