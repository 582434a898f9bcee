// The canvas, its camera, and sprites that are painted once at its scale.

import { bake } from './sprite.js';

// The side, in the arena's pixels, of a square with the area that any screen shows.
const SIGHT = 720;
// Beyond this a screen looks no sharper, and only has more to fill.
const MAX_PIXEL_RATIO = 2;
// How far the view reaches past a wall: enough to keep a hero clear of the HUD.
const OVERHANG = 180;

export class View {
  // The canvas's pixels in one of the arena's, and in one of CSS.
  scale = 1;
  ratio = 1;
  width = 0;
  height = 0;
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
    this.ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.max(1, Math.round(side * this.ratio)));
    if (this.width !== width || this.height !== height) {
      this.canvas.width = this.width = width;
      this.canvas.height = this.height = height;
      // In sixteenths, so that floor tiles are whole pixels wide and meet exactly.
      this.scale = Math.max(1, Math.round(16 * Math.sqrt(width * height) / SIGHT)) / 16;
      this.#sprites.clear();
    }
    const edge = (middle, span) => {
      const [first, last] = [-OVERHANG * this.scale, (this.arenaSize + OVERHANG) * this.scale - span];
      return Math.round(Math.min(Math.max(middle * this.scale - span / 2, first), last));
    };
    this.ctx.imageSmoothingEnabled = false; // Nothing is scaled, and it costs.
    this.#left = edge(x, width);
    this.#top = edge(y, height);
  }

  x(arenaX) {
    return arenaX * this.scale - this.#left;
  }

  y(arenaY) {
    return arenaY * this.scale - this.#top;
  }

  // Returns the point of the arena under one of the window.
  placeOf(clientX, clientY) {
    return [(clientX * this.ratio + this.#left) / this.scale, (clientY * this.ratio + this.#top) / this.scale];
  }

  forgetSprites() {
    this.#sprites.clear();
  }

  sees(x, y, radius) {
    const margin = radius * this.scale;
    const across = this.x(x);
    const down = this.y(y);
    return across > -margin && down > -margin && across < this.width + margin && down < this.height + margin;
  }

  // Draws the named sprite around a point. The first time, paint(pen) paints it,
  // within `radius` of the origin. Copies of whole, unscaled pixels are several
  // times cheaper than paths, above all where there is no GPU.
  stamp(name, x, y, radius, paint) {
    if (!this.sees(x, y, radius)) return;
    let sprite = this.#sprites.get(name);
    if (!sprite) this.#sprites.set(name, sprite = bake(this.scale, radius, paint));
    this.ctx.drawImage(sprite.image, Math.round(this.x(x)) + sprite.left, Math.round(this.y(y)) + sprite.top);
  }

  // Calls paint(ctx) with the origin at a point, in the arena's pixels.
  place(x, y, angle, paint) {
    const [cos, sin] = [Math.cos(angle) * this.scale, Math.sin(angle) * this.scale];
    this.ctx.setTransform(cos, sin, -sin, cos, this.x(x), this.y(y));
    paint(this.ctx);
    this.ctx.resetTransform();
    this.ctx.globalAlpha = 1;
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
