// The network panel. It reads while it is closed too, so that it opens on the
// trouble that made the player look.

import { meter, rasterMeter } from '../meter.js';
import { options } from '../options.js';
import { $, element, onTap, setText } from './dom.js';
import { Plot } from './plot.js';

const REFRESH_MS = 500;
const SPAN_MS = 20_000;
// Rates are taken over this many readings, or they would flicker by a step.
const READINGS = 5;
const NOTHING = '–';

const PLOTS = [
  { key: 'rtt', title: 'Round trip', unit: 'ms', least: 100 },
  { key: 'jitter', title: 'Jitter', unit: 'ms', least: 20 },
  { key: 'loss', title: 'Loss', unit: '%', least: 10 },
  { key: 'delay', title: 'Input delay', unit: 'ms', least: 100 },
  { key: 'buffer', title: 'Buffer', unit: 'ms', least: 50 },
  { key: 'late', title: 'Late steps', unit: '/s', least: 5 },
  { key: 'replaced', title: 'Replaced', unit: '/s', least: 5 },
  { key: 'sent', title: 'Sent', unit: 'kbit/s', least: 50 },
  { key: 'received', title: 'Received', unit: 'kbit/s', least: 50 },
];

export class NetworkPanel {
  #readings = [];
  #samples = [];
  #plots = PLOTS.map((plot) => new Plot($('net-plots'), plot));

  constructor(game) {
    this.game = game;
    $('net-raster').hidden = $('net-raster').previousElementSibling.hidden = !options.bench;
    onTap($('network-toggle'), () => this.toggle());
  }

  toggle() {
    $('network').hidden = !$('network').hidden;
    $('network-toggle').setAttribute('aria-pressed', !$('network').hidden);
    if (this.#readings.length) this.#show(this.#readings.at(-1));
  }

  refresh(now) {
    const last = this.#readings.at(-1);
    if (now < last?.now + REFRESH_MS) return;
    const status = { ...this.game.status(), now };
    if (status.step < last?.step || !last?.step) [this.#readings, this.#samples] = [[], []];
    if (this.#readings.push(status) > READINGS) this.#readings.shift();
    if (this.#readings.length > 1) {
      this.#samples = [...this.#samples.filter((sample) => now - sample.now <= SPAN_MS), this.#sample(status)];
    }
    if (!$('network').hidden) this.#show(status);
  }

  // Of several links it takes the worst, and adds up their traffic.
  #sample({ now, rttMs, delayMs, links }) {
    const worst = (key) => Math.max(0, ...links.map((link) => link[key]));
    const total = (list, key) => this.#rate((status) => status[list].reduce((sum, row) => sum + row[key], 0));
    return {
      now, rtt: rttMs, jitter: worst('jitterMs'), loss: 100 * worst('loss'), delay: delayMs, buffer: worst('bufferMs'),
      late: this.#rate((status) => status.lateSteps), replaced: total('players', 'replaced'),
      sent: total('links', 'sent') / 125, received: total('links', 'received') / 125,
    };
  }

  // A count falls when a link goes or is made again, and that is no traffic.
  #rate(count) {
    const readings = this.#readings;
    const gain = readings.slice(1).reduce((sum, reading, i) => sum + Math.max(0, count(reading) - count(readings[i])), 0);
    return gain && gain * 1000 / (readings.at(-1).now - readings[0].now);
  }

  #show(status) {
    const hash = status.hashes.at(-1);
    const figures = {
      path: status.path || 'no link',
      rate: this.#rate(({ step }) => step).toFixed(0),
      ahead: String(status.ahead),
      frame: `${meter.mean().toFixed(1)} ms`,
      'frame-slow': `${meter.percentile(0.95).toFixed(1)} ms`,
      raster: `${rasterMeter.mean().toFixed(1)} ms`,
      enemies: String(status.enemies),
      hash: hash ? `${hash.hash.slice(0, 8)} @ ${hash.step}` : NOTHING,
    };
    for (const [name, text] of Object.entries(figures)) setText($(`net-${name}`), text);
    for (const plot of this.#plots) plot.show(this.#samples, SPAN_MS);
    list($('net-players'), status.players, ({ host, missing, slow, replaced }) =>
      [host && 'host', missing && 'missing', slow && 'slow', `${replaced} replaced`].filter(Boolean).join(', '));
    list($('net-links'), status.links, ({ path, rttMs, jitterMs, loss }) =>
      `${path} ${rttMs.toFixed(0)}±${jitterMs.toFixed(0)} ms, ${(100 * loss).toFixed(0)}% lost`);
  }
}

function list(target, rows, describe) {
  target.hidden = rows.length === 0;
  target.replaceChildren(...rows.map((row) => element('li', '', element('bdi', 'name', row.name), describe(row))));
}
