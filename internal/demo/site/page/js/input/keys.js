// The keyboard. Moves go by a key's place, so that they suit any layout.

import { ARROWS } from '../couch.js';
import { activeMenu, currentScreen, goBack, moveFocus, settling } from '../ui/screens.js';

// Left, right, up and down, on each half of the keyboard. The right half may be a second player's.
const WASD = ['KeyA', 'KeyD', 'KeyW', 'KeyS'];
const ARROW_KEYS = ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown'];
const MOVES = [...WASD, ...ARROW_KEYS];
const FOCUS_MOVES = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

export class Keys {
  #held = new Set();

  constructor(actions, couch) {
    this.actions = actions;
    this.couch = couch;
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener('keyup', (event) => {
      this.#held.delete(event.code);
      // Firefox clicks a focused button as Space is lifted.
      if (event.code === 'Space' && !activeMenu()) event.preventDefault();
    });
  }

  read() {
    const stick = (player, ...halves) => {
      const [left, right, up, down] = [0, 1, 2, 3].map((way) => Number(halves.some((half) => this.#held.has(half[way]))));
      return { player, x: right - left, y: down - up };
    };
    const second = this.couch.playerOf(ARROWS);
    return second ? [stick(0, WASD), stick(second, ARROW_KEYS)] : [stick(0, WASD, ARROW_KEYS)];
  }

  release() {
    this.#held.clear();
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = event.target instanceof HTMLInputElement && !event.target.readOnly;
    if (typing && (event.target.form?.id === 'chat-form' || !['ArrowUp', 'ArrowDown'].includes(event.code))) return;
    this.actions.useDevice('keys');
    const used = this.#shortcut(event) || (activeMenu() ? this.#steerMenu(event) : this.#steerHero(event));
    if (used) event.preventDefault();
  }

  #shortcut({ code, key, repeat }) {
    const { actions } = this;
    const second = this.couch.playerOf(ARROWS);
    let act = { n: actions.network, m: actions.mute, t: actions.chat }[key.toLowerCase()];
    if (currentScreen() === 'lobby') {
      if (code === 'ShiftRight') act = () => actions.join(ARROWS);
      if (second && ['ArrowLeft', 'ArrowRight'].includes(code)) act = () => this.couch.turn(second, FOCUS_MOVES[code]);
    }
    if (currentScreen() === 'run') {
      const card = /^(?:Digit|Numpad)([123])$/.exec(code);
      if (card) act = () => actions.card(0, card[1] - 1);
      if (second && /^Digit[890]$/.test(code)) act = () => actions.card(second, '890'.indexOf(code.at(-1)));
      if (key.toLowerCase() === 'p' || key === 'Escape') act = actions.pause;
    }
    if (act && !repeat) act();
    return Boolean(act);
  }

  #steerHero({ code, repeat }) {
    if (MOVES.includes(code)) this.#held.add(code);
    if (code === 'Space' && !repeat) this.actions.dash(0);
    if (code === 'ShiftRight' && !repeat) this.actions.dash(this.couch.playerOf(ARROWS));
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
