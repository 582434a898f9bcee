// Draws the heroes and the enemies of a list.

import { drawEnemy, ENEMY_REACH } from '../art/enemies.js';
import { drawHero } from '../art/heroes.js';
import { darker, INK, lighter, oval, TURN } from '../art/pen.js';
import { reducedMotion } from '../options.js';
import { label } from './view.js';

const POSES = 8;
const HERO_SCALE = 1.15;
const MAX_NAME = 14;
const REVIVAL = '#9be9a8';
const WASHES = { hurt: '#ffffffb8', chilled: '#7fd8ff66', shielded: '#ffffff90' };

const swingOf = (pose) => Math.sin(pose / POSES * TURN);
const sideOf = (item) => (Math.cos(item.angle) < -0.01 ? -1 : 1);

// Enemies are so many that their sprites go by number, which is quicker to find.
const WASH_NUMBERS = { '': 0, hurt: 1, chilled: 2 };
const enemySprite = (kind, pose, side, wash) => side * (1 + (kind * POSES + pose) * 3 + WASH_NUMBERS[wash]);

export function shortName(name = '') {
  const letters = [...name];
  return letters.length > MAX_NAME ? `${letters.slice(0, MAX_NAME - 1).join('')}…` : name;
}

// Each painter takes the stage (view, looks, names, time, effects) and an item.
export const figurePainters = {
  enemy({ view, looks, time, effects }, item) {
    const kind = looks.enemies[item.kind];
    const { x, y, size, flags } = item;
    const { hurt, chilled, rushing, boss } = looks.flags;
    if (!view.sees(x, y, 2.4 * size)) return;
    const side = sideOf(item);
    const pose = Math.floor(time * 150 / size + item.id) % POSES;
    // A boss is hit all the time, and would be nothing but a flash.
    const flashes = flags & hurt && !reducedMotion.matches && (!(flags & boss) || time % 0.4 < 0.06);
    const wash = flashes ? 'hurt' : flags & chilled && !(flags & boss) ? 'chilled' : '';

    const rising = item.extra < 1;
    if (rising) {
      drawPortal(view, item);
      view.ctx.globalAlpha = item.extra;
    }
    view.stamp(enemySprite(item.kind, pose, side, wash), x, y + (1 - item.extra) * size, size * ENEMY_REACH + 2, (pen) => {
      pen.ctx.scale(side * size / 10, size / 10);
      pen.outline = 26 / size;
      drawEnemy(pen, kind, swingOf(pose));
      finish(pen, wash, oval(0, 9.5, 10, 3.2));
    });
    if (rising) view.ctx.globalAlpha = 1;
    if (flags & rushing) effects.trail(x, y + size * 0.7, kind.color);
    if (size > 12 && item.amount < 0.99 && !(flags & boss)) drawBar(view, x, y - size * 1.4, size * 1.6, item.amount, '#ff6b6b');
  },

  hero({ view, looks, names, time, effects }, item) {
    const kind = looks.heroes[item.kind];
    const { x, y, flags } = item;
    const { own, moving, rushing, shielded } = looks.flags;
    const side = sideOf(item);
    const pose = flags & moving ? Math.floor(time * 18) % POSES : 0;
    const wash = flags & shielded && (reducedMotion.matches || time % 0.2 < 0.1) ? 'shielded' : '';

    view.stamp(`ring ${item.kind} ${flags & own}`, x, y + 14, 22, (pen) => {
      pen.line(flags & own ? '#ffffff' : kind.color, flags & own ? 2 : 1.4, oval(0, 0, 17, 7));
    });
    view.stamp(`hero ${item.kind} ${pose} ${side} ${wash}`, x, y - 1.5 * Math.abs(swingOf(pose)), 32, (pen) => {
      pen.ctx.scale(side * HERO_SCALE, HERO_SCALE);
      drawHero(pen, kind, swingOf(pose));
      finish(pen, wash, oval(0, 13, 11, 4));
    });
    if (flags & rushing) effects.trail(x, y, kind.color, 16);
    if (item.amount < 1) drawBar(view, x, y + 26, 30, item.amount, item.amount < 0.3 ? '#ff5d6c' : '#7ee787');
    if (!(flags & own) && names[item.id]) drawName(view, item, names[item.id], kind.color);
  },

  fallen({ view, looks, names, time }, item) {
    const kind = looks.heroes[item.kind];
    view.place(item.x, item.y, 0, (ctx) => {
      ctx.strokeStyle = ctx.fillStyle = REVIVAL;
      ctx.beginPath();
      ctx.arc(0, 0, item.size, 0, TURN);
      ctx.globalAlpha = 0.07;
      ctx.fill();
      ctx.globalAlpha = 0.7;
      ctx.lineWidth = 1.5;
      ctx.setLineDash([7, 7]);
      ctx.lineDashOffset = reducedMotion.matches ? 0 : time * 14;
      ctx.stroke();
      ctx.setLineDash([]);
      ctx.globalAlpha = 1;
      ctx.lineWidth = 5;
      ctx.beginPath();
      ctx.arc(0, 0, item.size, -TURN / 4, (item.amount - 0.25) * TURN);
      ctx.stroke();
    });
    view.stamp(`grave ${item.kind}`, item.x, item.y, 34, (pen) => {
      pen.glow(kind.color, 0, 0, 34, 0.7);
      pen.part('#a5a3c2', 'M-10 12V-6a10 10 0 0 1 20 0V12z');
      pen.part('#77759a', 'M-14 11h28v4h-28z');
      pen.line(darker(kind.color), 3, 'M0-9V5M-5-4H5');
    });
    drawName(view, item, names[item.id], kind.color);
  },
};

// The pool of light that a hero stands in, which goes under everything else.
export function drawLight({ view, looks }, item) {
  view.stamp(`light ${item.kind}`, item.x, item.y, 96, (pen) => pen.glow(looks.heroes[item.kind].color, 0, 0, 96, 0.34));
}

// Washes a figure with a colour, and then slips its shadow under it.
function finish(pen, wash, shadow) {
  pen.ctx.globalCompositeOperation = 'source-atop';
  if (wash) pen.fill(WASHES[wash], oval(0, 0, 60));
  pen.ctx.globalCompositeOperation = 'destination-over';
  pen.fill('#00000055', shadow);
}

function drawPortal(view, { x, y, size, kind, extra }) {
  view.ctx.globalAlpha = Math.sin(extra * Math.PI);
  view.stamp(`portal ${kind}`, x, y + size, size * 2, (pen) => {
    pen.glow('#ff3d7f', 0, 0, size * 2);
    pen.fill(INK, oval(0, 0, size * 1.2, size * 0.45));
    pen.line('#ff3d7f', 1, oval(0, 0, size * 1.2, size * 0.45));
  });
}

function drawBar(view, x, y, width, share, color) {
  const { ctx, scale } = view;
  const [left, top, height] = [view.x(x - width / 2), view.y(y), 3 * scale].map(Math.round);
  ctx.fillStyle = INK;
  ctx.fillRect(left - 1, top - 1, Math.round(width * scale) + 2, height + 2);
  ctx.fillStyle = color;
  ctx.fillRect(left, top, Math.round(width * scale * share), height);
}

function drawName(view, { x, y }, name, color) {
  if (!view.sees(x, y, 0)) return; // Its arrow has the name.
  const size = Math.max(10, 11 * view.ratio / view.scale);
  view.stamp(`name ${color} ${name}`, x, y - 37, size * MAX_NAME / 2, (pen) => label(pen.ctx, shortName(name), 0, 0, size, lighter(color, 0.3)));
}
