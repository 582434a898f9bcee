// Answers the cues of a list with effects and sounds.

import { play } from '../sound.js';
import { gemLook } from './things.js';

const vary = () => 0.9 + Math.random() * 0.25;

// Each handler takes the stage (view, looks, names, time, effects) and an item.
export const cueHandlers = {
  struck({ looks, effects }, { x, y, kind, size, amount }) {
    effects.burst(x, y, looks.enemies[kind].color, 1, 110, 3);
    effects.number(x, y - size, String(amount), amount >= 30 ? '#ffd166' : '#ffffff');
    play('struck', vary());
  },

  slain({ looks, effects }, { x, y, kind, size, flags }) {
    const { color } = looks.enemies[kind];
    effects.burst(x, y, color, size * 0.7, 60 + size * 6);
    effects.burst(x, y, color, 1, 0, size * 2);
    if (size > 20) {
      effects.ring(x, y, color, size * 2.5);
      effects.shake(size / 8);
    }
    if (flags & looks.flags.boss) effects.ring(x, y, '#ffffff', 600, 1.5);
    play('slain', vary() * 11 / size);
  },

  collected({ effects }, { x, y, amount }) {
    effects.burst(x, y, gemLook(amount)[1], 3, 70, 3);
    play('collected', [1, 9 / 8, 5 / 4, 3 / 2][Math.floor(Math.random() * 4)]);
  },

  wounded({ looks, effects }, { x, y, flags, amount }) {
    effects.burst(x, y, '#ff4d5e', 8, 150);
    if (!(flags & looks.flags.own)) return;
    effects.number(x, y - 26, `−${amount}`, '#ff6b6b', true);
    effects.shake(6);
    play('wounded');
  },

  healed({ looks, effects }, { x, y, flags, amount }) {
    effects.burst(x, y, '#9be9a8', Math.min(amount, 14), 80);
    if (!(flags & looks.flags.own)) return;
    effects.number(x, y - 26, `+${amount}`, '#9be9a8', true);
    if (amount >= 10) play('healed');
  },

  dashed({ looks, effects }, { x, y, kind, flags }) {
    effects.ring(x, y, looks.heroes[kind].color, 34);
    if (flags & looks.flags.own) play('dashed');
  },

  fired({ looks, effects }, { x, y, kind }) {
    const { attack, color } = looks.weapons[kind];
    if (attack === 'nova') effects.burst(x, y, color, 18, 420);
    if (attack === 'chain') effects.burst(x, y, color, 2, 60, 16);
    play(attack, vary());
  },

  spat() {
    play('spat', vary());
  },
};
