// The colony's page: keys in, pixels out. wasm/main.go calls what `colony` holds.

import { start } from './coopkit.js';

const SIZE = 256, SCALE = 3;
const BASES = ['#ff6b5e', '#5ec8ff', '#ffd75e', '#d58cff'];
// Grass, ore, a site; nothing, road, wall, mine, rubble, hall; the workers of each base.
const PALETTE = Uint32Array.from(
  ['#24401f', '#6b5a2e', '#3c6a72', '#000000', '#777777', '#c9b79c', '#ff9d00', '#000000', '#ffffff', ...BASES],
  (color) => 0xff000000 | parseInt(color.slice(5) + color.slice(3, 5) + color.slice(1, 3), 16));

const pen = document.querySelector('canvas').getContext('2d', { alpha: false });
const map = new OffscreenCanvas(SIZE, SIZE), image = new ImageData(SIZE, SIZE);
const held = new Set(), pressed = [];
let brush = 0, audio = null;

addEventListener('keydown', (e) => {
  audio ??= new AudioContext();
  held.add(e.code);
  if (!e.repeat && !e.ctrlKey && !e.metaKey) pressed.push(e.code);
  if (e.code === 'Space') e.preventDefault();
});
addEventListener('keyup', (e) => held.delete(e.code));
addEventListener('blur', () => held.clear());

globalThis.colony = {
  pixels: new Uint8Array(SIZE * SIZE),

  axis: (less, more) => held.has(more) - held.has(less),
  nextKey: () => pressed.shift() ?? '',
  invite(link) { document.getElementById('invite').href = link; },

  drawMap() {
    const colors = new Uint32Array(image.data.buffer), { pixels } = colony;
    for (let i = 0; i < pixels.length; i++) colors[i] = PALETTE[pixels[i]];
    map.getContext('2d').putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(map, 0, 0, SIZE * SCALE, SIZE * SCALE);
  },

  drawForeman(x, y, base, hosts, own) {
    const square = (side) => [(x - side / 2) * SCALE, (y - side / 2) * SCALE, side * SCALE, side * SCALE];
    pen.fillStyle = hosts ? '#ffffff' : '#000000';
    pen.fillRect(...square(6));
    pen.fillStyle = pen.strokeStyle = BASES[base];
    pen.fillRect(...square(4));
    if (own) pen.strokeRect(...square(brush));
  },

  show(status, brushWidth) {
    document.getElementById('status').textContent = status;
    brush = brushWidth;
  },

  say(message) { document.getElementById('message').textContent = message; },

  click() {
    if (!audio) return;
    const tone = new OscillatorNode(audio, { frequency: 660 });
    tone.connect(new GainNode(audio, { gain: 0.1 })).connect(audio.destination);
    tone.start();
    tone.stop(audio.currentTime + 0.04);
  },
};

start();
