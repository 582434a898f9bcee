// The hall: flagstones, a seal in the middle, candles, and walls.

import { mix, oval, TURN } from '../art/pen.js';
import { noise } from './view.js';

const TILE = 128;
const STONE = TILE / 2;
const VARIANTS = 12;
const CANDLE_SPACING = 256;
const FLAME = '#ffab4d';

export function drawFloor(view, time) {
  const { ctx, width, height, arenaSize: size } = view;
  if (view.x(0) > 0 || view.y(0) > 0 || view.x(size) < width || view.y(size) < height) {
    ctx.fillStyle = '#07060f';
    ctx.fillRect(0, 0, width, height);
  }
  for (let y = TILE / 2; y < size; y += TILE) {
    for (let x = TILE / 2; x < size; x += TILE) {
      if (!view.sees(x, y, TILE / 2)) continue;
      const variant = Math.floor(noise(x * 0.37 + y * 1.91) * VARIANTS);
      view.stamp(`tile ${variant}`, x, y, TILE / 2, (pen) => paintTile(pen, variant));
    }
  }
  view.stamp('seal', size / 2, size / 2, 176, paintSeal);
  drawWalls(view, size);
  drawCandles(view, size, time);
}

function paintTile(pen, variant) {
  let seed = variant * 97 + 1;
  const random = () => noise(seed++);
  const { ctx } = pen;
  ctx.fillStyle = '#131127';
  ctx.fillRect(-STONE, -STONE, TILE, TILE);
  const stone = (x, y, width, height) => {
    const color = mix('#1b1934', random() < 0.25 ? '#1c2a3c' : '#252145', random());
    for (const [fill, drop] of [[mix(color, '#8f88d8', 0.09), 0], [color, 1.5]]) {
      ctx.fillStyle = fill;
      ctx.beginPath();
      ctx.roundRect(x + 1, y + 1 + drop, width - 2, height - 2 - drop, 4);
      ctx.fill();
    }
  };
  for (const [x, y] of [[-STONE, -STONE], [0, -STONE], [-STONE, 0], [0, 0]]) {
    const [columns, rows] = [random(), random()].map((luck) => (luck < 0.35 ? 2 : 1));
    for (let i = 0; i < columns * rows; i++) {
      stone(x + (i % columns) * STONE / columns, y + Math.floor(i / columns) * STONE / rows, STONE / columns, STONE / rows);
    }
  }
  const somewhere = () => `M${random() * 90 - 50} ${random() * 90 - 50}`;
  for (let i = 0; i < 14; i++) pen.line('#ffffff0a', 1 + random() * 2, `${somewhere()}h0.1`);
  if (variant % 2) pen.line('#131127', 1.1, `${somewhere()}l6 5l-2 6l8 7m-8-7l-6 2`);
  if (variant % 3 === 0) pen.line('#27504f', 1.4, `${somewhere()}l-3-6m3 6l1-8m-1 8l5-5`);
  if (variant === 5) pen.line('#4a4668', 2, `${somewhere()}l11 5m-9 3l7-10`);
}

function paintSeal(pen) {
  const color = '#8f7bff30';
  const point = (turns, radius) => `${Math.sin(turns * TURN) * radius} ${-Math.cos(turns * TURN) * radius}`;
  pen.glow('#6f5bff', 0, 0, 176, 0.2);
  pen.line(color, 3, oval(0, 0, 170));
  pen.line(color, 1.5, oval(0, 0, 148) + oval(0, 0, 46));
  pen.line(color, 1.5, `M${[0, 3, 6, 1, 4, 7, 2, 5].map((i) => point(i / 8, 148)).join('L')}z`);
  for (let i = 0; i < 40; i++) pen.line(color, 2, `M${point(i / 40, 154)}L${point((i + (i % 3 - 1) / 4) / 40, 164)}`);
  pen.fill(color, 'M-24-12L-11 0L0-22L11 0L24-12L19 17H-19z');
}

function drawWalls(view, size) {
  view.place(0, 0, 0, (ctx) => {
    for (const [color, thickness] of [['#2c2752', 26], ['#6f5bd0', 3]]) {
      ctx.fillStyle = color;
      for (const edge of [-thickness, size]) {
        ctx.fillRect(-thickness, edge, size + 2 * thickness, thickness);
        ctx.fillRect(edge, -thickness, thickness, size + 2 * thickness);
      }
    }
  });
}

function drawCandles(view, size, time) {
  for (let row = 0; row < size / CANDLE_SPACING; row++) {
    for (let column = row % 2; column < size / CANDLE_SPACING; column += 2) {
      const seed = row * 31 + column;
      const x = (column + 0.2 + 0.6 * noise(seed)) * CANDLE_SPACING;
      const y = (row + 0.2 + 0.6 * noise(seed + 0.5)) * CANDLE_SPACING;
      if (Math.hypot(x - size / 2, y - size / 2) < 200) continue;
      const flicker = Math.floor(noise(seed + Math.floor(time * 7)) * 3);
      view.stamp(`candles ${flicker}`, x, y, 64, (pen) => paintCandles(pen, flicker));
    }
  }
}

function paintCandles(pen, flicker) {
  pen.glow(FLAME, 0, -4, 60, 0.26 + flicker * 0.02);
  [[-6, 1, 7], [0, -2, 10], [6, 3, 5]].forEach(([x, y, height], i) => {
    pen.line('#9c8b86', 3, `M${x} ${y}v${-height}`);
    pen.glow(FLAME, x, y - height - 4, 7, 0.8);
    pen.fill('#ffe9a8', oval(x + ((i + flicker) % 3 - 1) * 0.4, y - height - 4, 1.2, 2.4));
  });
}
