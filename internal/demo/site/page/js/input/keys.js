// The keyboard. Moves go by a key's place, so that they suit any layout.

import { activeMenu, currentScreen, goBack, moveFocus, settling } from '../ui/screens.js';

const LEFT = ['KeyA', 'ArrowLeft'];
const RIGHT = ['KeyD', 'ArrowRight'];
const UP = ['KeyW', 'ArrowUp'];
const DOWN = ['KeyS', 'ArrowDown'];
const MOVES = [...LEFT, ...RIGHT, ...UP, ...DOWN];
const FOCUS_MOVES = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

export class Keys {
  #held = new Set();

  constructor(actions) {
    this.actions = actions;
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener('keyup', (event) => {
      this.#held.delete(event.code);
      // Firefox clicks a focused button as Space is lifted.
      if (event.code === 'Space' && !activeMenu()) event.preventDefault();
    });
  }

  read() {
    const held = (codes) => Number(codes.some((code) => this.#held.has(code)));
    return { x: held(RIGHT) - held(LEFT), y: held(DOWN) - held(UP) };
  }

  release() {
    this.#held.clear();
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = event.target instanceof HTMLInputElement && !event.target.readOnly;
    if (typing && !['ArrowUp', 'ArrowDown'].includes(event.code)) return;
    this.actions.useDevice('keys');
    const used = this.#shortcut(event) || (activeMenu() ? this.#steerMenu(event) : this.#steerHero(event));
    if (used) event.preventDefault();
  }

  #shortcut({ code, key, repeat }) {
    const { actions } = this;
    let act = { n: actions.network, m: actions.mute }[key.toLowerCase()];
    if (currentScreen() === 'run') {
      const card = /^(?:Digit|Numpad)([123])$/.exec(code);
      if (card) act = () => actions.card(card[1] - 1);
      if (key.toLowerCase() === 'p' || key === 'Escape') act = actions.pause;
    }
    if (act && !repeat) act();
    return Boolean(act);
  }

  #steerHero({ code, repeat }) {
    if (MOVES.includes(code)) this.#held.add(code);
    if (code === 'Space' && !repeat) this.actions.dash();
    return MOVES.includes(code) || code === 'Space';
  }

  #steerMenu({ code, repeat }) {
    // Keys that were meant for the hero when a menu opened do nothing in it.
    if ((settling() || repeat) && (code === 'Space' || this.#held.has(code))) return true;
    if (code === 'Escape') goBack();
    else if (code in FOCUS_MOVES) moveFocus(FOCUS_MOVES[code]);
    else return false;
    return true;
  }
}
