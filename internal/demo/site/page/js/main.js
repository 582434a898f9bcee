// Loads the game, wires the page to it, and runs its frames.

import { startFrames } from './frames.js';
import { loadGame } from './game.js';
import { meter } from './meter.js';
import { options } from './options.js';
import { Replays } from './replays.js';
import { Seat } from './seat.js';
import { Arena } from './draw/arena.js';
import { Controls } from './input/controls.js';
import { $ } from './ui/dom.js';
import { showFailure } from './ui/ending.js';
import { NetworkPanel } from './ui/network.js';
import { currentScreen } from './ui/screens.js';
import { toggleMute } from './sound.js';

function play(game) {
  const arena = new Arena($('arena'), game.looks);
  const seat = new Seat(game, arena);
  const replays = new Replays(game, arena, seat);
  const network = new NetworkPanel(game);
  const controls = new Controls({
    pause: () => (replays.showing ? replays.transport : seat).togglePause(),
    card: (index) => seat.offer.take(index),
    network: () => network.toggle(),
    mute: toggleMute,
  });

  window.coopdemo = Object.freeze({ debug: () => ({ ...game.status(), frameMs: meter.mean(), replay: replays.transport.playback }) });

  const update = () => replays.pass(game.update(controls.read()));
  const draw = (now) => {
    if (replays.showing) {
      replays.frame(now);
    } else if (currentScreen() === 'run' || currentScreen() === 'end') {
      arena.drawRun(game.draw(now), now, seat.hud.paused);
    } else {
      arena.drawBackdrop(now);
    }
    network.refresh(now);
  };
  startFrames(update, draw, () => arena.rasterise());

  if (options.bench) network.toggle();
  seat.begin();
}

function giveUp(title, error) {
  showFailure({ title, advice: 'Check that the server still runs, and reload the page.', detail: String(error?.message ?? error) });
  $('recover').hidden = true;
  $('back').textContent = 'Reload';
  $('back').onclick = () => location.reload();
}

loadGame({
  onProgress: (share) => { $('progress').value = share; },
  onFallback: () => { $('notice').hidden = false; },
  onExit: (error) => giveUp('The game has crashed', error),
}).then(play).catch((error) => giveUp('The game did not load', error));
