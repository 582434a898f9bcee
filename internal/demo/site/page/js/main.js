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
    pause: () => (replays.showing ? replays.transport.togglePause() : seat.pause.toggle()),
    card: (player, index) => seat.offers.take(player, index),
    join: (device) => seat.lobby.join(device),
    chat: () => seat.chat.toggle(),
    network: () => network.toggle(),
    mute: toggleMute,
  }, seat.couch);
  $('run').addEventListener('pointermove', ({ pointerType, clientX, clientY }) => {
    if (pointerType === 'mouse' && currentScreen() === 'run') game.point(...arena.stage.view.placeOf(clientX, clientY));
  });

  window.coopdemo = Object.freeze({ debug: () => ({ ...game.status(), frameMs: meter.mean(), replay: replays.transport.playback, pointers: arena.pointers.list() }) });

  const update = () => replays.pass(game.update(controls.read()));
  const draw = (now) => {
    const items = ['countdown', 'run', 'end'].includes(currentScreen()) ? game.draw(now) : [];
    if (replays.showing) replays.frame(now);
    else if (items.length) arena.drawRun(items, now, seat.hud.paused);
    else arena.drawBackdrop(now);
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
  // The timer's script fails to load from a server that is down too, which has words of its own.
  onFallback: () => fetch('tick.js', { cache: 'no-store' }).then(({ ok }) => { $('notice').hidden = !ok; }, () => {}),
  onExit: (error) => giveUp('The game has crashed', error),
}).then(play).catch((error) => giveUp('The game did not load', error));
