// Arrows at the screen's edge, toward friends and the boss when out of sight.

import { INK } from '../art/pen.js';
import { shortName } from './figures.js';
import { label } from './view.js';

const POINTER = new Path2D('M12 0L-7-9L-3 0L-7 9z');
// In CSS pixels. The top's is wider, to clear the HUD.
const MARGIN = { side: 26, top: 96 };

export function drawArrow({ view, looks, names, time }, item) {
  if (view.sees(item.x, item.y, 0)) return;
  const { ctx, width, height, ratio } = view;
  const fallen = item.shape === 'fallen';
  const { name, color } = item.shape === 'enemy' ? looks.enemies[item.kind]
    : { name: shortName(names[item.id]), color: fallen ? '#ff6b6b' : looks.heroes[item.kind].color };

  const [middleX, middleY] = [width / 2, height / 2];
  const [dx, dy] = [view.x(item.x) - middleX, view.y(item.y) - middleY];
  const reach = Math.min(
    (middleX - MARGIN.side * ratio) / Math.abs(dx),
    (middleY - (dy < 0 ? MARGIN.top : MARGIN.side) * ratio) / Math.abs(dy));
  const [x, y] = [middleX + dx * reach, middleY + dy * reach];
  const size = ratio * (fallen ? 1.4 + 0.2 * Math.sin(time * 8) : 1);

  ctx.setTransform(size, 0, 0, size, x, y);
  ctx.rotate(Math.atan2(dy, dx));
  ctx.strokeStyle = INK;
  ctx.lineWidth = 3;
  ctx.stroke(POINTER);
  ctx.fillStyle = color;
  ctx.fill(POINTER);
  ctx.resetTransform();

  const text = fallen ? `Help ${name}!` : name;
  const half = text.length * 3.8 * ratio;
  const inside = Math.min(Math.max(x, half), width - half);
  label(ctx, text, inside, y + (dy < 0 ? 24 : -24) * ratio, 12 * ratio, color);
}
