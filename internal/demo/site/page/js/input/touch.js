// A stick that appears under the finger, and the dash button. A mouse can drag
// the stick too.

import { $ } from '../ui/dom.js';

// In CSS pixels, how far the finger goes for a full push.
const REACH = 44;

export class Touch {
  #finger = null;
  #base = { x: 0, y: 0 };
  #stick = { x: 0, y: 0 };

  constructor(actions) {
    addEventListener('pointerdown', ({ pointerType }) => actions.useDevice(pointerType === 'mouse' ? 'keys' : 'touch'));
    $('dash').addEventListener('pointerdown', () => actions.dash(0));
    $('run').addEventListener('contextmenu', (event) => event.preventDefault());

    $('touch-area').addEventListener('pointerdown', (event) => {
      if (this.#finger !== null || event.button !== 0) return;
      this.#finger = event.pointerId;
      this.#base = { x: event.clientX, y: event.clientY };
      this.#drag(event);
    });
    addEventListener('pointermove', (event) => event.pointerId === this.#finger && this.#drag(event));
    for (const lifted of ['pointerup', 'pointercancel']) {
      addEventListener(lifted, (event) => event.pointerId === this.#finger && this.release());
    }
  }

  read() {
    return { ...this.#stick, player: 0 };
  }

  release() {
    this.#finger = null;
    this.#stick = { x: 0, y: 0 };
    $('stick').hidden = true;
  }

  // The base trails a finger that overshoots, so that turning back is quick.
  #drag({ clientX, clientY }) {
    const [dx, dy] = [clientX - this.#base.x, clientY - this.#base.y];
    const length = Math.max(Math.hypot(dx, dy), REACH);
    const { x, y } = this.#stick = { x: dx / length, y: dy / length };
    this.#base = { x: clientX - x * REACH, y: clientY - y * REACH };
    $('stick').hidden = false;
    $('stick').style.translate = `${this.#base.x}px ${this.#base.y}px`;
    $('knob').style.translate = `${x * REACH}px ${y * REACH}px`;
  }
}
