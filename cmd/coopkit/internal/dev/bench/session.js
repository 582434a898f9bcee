// A session is what the developer has done, frame by frame. Any build of the game can play it: see internal/workbench.

import { load } from './coopkit.js';

const FRAMES_PER_SLICE = 200;
// About two hours of a mouse that never rests.
const MAX_ACTIONS = 500_000;

export class Session {
  seed = Math.floor(Math.random() * 2 ** 31);
  frame = 0;
  actions = [];
  // The Go program's exports, or null while there is none that runs.
  bench = null;

  do(action) {
    if (this.actions.length >= MAX_ACTIONS) throw new Error('This session is too long to keep. Start over.');
    const text = JSON.stringify(action);
    check(this.bench.do(text));
    this.actions.push([this.frame, text]);
  }

  // The frame counts first, so that the next build plays one that has crashed this one.
  play(surfaces) {
    this.frame++;
    this.bench.play(1, surfaces);
  }

  stop() {
    const { bench } = this;
    this.bench = null;
    try {
      bench?.stop();
    } catch {
      // It has crashed already.
    }
  }

  // Loads the latest build, and brings it to the present frame. onCrash hears if it ever exits by itself.
  async rebuild(version, { onProgress, onCrash }) {
    const { run } = await load();
    this.stop();
    const bench = await new Promise((ready, failed) => {
      let exports = null;
      globalThis.workbench = { seed: this.seed, ready: (e) => ready(exports = e) };
      run().then(() => (exports && this.bench === exports ? onCrash() : failed(new Error('The game exited without calling page.Run.'))), failed);
    });
    if (bench.version !== version) throw new Error('The game uses another release of the kit than this coopkit. Upgrade the older of the two.');
    let frame = 0, restedAt = performance.now();
    for (const [at, text] of [...this.actions, [this.frame, null]]) {
      while (frame < at) {
        const frames = Math.min(at - frame, FRAMES_PER_SLICE);
        bench.play(frames, []);
        frame += frames;
        if (performance.now() - restedAt > 100) {
          onProgress(frame / this.frame);
          await rest();
          restedAt = performance.now();
        }
      }
      if (text) check(bench.do(text));
    }
    this.bench = bench;
  }
}

function check(fault) {
  if (fault) throw new Error(fault);
}

// A timer would wait a second in a hidden tab, which the editor may well be hiding.
function rest() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
}
