// The canvas, its camera, and sprites that are painted once at its scale.

import { Pen } from '../art/pen.js';

// The side, in the arena's pixels, of a square with the area that any screen shows.
const SIGHT = 720;
// Beyond this a screen looks no sharper, and only has more to fill.
const MAX_PIXEL_RATIO = 2;
// How far the view reaches past a wall: enough to keep a hero clear of the HUD.
const OVERHANG = 130;

export class View {
  // The canvas's pixels in one of the arena's, and in one of CSS.
  scale = 1;
  ratio = 1;
  #left = 0;
  #top = 0;
  #sprites = new Map();

  constructor(canvas, arenaSize) {
    this.canvas = canvas;
    this.arenaSize = arenaSize;
    // Said outright, or measuring a frame would take the canvas off the GPU.
    this.ctx = canvas.getContext('2d', { alpha: false, willReadFrequently: false });
  }

  // Fits the canvas to the window, and centres it on a point of the arena.
  lookAt(x, y) {
    const { canvas } = this;
    this.ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.max(1, Math.round(side * this.ratio)));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      // In sixteenths, so that floor tiles are whole pixels wide and meet exactly.
      this.scale = Math.max(1, Math.round(16 * Math.sqrt(width * height) / SIGHT)) / 16;
      this.#sprites.clear();
    }
    const edge = (middle, span) => {
      const [first, last] = [-OVERHANG * this.scale, (this.arenaSize + OVERHANG) * this.scale - span];
      return Math.round(Math.min(Math.max(middle * this.scale - span / 2, first), last));
    };
    this.#left = edge(x, width);
    this.#top = edge(y, height);
  }

  x(arenaX) {
    return arenaX * this.scale - this.#left;
  }

  y(arenaY) {
    return arenaY * this.scale - this.#top;
  }

  sees(x, y, radius) {
    const margin = radius * this.scale;
    const [across, down] = [this.x(x), this.y(y)];
    return across > -margin && down > -margin && across < this.canvas.width + margin && down < this.canvas.height + margin;
  }

  // Draws the named sprite around a point. The first time, paint(pen) paints it,
  // within `radius` of the origin. Copies of whole, unscaled pixels are several
  // times cheaper than paths, above all where there is no GPU.
  // An opaque one, which fills its square, is cheaper still.
  stamp(name, x, y, radius, paint, opaque = false) {
    if (!this.sees(x, y, radius)) return;
    const sprite = this.#sprites.get(name) ?? this.#bake(name, radius, paint, opaque);
    this.ctx.drawImage(sprite, Math.round(this.x(x)) - sprite.width / 2, Math.round(this.y(y)) - sprite.height / 2);
  }

  // Calls paint(ctx) with the origin at a point, in the arena's pixels.
  place(x, y, angle, paint) {
    const [cos, sin] = [Math.cos(angle) * this.scale, Math.sin(angle) * this.scale];
    this.ctx.setTransform(cos, sin, -sin, cos, this.x(x), this.y(y));
    paint(this.ctx);
    this.ctx.resetTransform();
    this.ctx.globalAlpha = 1;
  }

  #bake(name, radius, paint, opaque) {
    const half = Math.ceil(radius * this.scale);
    const sprite = Object.assign(document.createElement('canvas'), { width: 2 * half, height: 2 * half });
    const ctx = sprite.getContext('2d', { alpha: !opaque });
    ctx.setTransform(this.scale, 0, 0, this.scale, half, half);
    paint(new Pen(ctx));
    this.#sprites.set(name, sprite);
    return sprite;
  }
}

// Writes outlined text, centred on a point.
export function label(ctx, text, x, y, size, color) {
  ctx.font = `700 ${size}px system-ui, sans-serif`;
  ctx.textAlign = 'center';
  ctx.textBaseline = 'middle';
  ctx.lineJoin = 'round';
  ctx.lineWidth = size / 4;
  ctx.strokeStyle = '#0d0a1c';
  ctx.strokeText(text, x, y);
  ctx.fillStyle = color;
  ctx.fillText(text, x, y);
}

// A number from 0 to 1 that looks random, and is the same for the same seed.
export function noise(seed) {
  const wave = Math.sin(seed * 12.9898) * 43758.5453;
  return wave - Math.floor(wave);
}
