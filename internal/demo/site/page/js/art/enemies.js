// The enemies, facing right, with a radius of 10. `swing` runs from -1 to 1.

import { darker, INK, lighter, oval } from './pen.js';

// No figure reaches farther than this many times its radius.
export const ENEMY_REACH = 1.9;

const BONE = '#fff4dc';
const EMBER = '#ffe45e';

const FIGURES = {
  slime(pen, color, swing) {
    const [wide, top] = [10.5 + swing, -9 + 2 * swing];
    pen.part(darker(color, 0.15), `M${-wide} 5C${-wide} ${top + 5} -4 ${top} 0 ${top}S${wide} ${top + 5} ${wide} 5Q${wide} 9 0 9T${-wide} 5z`);
    pen.fill(darker(color, 0.4), `M${-wide} 5Q0 8 ${wide} 5Q${wide} 9 0 9T${-wide} 5z`);
    pen.fill(lighter(color, 0.6), oval(-4, top + 5.5, 2, 1.4));
    pen.fill(INK, `M-1 ${swing - 2}l4 1.6q-1 3.4-3.6 1.8zM8.5 ${swing - 2}l-3.4 1.6q0.8 3.4 3.2 1.8z`);
  },

  bat(pen, color, swing) {
    const tip = -4 + 8 * swing;
    for (const side of [-1, 1]) {
      pen.part(darker(color, 0.25), `M0-2L${side * 9} ${tip / 2 - 6}L${side * 19} ${tip}Q${side * 13} ${tip / 2} ${side * 12} ${5 + tip / 2}Q${side * 7} 1 0 6z`);
    }
    pen.part(color, 'M-5-2L-5-10L-1.5-6H1.5L5-10L5-2Q6 6 0 7.5Q-6 6-5-2z');
    pen.fill('#d1104a', oval(-1.6, -1.5, 1.4) + oval(2.8, -1.5, 1.4));
    pen.fill(BONE, 'M-2 2.5h1.8l-0.9 2.5zM1.2 2.5h1.8l-0.9 2.5z');
  },

  boar(pen, color, swing) {
    pen.rod(darker(color, 0.6), 2.6, `M-7 4L${-7 + 2 * swing} 9M4 4L${4 - 2 * swing} 9`);
    pen.part(darker(color, 0.65), 'M-11-2L-11-8L-7-6.5L-6-11L-2.5-8L0-12L2-8L5-10L6-4z');
    pen.part(darker(color, 0.12), 'M-12 0Q-12-7-2-7.5Q7-8 10-2L13.5 0V4.5Q6 7.5-3 7Q-12 7-12 0z');
    pen.fill('#f2b3a0', oval(13, 2.2, 1.5, 2.4));
    pen.part(BONE, 'M7.5 5Q12 4 11.5-2.5Q10 2 7 2.8z');
    pen.fill('#a80c2c', 'M4-3.5L7.5-2L5-0.5z');
  },

  imp(pen, color, swing) {
    pen.rod(darker(color, 0.3), 1.2, `M-4 6Q-13 8-12 ${swing * 2}l-1.5 1.5m1.5-1.5l1.8 1.2`);
    pen.rod(darker(color), 2.2, `M-2 6L${-2 - swing} 11M2 6L${2 + swing} 11`);
    pen.part(darker(color, 0.25), oval(0, 4, 4.5));
    pen.part(BONE, 'M-5-6Q-9-10-6-15Q-5-10-2-9zM6-6Q10-10 7-15Q6-10 3-9z');
    pen.part(color, 'M-9-6L-5.5-5.5Q0.5-13 6.5-5.5L10-6Q7 2 0.5 2.5Q-6 2-9-6z');
    pen.fill(EMBER, 'M-3-5.5L0.5-3.5L-2-2.2zM6-5.5L2.5-3.5L5-2.2z');
    pen.glow('#ff9a3c', 10, 3 + swing, 7, 1);
    pen.fill(EMBER, oval(10, 3 + swing, 1.8));
  },

  ogre(pen, color, swing) {
    pen.rod(darker(color), 3.6, `M-4 5L${-4 - swing} 9.5M3.5 5L${3.5 + swing} 9.5`);
    pen.part('#8a5f3c', `M9 4L${9.5 + swing}-10Q${12.5 + swing}-13.5 ${14.5 + swing}-9L10.5 4z`);
    pen.part(color, 'M-9.5-2Q-9-9 0-9T9.5-2Q9 7 0 7T-9.5-2z');
    pen.fill(lighter(color, 0.22), oval(0.5, 1.5, 5, 4));
    pen.part('#6b4a33', 'M-7 4.5Q0 6 7 4.5L5 8L2 7L0 9L-2 7L-5 8z');
    pen.part(darker(color, 0.18), oval(-9.5, 1 - swing, 2.7, 4) + oval(9.5, 2, 2.5));
    pen.part(lighter(color, 0.1), oval(2, -7.5, 4.6, 4));
    pen.fill(EMBER, oval(2.8, -8.6, 1.7, 1.3));
    pen.line(INK, 0.9, 'M3.2-9V-8.2M0.5-10.3L5.2-9.7M-0.5-5.3H5');
    pen.fill(BONE, 'M-0.8-5L-0.4-7.5L0.8-5zM4-5L5.2-7.5L5.6-5z');
  },

  king(pen, color, swing) {
    pen.glow(color, 0, -1, 19, 0.8);
    pen.part(darker(color, 0.5), `M-5-6L-11-8L-9-3L${-11 + swing} 10L-7 7.5L${-4 + swing} 12L0 8.5L${4 + swing} 12L7 7.5L${11 + swing} 10L9-3L11-8L5-6z`);
    pen.fill(INK, 'M-4-3H4L3 6L0 8L-3 6z');
    pen.line(color, 0.5, 'M-5-4L-4.2 7.5M5-4L4.2 7.5');
    pen.glow(color, 0, 2.5, 5.5, 1);
    pen.fill(lighter(color), 'M0 0.5L1.3 2.5L0 4.5L-1.3 2.5z');
    pen.part(BONE, 'M-4.2-9H4.8Q5.5-4 3-3.3V-1.3H-2.4V-3.3Q-5-4-4.2-9z');
    pen.fill(INK, 'M-3.3-7.3L-0.4-6.2Q-2.8-3.3-3.3-7.3zM3.9-7.3L1-6.2Q3.4-3.3 3.9-7.3zM0.3-5L0.9-3.8H-0.3z');
    pen.fill(color, oval(-2.1, -6, 0.55) + oval(2.7, -6, 0.55));
    pen.line(INK, 0.3, 'M-1-2.8v1.4M0.3-2.8v1.4M1.6-2.8v1.4');
    pen.part('#ffd166', 'M-4.6-8.6L-5.8-14L-2.4-11.5L0.3-16L3-11.5L6.4-14L5.2-8.6z');
    pen.fill(color, oval(0.3, -10.8, 0.9));
    pen.part(BONE, oval(-11.5, 1 + swing, 1.5) + oval(11.5, 1 - swing, 1.5));
  },
};

// An enemy that edited content has added is a slime of its own colour and size.
export function drawEnemy(pen, enemy, swing) {
  (FIGURES[enemy.id] ?? FIGURES.slime)(pen, enemy.color, swing);
}
