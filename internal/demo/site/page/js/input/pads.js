// Gamepads, in the standard layout.

import { activeMenu, currentScreen, goBack, moveFocus, settling } from '../ui/screens.js';

const BUTTONS = { a: 0, b: 1, x: 2, y: 3, bumper: 5, trigger: 7, select: 8, start: 9, up: 12, down: 13, left: 14, right: 15 };
const CARDS = ['x', 'y', 'b'];
const TURNS = { next: 1, previous: -1 };
const DEAD_ZONE = 0.2;
// How far the stick must lean to move the focus in a menu.
const LEAN = 0.6;

export class Pads {
  // What is down on each, by its index, and the one that the first player used last.
  #down = new Map();
  #first = null;

  constructor(actions, couch) {
    this.actions = actions;
    this.couch = couch;
  }

  read() {
    return connectedPads().map((pad) => this.#read(pad));
  }

  release() {
    this.#down.clear();
  }

  #read(pad) {
    const down = new Set(Object.keys(BUTTONS).filter((name) => pad.buttons[BUTTONS[name]]?.pressed));
    const [x = 0, y = 0] = pad.axes;
    const stick = Math.hypot(x, y) > DEAD_ZONE ? { x, y } : { x: 0, y: 0 };
    stick.x += down.has('right') - down.has('left');
    stick.y += down.has('down') - down.has('up');
    const lean = Math.abs(stick.x) > Math.abs(stick.y) ? stick.x : stick.y;
    if (Math.abs(lean) > LEAN) down.add(lean > 0 ? 'next' : 'previous');

    for (const name of down) {
      if (!this.#down.get(pad.index)?.has(name)) this.#press(pad.index, name);
    }
    this.#down.set(pad.index, down);
    return { ...stick, player: this.couch.playerOf(pad.index) };
  }

  #press(pad, name) {
    const { actions } = this;
    const player = this.couch.playerOf(pad);
    const inLobby = currentScreen() === 'lobby';
    const firstPlayers = !player && pad === this.#first && document.body.dataset.device === 'pad';
    if (inLobby && name === 'start' && !firstPlayers) return actions.join(pad);
    if (inLobby && player) return name in TURNS && this.couch.turn(player, TURNS[name]);
    if (!player) {
      this.#first = pad;
      actions.useDevice('pad');
    }
    if (name === 'select') actions.network();
    else if (name === 'start') actions.pause();
    else if (currentScreen() === 'run' && CARDS.includes(name)) actions.card(player, CARDS.indexOf(name));
    else if (activeMenu()) steerMenu(name);
    else if (['a', 'bumper', 'trigger'].includes(name)) actions.dash(player);
  }
}

function steerMenu(name) {
  if (settling()) return;
  if (name in TURNS) moveFocus(TURNS[name]);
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
