// One player's panel: its screen, its network and its plots.

import { offer, surface, watchInput } from './coopkit.js';

const WANDER_KEYS = ['ArrowUp', 'ArrowDown', 'ArrowLeft', 'ArrowRight'];
const WANDER_FRAMES = 20;
const SAMPLES = 120;

export class Player {
  #root = document.getElementById('player').content.firstElementChild.cloneNode(true);
  #readInput = () => '';
  #size = '';
  #wandering = '';
  #last = null;
  #series = { delay: [], rollbacks: [], cost: [] };
  #desync = '';
  // The last line of input that the bench has been given.
  input = '';
  pen = null;

  constructor(index, { act, onFocus }) {
    this.index = index;
    this.screen = this.#root.querySelector('.screen');
    this.screen.addEventListener('focus', onFocus);
    this.#root.querySelector('.controls').addEventListener('change', () => act(this.link()));
    this.#field('kill').onclick = () => act({ kind: 'kill', player: index });
    document.getElementById('players').append(this.#root);
  }

  #field(name) { return this.#root.querySelector(`[name=${name}]`); }

  remove() { this.#root.remove(); }

  link() {
    const number = (name) => Math.min(1e6, Math.max(0, Math.round(Number(this.#field(name).value)) || 0));
    const link = { delayMs: number('delayMs'), lossPercent: number('lossPercent'), kbits: number('kbits'), cut: this.#field('cut').checked };
    return { kind: 'link', player: this.index, link };
  }

  // Follows a new build, whose counts begin afresh.
  attach({ width, height }) {
    this.pen = surface(this.screen, width, height);
    this.#last = null;
    if (this.#size === `${width}x${height}`) return;
    this.#size = `${width}x${height}`;
    this.#readInput = watchInput(this.screen, this.screen, width, height);
  }

  readInput(frame) {
    const line = this.#readInput();
    if (!this.#field('wander').checked || document.activeElement === this.screen) return line;
    if (frame % WANDER_FRAMES === 0) this.#wandering = WANDER_KEYS.filter(() => Math.random() < 0.4).join();
    return `${this.#wandering}||0|0|`;
  }

  // Shows a workbench.Status, which is that of some seconds after the last.
  show(status, seconds, report) {
    this.status = status;
    this.#root.querySelector('.name').textContent = status.name;
    this.#root.querySelector('.standing').textContent = `${status.hosts ? 'host, ' : ''}${status.phase}, step ${status.step}`;
    this.#root.classList.toggle('gone', status.phase === 'killed' || status.failure !== '');
    const trouble = this.#root.querySelector('.trouble'), text = [status.failure, status.desync].filter(Boolean).join('\n\n');
    trouble.hidden = !text;
    if (trouble.textContent !== text) trouble.textContent = text; // or it could not be selected
    if (status.desync !== this.#desync) {
      const link = this.#root.querySelector('.report');
      this.#desync = status.desync;
      link.hidden = true;
      if (status.desync) offer(link, 'desync.replay', report());
    }
    if (this.#last && seconds > 0) this.#sample(status, this.#last, seconds);
    this.#last = status;
  }

  #sample(now, last, seconds) {
    const steps = now.steps - last.steps;
    this.#plot('delay', now.delayMs, (v) => `Delay ${v.toFixed(0)} ms`);
    this.#plot('rollbacks', Math.max(0, now.rollbacks - last.rollbacks) / seconds, (v) => `Rollbacks ${v.toFixed(0)}/s`);
    this.#plot('cost', steps > 0 ? (now.stepMicros - last.stepMicros) / steps : 0, (v) => `Step ${v.toFixed(0)} \u00b5s`);
  }

  #plot(name, value, words) {
    const series = this.#series[name], figure = this.#root.querySelector(`[data-plot=${name}]`);
    series.push(value);
    if (series.length > SAMPLES) series.shift();
    const most = Math.max(...series), pen = figure.querySelector('canvas').getContext('2d'), { width, height } = pen.canvas;
    figure.querySelector('figcaption').textContent = `${words(value)}, most ${most.toFixed(0)}`;
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = '#7cc4ff';
    series.forEach((v, i) => pen.fillRect(width - (series.length - i) * width / SAMPLES, height, width / SAMPLES, -height * v / (1.1 * most || 1)));
  }
}
