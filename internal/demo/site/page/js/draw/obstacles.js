// A map's obstacles: blocks of masonry, one to a tile.

import { mix } from '../art/pen.js';
import { noise } from './view.js';

const VARIANTS = 4;

export function obstacle({ view }, { x, y, size }) {
  const variant = Math.floor(noise(x * 0.53 + y * 1.37) * VARIANTS);
  view.stamp(`obstacle ${variant}`, x, y, size, (pen) => paintBlock(pen, size, variant));
}

function paintBlock(pen, half, variant) {
  const { ctx } = pen;
  const face = mix('#4a4384', '#56508f', variant / VARIANTS);
  for (const [color, inset, foot] of [['#0b0a18', 0, 0], ['#2c2752', 1, 0], ['#7d73c4', 1, 12], [face, 3, 10]]) {
    ctx.fillStyle = color;
    ctx.beginPath();
    ctx.roundRect(inset - half, inset - half, 2 * (half - inset), 2 * (half - inset) - foot, inset && 4);
    ctx.fill();
  }
  pen.line('#2c2752', 1.3, `M${variant * 9 - 20} ${variant * 5 - 22}l7 6l-3 8l9 5`);
}
