// A pen for figures that are written as SVG paths.

export const INK = '#0d0a1c';
export const TURN = 2 * Math.PI;

// Mixes two colours of the form "#rrggbb".
export function mix(from, to, share) {
  const channel = (color, at) => parseInt(color.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round(channel(from, at) * (1 - share) + channel(to, at) * share));
  return `#${mixed.map((value) => value.toString(16).padStart(2, '0')).join('')}`;
}

export const darker = (color, share = 0.4) => mix(color, '#1a1038', share);
export const lighter = (color, share = 0.5) => mix(color, '#ffffff', share);

export const oval = (x, y, rx, ry = rx) => `M${x - rx} ${y}a${rx} ${ry} 0 1 0 ${2 * rx} 0a${rx} ${ry} 0 1 0 ${-2 * rx} 0z`;

export class Pen {
  constructor(ctx, outline = 2.2) {
    this.ctx = ctx;
    this.outline = outline;
    ctx.lineJoin = ctx.lineCap = 'round';
  }

  // A filled shape with an outline.
  part(color, path) {
    this.line(INK, this.outline, path);
    this.fill(color, path);
  }

  // A stroke with an outline.
  rod(color, width, path) {
    this.line(INK, width + this.outline, path);
    this.line(color, width, path);
  }

  fill(color, path) {
    this.ctx.fillStyle = color;
    this.ctx.fill(new Path2D(path));
  }

  line(color, width, path) {
    this.ctx.strokeStyle = color;
    this.ctx.lineWidth = width;
    this.ctx.stroke(new Path2D(path));
  }

  glow(color, x, y, radius, strength = 0.6) {
    const light = this.ctx.createRadialGradient(x, y, 0, x, y, radius);
    for (const stop of [0, 0.25, 0.5, 0.75, 1]) {
      light.addColorStop(stop, color + Math.round(255 * strength * (1 - stop) ** 2).toString(16).padStart(2, '0'));
    }
    this.fill(light, oval(x, y, radius));
  }
}
