// Merges the keyboard, gamepads and touch into one input for each player and frame.

import { Keys } from './keys.js';
import { Pads } from './pads.js';
import { ignoreRepeats } from './repeats.js';
import { Touch } from './touch.js';

export class Controls {
  // The players who have pressed it since the last frame.
  #dashes = new Set();

  // The actions are pause(), card(player, index), join(device), chat(), network() and mute().
  constructor(pageActions, couch) {
    const actions = { ...pageActions, dash: (player) => this.#dashes.add(player), useDevice };
    this.couch = couch;
    this.devices = [new Keys(actions, couch), new Pads(actions, couch), new Touch(actions)];
    ignoreRepeats();
    useDevice(matchMedia('(pointer: coarse)').matches ? 'touch' : 'keys');

    // A page without the focus never hears that a key or a finger was lifted.
    const release = () => {
      this.#dashes.clear();
      for (const device of this.devices) device.release();
    };
    addEventListener('blur', release);
    document.addEventListener('visibilitychange', release);
  }

  // Returns the inputs by player.
  read() {
    const sticks = this.devices.flatMap((device) => device.read());
    return Array.from({ length: 1 + this.couch.players.length }, (_, player) => {
      const { x = 0, y = 0 } = sticks.find((stick) => stick.player === player && (stick.x || stick.y)) ?? {};
      return { x, y, dash: this.#dashes.delete(player) };
    });
  }
}

// Hints and touch buttons follow the device that the first player used last.
function useDevice(name) {
  if (document.body.dataset.device !== name) document.body.dataset.device = name;
}
