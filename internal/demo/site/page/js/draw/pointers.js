// Where the others point with their mice.

import { INK } from '../art/pen.js';
import { shortName } from './figures.js';
import { label } from './view.js';

const CURSOR = new Path2D('M0 0L0 17L5 13L12 12z');
const COLOR = '#8fd3ff';
// One that has rested for this long has faded away.
const FADE_MS = 2500;

export class Pointers {
  #latest = new Map();

  // Takes a player.Pointer.
  move(pointer) {
    this.#latest.set(pointer.id, { ...pointer, at: performance.now() });
  }

  list() {
    return [...this.#latest.values()];
  }

  draw(view) {
    for (const { id, name, x, y, at } of this.#latest.values()) {
      const left = 1 - (performance.now() - at) / FADE_MS;
      if (left <= 0) this.#latest.delete(id);
      view.place(x, y, 0, (ctx) => {
        ctx.globalAlpha = Math.min(Math.max(3 * left, 0), 1);
        ctx.strokeStyle = INK;
        ctx.lineWidth = 3;
        ctx.stroke(CURSOR);
        ctx.fillStyle = COLOR;
        ctx.fill(CURSOR);
        label(ctx, shortName(name), 6, 28, 11, COLOR);
      });
    }
  }
}
