// Draws the weapons, missiles, warnings and loot of a list.

import { darker, lighter, oval, TURN } from '../art/pen.js';
import { noise } from './view.js';

// From the richest down: the least worth, the colour and the size.
const GEMS = [[10, '#ffd166', 8], [3, '#6fa8ff', 6], [0, '#4ff0d8', 4.5]];
const DANGER = '#ff4d5e';
const BLADE = new Path2D('M-13-3Q3-13 16 2Q3-4-4 5z');
const ARROW = new Path2D('M10 0L2-4L3.5-1H-10L-13-4H-16L-14 0L-16 4H-13L-10 1H3.5L2 4z');

export const gemLook = (worth) => GEMS.find(([least]) => worth >= least);

// Each painter takes the stage (view, looks, names, time, effects) and an item.
export const thingPainters = {
  aura({ view, looks, time }, { x, y, size, kind }) {
    const { color } = looks.weapons[kind];
    const radius = Math.round(size);
    view.stamp(`aura ${kind} ${radius}`, x, y, radius + 2, (pen) => {
      const haze = pen.ctx.createRadialGradient(0, 0, radius * 0.5, 0, 0, radius);
      haze.addColorStop(0, `${color}00`);
      haze.addColorStop(1, `${color}30`);
      pen.fill(haze, oval(0, 0, radius));
      pen.line(`${color}70`, 1.2, oval(0, 0, radius));
    });
    for (let i = 0; i < 9; i++) {
      const [angle, distance] = [i / 9 * TURN + time * (0.5 + noise(i)), size * (0.55 + 0.4 * noise(i + 9))];
      view.stamp(`flake ${kind}`, x + Math.cos(angle) * distance, y + Math.sin(angle) * distance, 5, (pen) => {
        pen.line(lighter(color), 0.9, 'M0-3.5V3.5M-3-1.8L3 1.8M-3 1.8L3-1.8');
      });
    }
  },

  warning({ view }, { x, y, size, angle, amount, extra }) {
    view.place(x, y, angle, (ctx) => {
      ctx.fillStyle = DANGER;
      for (const [length, alpha] of [[extra, 0.12], [extra * amount, 0.22]]) {
        ctx.globalAlpha = alpha;
        ctx.fill(new Path2D(`M0 ${-size}H${length}l${size} ${size}l${-size} ${size}H0z`));
      }
    });
  },

  gem({ view, time }, { x, y, id, amount }) {
    const [, color, size] = gemLook(amount);
    view.stamp(`gem ${size}`, x, y + 1.5 * Math.sin(time * 4 + id), size * 2.6, (pen) => {
      const wide = size * 0.7;
      pen.glow(color, 0, 0, size * 2.6, 0.7);
      pen.fill(darker(color, 0.2), `M0 ${-size}L${wide} 0L0 ${size}L${-wide} 0z`);
      pen.fill(lighter(color, 0.6), `M0 ${-size}V0H${-wide}z`);
      pen.fill(color, `M0 ${-size}V0H${wide}z`);
    });
  },

  heart({ view, time }, { x, y, id }) {
    view.stamp('heart', x, y + 2 * Math.sin(time * 5 + id), 22, (pen) => {
      pen.glow('#ff6b9a', 0, 0, 22, 0.8);
      pen.part('#ff6b9a', 'M0 8C-12 0-8-8-4-8Q-1-8 0-5Q1-8 4-8C8-8 12 0 0 8z');
      pen.fill('#ffffffb0', oval(-4, -4.5, 1.6));
    });
  },

  blade({ view, looks }, { x, y, kind, angle, extra }) {
    view.place(x, y, angle, (ctx) => {
      ctx.fillStyle = ctx.strokeStyle = looks.weapons[kind].color;
      ctx.fill(BLADE);
      ctx.globalAlpha = 0.13;
      for (const [sweep, width] of [[0.7, 5], [0.35, 14]]) {
        ctx.lineWidth = width;
        ctx.beginPath();
        ctx.arc(-extra, 0, extra, -sweep, 0);
        ctx.stroke();
      }
    });
  },

  bolt({ view, looks }, { x, y, kind, angle }) {
    const { color } = looks.weapons[kind];
    view.stamp(`bolt ${kind}`, x, y, 18, (pen) => pen.glow(color, 0, 0, 18));
    view.place(x, y, angle, (ctx) => {
      ctx.fillStyle = lighter(color);
      ctx.fill(ARROW);
      ctx.globalAlpha = 0.25;
      ctx.fillRect(-44, -1, 30, 2);
    });
  },

  bullet({ view, looks }, { x, y, kind, size }) {
    view.stamp(`bullet ${kind}`, x, y, size * 3.2, (pen) => {
      pen.glow(DANGER, 0, 0, size * 3.2, 1);
      pen.part(looks.enemies[kind].color, oval(0, 0, size));
      pen.fill('#fff4dc', oval(0, 0, size * 0.55));
    });
  },

  nova({ view, looks }, { x, y, kind, size, amount }) {
    const radius = size * (1 - (1 - amount) ** 4);
    view.place(x, y, 0, (ctx) => {
      ctx.fillStyle = ctx.strokeStyle = looks.weapons[kind].color;
      ctx.beginPath();
      ctx.arc(0, 0, radius, 0, TURN);
      ctx.globalAlpha = 0.28 * (1 - amount);
      ctx.fill();
      ctx.globalAlpha = 1 - amount;
      ctx.lineWidth = 2 + 9 * (1 - amount);
      ctx.stroke();
    });
  },

  chain({ view, looks }, { x, y, id, kind, size, angle, amount }) {
    const kinks = Math.ceil(size / 16);
    view.place(x, y, angle, (ctx) => {
      ctx.beginPath();
      ctx.moveTo(0, 0);
      for (let i = 1; i < kinks; i++) ctx.lineTo(size * i / kinks, 20 * noise(id + i * 7 + Math.floor(amount * 4)) - 10);
      ctx.lineTo(size, 0);
      for (const [color, width, alpha] of [[looks.weapons[kind].color, 7, 0.4], ['#ffffff', 2, 1]]) {
        ctx.strokeStyle = color;
        ctx.lineWidth = width;
        ctx.globalAlpha = alpha * (1 - amount ** 2);
        ctx.stroke();
      }
    });
  },
};
