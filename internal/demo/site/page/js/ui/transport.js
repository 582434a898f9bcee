// The controls of a replay, and their keys.

import { $, element, setLine, setText } from './dom.js';
import { currentScreen } from './screens.js';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const SKIP_SECONDS = 5;

export class Transport {
  // The latest player.Playback, with what has been asked for since.
  playback = null;
  #dragging = false;

  constructor(viewer) {
    this.viewer = viewer;
    const actions = {
      'replay-play': () => this.togglePause(),
      'replay-back': () => this.#skip(-SKIP_SECONDS),
      'replay-forward': () => this.#skip(SKIP_SECONDS),
      'replay-slower': () => this.#shiftSpeed(-1),
      'replay-faster': () => this.#shiftSpeed(1),
      'replay-follow': () => viewer.followNext(),
    };
    for (const [id, act] of Object.entries(actions)) $(id).onclick = () => this.playback && act();

    $('replay-seek').oninput = () => this.#seek($('replay-seek').valueAsNumber);
    $('replay-seek').onpointerdown = () => { this.#dragging = true; };
    for (const lifted of ['pointerup', 'pointercancel']) addEventListener(lifted, () => { this.#dragging = false; });
    // It captures, to come before the keys that steer a menu.
    addEventListener('keydown', (event) => this.#press(event), true);
    // The upgrade cards sit on top of the controls.
    new ResizeObserver(() => $('run').style.setProperty('--transport-height', `${$('transport').offsetHeight}px`)).observe($('transport'));
  }

  reset() {
    this.playback = null;
    this.showReports([]);
    setLine($('replay-remark'), '');
  }

  togglePause() {
    if (this.playback) this.viewer.setPaused(this.playback.paused = !this.playback.paused);
  }

  show(playback) {
    const { first, last, step, stepRate, speed, paused, ended, remark, faulty } = playback;
    if (faulty && !this.playback?.faulty) $('replay-reports').open = true;
    this.playback = playback;
    const [time, length] = [step, last].map((steps) => clock(steps / stepRate));
    const bar = $('replay-seek');
    setAttribute(bar, 'min', first);
    setAttribute(bar, 'max', last);
    setAttribute(bar, 'aria-valuetext', `${time} of ${length}`);
    if (!this.#dragging) bar.value = step;
    setText($('replay-time'), time);
    setText($('replay-length'), length);
    setText($('replay-speed'), `${speed}×`);
    setAttribute($('replay-play'), 'aria-label', ended ? 'Play again' : paused ? 'Play' : 'Pause');
    $('replay-play').classList.toggle('paused', paused);
    setLine($('replay-remark'), remark);
    $('replay-remark').classList.toggle('faulty', faulty);
  }

  showFollowed(name) {
    setText($('replay-followed'), name || 'Nameless hero');
  }

  showReports(reports) {
    $('replay-reports').hidden = reports.length === 0;
    $('replay-reports').open = false;
    setText($('replay-report-count'), reports.length === 1 ? 'Desync report' : `${reports.length} desync reports`);
    $('replay-report-list').replaceChildren(...reports.map((report) => element('pre', 'report', report)));
  }

  #seek(step) {
    if (this.playback) this.viewer.seek(this.playback.step = step);
  }

  #skip(seconds) {
    this.#seek(this.playback.step + seconds * this.playback.stepRate);
  }

  #shiftSpeed(by) {
    const { playback } = this;
    this.viewer.setSpeed(playback.speed = SPEEDS[SPEEDS.indexOf(playback.speed) + by] ?? playback.speed);
  }

  #press(event) {
    if (currentScreen() !== 'replay' || !this.playback || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === ' ' && event.target.matches('button, summary')) return; // It presses that.
    const pause = () => event.repeat || this.togglePause();
    const act = {
      ' ': pause,
      p: pause,
      arrowleft: () => this.#skip(-SKIP_SECONDS),
      arrowright: () => this.#skip(SKIP_SECONDS),
      home: () => this.#seek(this.playback.first),
      end: () => this.#seek(this.playback.last),
      '-': () => this.#shiftSpeed(-1),
      '+': () => this.#shiftSpeed(1),
      '=': () => this.#shiftSpeed(1),
      f: () => this.viewer.followNext(),
      escape: () => $('replay-close').click(),
    }[key];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }
}

// Leaves the same value alone, which spares a screen reader.
function setAttribute(target, name, value) {
  if (target.getAttribute(name) !== String(value)) target.setAttribute(name, value);
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;
}
