// The heroes, facing right, in the arena's pixels. `swing` runs from -1 to 1 as
// they walk.

import { darker, INK, lighter, oval, Pen } from './pen.js';

const SKIN = '#ffd9b3';
const WOOD = '#b9834f';
const GOLD = '#ffd166';

function legs(pen, color, swing) {
  pen.rod(color, 3.4, `M-3 7L${-3 - 3.5 * swing} 13M3 7L${3 + 3.5 * swing} 13`);
}

function face(pen, skin = SKIN) {
  pen.part(skin, oval(1, -8, 6.2, 5.8));
  pen.fill(INK, oval(1.2, -7.4, 0.9, 1.4) + oval(5, -7.4, 0.9, 1.4));
}

const FIGURES = {
  ranger(pen, color, swing) {
    pen.part(darker(color, 0.55), `M-3-5Q-11 0 ${-14 - 2 * swing} 9L-2 8z`);
    pen.rod('#f4ead2', 1.4, 'M-6-2L-11-10M-5-3L-8-12');
    legs(pen, '#6b4a33', swing);
    pen.part(darker(color, 0.2), 'M-5-3H5L7 9H-7z');
    pen.line('#6b4a33', 2, 'M-5.5 4.5H5.5');
    face(pen);
    pen.part(color, 'M8-10Q6-17-1-16.5L-12-18Q-8-13-7.5-8Q-7-2-2-2Q-4-8-1-10.5Q3-12 8-10z');
    pen.line('#f4ead2', 0.7, 'M10-10V12');
    pen.rod(WOOD, 1.8, 'M10-10Q20 1 10 12');
  },

  knight(pen, color, swing) {
    pen.rod('#f2f6ff', 2.4, 'M11 2L15-16');
    pen.rod(GOLD, 1.6, 'M8 0L14.5 1.5M11 2L10.3 5');
    legs(pen, darker(color), swing);
    pen.part(darker(color, 0.25), 'M-8-3H8L6.5 9H-6.5z');
    pen.part('#ff5d6c', `M1-15Q0-23-7-21Q-11-19 ${-12 - swing}-13Q-6-17-3-13z`);
    pen.part(color, 'M-6-3V-10Q-6-16 1-16Q8-16 8-10V-3z');
    pen.line(INK, 1.9, 'M-0.5-9.5H7M4-9.5V-5');
    pen.part('#4a6fe0', 'M-12-2L-6-3.5L0-2V4Q-1 9-6 11.5Q-11 9-12 4z');
    pen.line(GOLD, 1.4, 'M-6-1V8M-9.5 2.5H-2.5');
  },

  witch(pen, color, swing) {
    pen.part('#eef7ff', 'M-5-11Q-11-3-9 3L-1-2z');
    pen.part(darker(color, 0.35), `M-4-3H5L${9 + swing} 13Q0 15 ${-9 + swing} 13z`);
    pen.line(lighter(color), 1.4, `M${-7.5 + swing} 11.5Q0 13 ${7.5 + swing} 11.5`);
    face(pen);
    pen.part(color, 'M-12-10Q-8-13-5-13.5L-3-21L-8-25Q1-26 3-21L6.5-13.5Q10-13 12.5-10.5Q0-9-12-10z');
    pen.line(darker(color, 0.6), 1.8, 'M-4-14H5.5');
    pen.rod(WOOD, 1.5, 'M13 13L15-5');
    pen.glow(color, 15.5, -8, 10, 0.9);
    pen.part('#ffffff', 'M15.5-13L18.3-8L15.2-4L12.8-8z');
  },

  monk(pen, color, swing) {
    pen.glow(GOLD, 1, -9, 18, 0.8);
    pen.line(GOLD, 1.5, `${oval(1, -9, 10)}M1-21.5v-3M-8-18l-2-2M10-18l2-2M-11.5-9h-3M13.5-9h3`);
    legs(pen, '#d9a273', swing);
    pen.part(color, 'M-6-3H6Q10 4 8.5 10H-8.5Q-10 4-6-3z');
    pen.fill('#d9482b', 'M-6-3H-1L8.7 7L8.5 10H5z');
    face(pen, '#e8b584');
    pen.part('#e8b584', oval(10, 2 + swing, 2.4) + oval(-9.5, 2 - swing, 2.4));
    pen.fill('#d9482b', oval(3, -11, 0.9));
  },

  stormcaller(pen, color, swing) {
    pen.part(darker(color, 0.3), `M-5-3H6L7 8L4 7L${1 - 2 * swing} 14L-2 8L${-9 - swing} 12z`);
    pen.line(GOLD, 1.3, 'M2-1L-1 3H3L0 7');
    pen.part('#f6f0ff', 'M7-11L8-19L3.5-16L0-24L-2.5-17L-10-21L-7.5-14L-15-12L-8-8L-11-3L-2-4z');
    face(pen, '#c99672');
    pen.fill(color, 'M-5.5-10Q1-17 7.5-10Q1-12.5-5.5-10z');
    pen.glow(color, 14, -2, 11, 0.9);
    pen.part('#fff3a8', 'M16-10L10.5-1H14L12.5 6L18.5-4H15z');
  },
};

// A hero that edited content has added looks like the first, in its own colour.
export function drawHero(pen, hero, swing) {
  (FIGURES[hero.id] ?? FIGURES.ranger)(pen, hero.color, swing);
}

export function portrait(hero) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 240, height: 240, className: 'portrait' });
  const ctx = canvas.getContext('2d');
  ctx.setTransform(5, 0, 0, 5, 114, 148);
  drawHero(new Pen(ctx), hero, 0);
  return canvas;
}
