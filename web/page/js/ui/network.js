// The network panel.

import { meter, rasterMeter } from '../meter.js';
import { options } from '../options.js';
import { $, onTap, setText } from './dom.js';

const REFRESH_MS = 500;
// The pace is taken over this many readings, or it would flicker by a step.
const READINGS = 5;
const NOTHING = '–';

export class NetworkPanel {
  #readings = [];

  constructor(game) {
    this.game = game;
    $('net-raster').hidden = $('net-raster').previousElementSibling.hidden = !options.bench;
    onTap($('network-toggle'), () => this.toggle());
  }

  toggle() {
    $('network').hidden = !$('network').hidden;
    $('network-toggle').setAttribute('aria-pressed', !$('network').hidden);
    this.#readings = [];
  }

  refresh(now) {
    if ($('network').hidden || now < this.#readings.at(-1)?.now + REFRESH_MS) return;
    const status = this.game.status();
    const hash = status.hashes.at(-1);
    const figures = {
      rtt: status.path ? `${status.rttMs.toFixed(0)} ms` : NOTHING,
      path: status.path || 'no link',
      delay: `${status.delaySteps} steps, ${status.delayMs.toFixed(0)} ms`,
      rate: this.#pace(now, status.step),
      frame: `${meter.mean().toFixed(1)} ms`,
      'frame-slow': `${meter.percentile(0.95).toFixed(1)} ms`,
      raster: `${rasterMeter.mean().toFixed(1)} ms`,
      enemies: String(status.enemies),
      hash: hash ? `${hash.hash.slice(0, 8)} @ ${hash.step}` : NOTHING,
    };
    for (const [name, text] of Object.entries(figures)) setText($(`net-${name}`), text);
  }

  #pace(now, step) {
    if (step < this.#readings.at(-1)?.step) this.#readings = [];
    if (this.#readings.push({ now, step }) > READINGS) this.#readings.shift();
    const [first] = this.#readings;
    return now > first.now ? ((step - first.step) * 1000 / (now - first.now)).toFixed(0) : NOTHING;
  }
}
