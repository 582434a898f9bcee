// One figure of the network panel, and a line of its recent values.

import { element, setText } from './dom.js';

const [WIDTH, HEIGHT] = [160, 32];

export class Plot {
  #canvas = Object.assign(element('canvas'), { width: WIDTH, height: HEIGHT });
  #value = element('span');

  // The plot's top is at least `least`, so that noise does not look like trouble.
  constructor(parent, { key, title, unit, least }) {
    Object.assign(this, { key, unit, least });
    this.#value.id = `net-${key}`;
    parent.append(element('span', 'title', title), this.#canvas, this.#value);
  }

  // Draws samples, the newest at the right, on an axis of `span` milliseconds.
  show(samples, span) {
    const last = samples.at(-1);
    setText(this.#value, last ? `${last[this.key].toFixed(0)} ${this.unit}` : '–');
    const ctx = this.#canvas.getContext('2d');
    const top = Math.max(this.least, ...samples.map((sample) => sample[this.key]));
    ctx.clearRect(0, 0, WIDTH, HEIGHT);
    ctx.beginPath();
    for (const sample of samples) {
      ctx.lineTo(WIDTH * (1 - (last.now - sample.now) / span), HEIGHT - 2 - (HEIGHT - 4) * sample[this.key] / top);
    }
    ctx.strokeStyle = '#4ff0d8';
    ctx.lineWidth = 2;
    ctx.lineJoin = 'round';
    ctx.stroke();
  }
}
