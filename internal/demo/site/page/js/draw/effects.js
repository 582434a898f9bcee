// Sparks, rings, numbers and shakes. They are the page's own, and no part of
// the state, so they may use chance and the clock.

import { TURN } from '../art/pen.js';
import { reducedMotion } from '../options.js';
import { label } from './view.js';

// These bound a frame's cost, however big the fight.
const MAX_SPARKS = 200;
const MAX_RINGS = 8;
const MAX_NUMBERS = 16;
// Sparks of this size and more are soft lights. The rest are squares, which are
// far cheaper.
const SOFT_SIZE = 10;

export class Effects {
  #sparks = [];
  #rings = [];
  #numbers = [];
  #shake = 0;
  #moving = false;

  burst(x, y, color, count, speed, size = 4.5) {
    const room = Math.min(reducedMotion.matches ? count / 4 : count, MAX_SPARKS - this.#sparks.length);
    for (let i = 0; i < room; i++) {
      const [angle, pace] = [Math.random() * TURN, speed * (0.3 + Math.random())];
      const life = 0.3 + Math.random() * 0.35;
      this.#sparks.push({ x, y, dx: Math.cos(angle) * pace, dy: Math.sin(angle) * pace, color, size, life, left: life });
    }
  }

  trail(x, y, color, size = 4) {
    if (this.#moving) this.burst(x, y, color, 1, 20, size);
  }

  ring(x, y, color, radius, life = 0.35) {
    if (this.#rings.length < MAX_RINGS) this.#rings.push({ x, y, color, radius, life, left: life });
  }

  // An urgent number is the player's own, and is never crowded out.
  number(x, y, text, color, urgent = false) {
    if (!urgent && this.#numbers.length >= MAX_NUMBERS) return;
    this.#numbers.push({ x: x + Math.random() * 12 - 6, y, text, color, size: urgent ? 14 : 9.5, life: 0.6, left: 0.6 });
  }

  shake(pixels) {
    if (!reducedMotion.matches) this.#shake = Math.max(this.#shake, pixels);
  }

  // How far the camera is thrown along one axis on this frame.
  jolt() {
    return this.#moving ? this.#shake * (Math.random() * 2 - 1) : 0;
  }

  advance(seconds) {
    const lives = (effect) => (effect.left -= seconds) > 0;
    const drag = Math.exp(-4 * seconds);
    this.#moving = seconds > 0;
    this.#sparks = this.#sparks.filter(lives);
    this.#rings = this.#rings.filter(lives);
    this.#numbers = this.#numbers.filter(lives);
    this.#shake *= Math.exp(-10 * seconds);
    for (const spark of this.#sparks) {
      spark.x += (spark.dx *= drag) * seconds;
      spark.y += (spark.dy *= drag) * seconds;
    }
  }

  draw(view) {
    for (const { x, y, color, radius, life, left } of this.#rings) {
      view.place(x, y, 0, (ctx) => {
        ctx.globalAlpha = left / life;
        ctx.strokeStyle = color;
        ctx.lineWidth = 1 + 3 * left / life;
        ctx.beginPath();
        ctx.arc(0, 0, radius * (1 - (left / life) ** 3), 0, TURN);
        ctx.stroke();
      });
    }
    for (const { x, y, color, size, life, left } of this.#sparks) {
      if (size >= SOFT_SIZE) {
        view.ctx.globalAlpha = left / life;
        view.stamp(`spark ${color} ${size}`, x, y, size, (pen) => pen.glow(color, 0, 0, size, 1));
        view.ctx.globalAlpha = 1;
      } else {
        const side = Math.ceil(size * view.scale * left / life);
        view.ctx.fillStyle = color;
        view.ctx.fillRect(Math.round(view.x(x) - side / 2), Math.round(view.y(y) - side / 2), side, side);
      }
    }
    for (const { x, y, text, color, size, life, left } of this.#numbers) {
      view.ctx.globalAlpha = Math.min(1, 3 * left / life);
      view.stamp(`number ${text} ${color} ${size}`, x, y - 22 * (1 - (left / life) ** 2), size * 1.6, (pen) => {
        label(pen.ctx, text, 0, 0, size, color);
      });
    }
    view.ctx.globalAlpha = 1;
  }
}
