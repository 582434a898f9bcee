// Paints a picture once, so that frames need only copy its pixels.

import { Pen } from '../art/pen.js';

const canvasOf = (width, height) => Object.assign(document.createElement('canvas'), { width, height });

// Calls paint(pen), which keeps within `radius` of the origin. It returns the
// image with its empty margins cut off, and where its corner lies from the origin.
export function bake(scale, radius, paint) {
  const half = Math.ceil(radius * scale);
  const draft = canvasOf(2 * half, 2 * half).getContext('2d', { willReadFrequently: true });
  draft.setTransform(scale, 0, 0, scale, half, half);
  paint(new Pen(draft));

  const pixels = draft.getImageData(0, 0, 2 * half, 2 * half);
  const { left, top, right, bottom } = boundsOf(pixels);
  const image = canvasOf(Math.max(1, right - left), Math.max(1, bottom - top));
  image.getContext('2d').putImageData(pixels, -left, -top);
  return { image, left: left - half, top: top - half };
}

function boundsOf({ data, width, height }) {
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let y = 0, alpha = 3; y < height; y++) {
    for (let x = 0; x < width; x++, alpha += 4) {
      if (data[alpha] === 0) continue;
      left = Math.min(left, x);
      top = Math.min(top, y);
      right = Math.max(right, x + 1);
      bottom = y + 1;
    }
  }
  return { left, top, right, bottom };
}
