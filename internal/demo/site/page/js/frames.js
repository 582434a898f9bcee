// Calls the game on each frame of the screen, and keeps its news flowing while
// the tab is hidden and has no frames. The kit steps on by itself either way.

import { meter, rasterMeter } from './meter.js';
import { options } from './options.js';

const BOT_INTERVAL = 16;
const NEWS_INTERVAL = 250;

export function startFrames(update, draw, rasterise) {
  const frame = (now) => {
    meter.time(() => {
      update();
      draw(now);
    });
    meter.endFrame();
    if (options.bench) {
      rasterMeter.time(rasterise);
      rasterMeter.endFrame();
    }
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);

  let stopHidden = null;
  const follow = () => {
    stopHidden?.();
    stopHidden = document.hidden ? startHidden(update) : null;
    meter.discard();
  };
  document.addEventListener('visibilitychange', follow);
  follow();
}

// A hidden tab's timers fire once a second at best. That will do for news, but
// a bot has to keep steering, so it borrows the script of the kit's worker.
function startHidden(update) {
  const timer = setInterval(update, NEWS_INTERVAL);
  const worker = options.bot ? new Worker('tick.js') : null;
  let last = 0;
  worker?.addEventListener('message', () => {
    if (performance.now() - last >= BOT_INTERVAL) {
      last = performance.now();
      update();
    }
    worker.postMessage(0);
  });
  return () => {
    clearInterval(timer);
    worker?.terminate();
  };
}
