// The scene behind the menus: the horde circles the seal, and waits.

import { TURN } from '../art/pen.js';
import { noise } from './view.js';

const MARCHERS = 72;

// Returns items like those of a run's list.
export function backdropItems(looks, time) {
  const middle = looks.arenaSize / 2;
  const boss = looks.enemies.length - 1;
  const items = [];
  for (let id = 0; id < MARCHERS; id++) {
    const kind = id === 0 ? boss : Math.floor(noise(id) ** 1.8 * boss);
    const { radius, speed } = looks.enemies[kind];
    const distance = id === 0 ? 320 : 250 + 280 * noise(id + 0.3);
    const turned = id / MARCHERS * TURN + time * speed * 0.3 / distance;
    const [x, y] = [middle + Math.cos(turned) * distance, middle + Math.sin(turned) * distance * 0.85];
    items.push({ shape: 'enemy', kind, flags: 0, id, x, y, size: radius, angle: turned + TURN / 4, amount: 1, extra: 1 });
  }
  return items.sort((a, b) => a.y + a.size - b.y - b.size);
}
