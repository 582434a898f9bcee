// Merges the keyboard, gamepads and touch into one input for each frame.

import { Keys } from './keys.js';
import { Pads } from './pads.js';
import { ignoreRepeats } from './repeats.js';
import { Touch } from './touch.js';

export class Controls {
  #dash = false;

  // The actions are pause(), card(index), network() and mute().
  constructor(pageActions) {
    const actions = { ...pageActions, dash: () => { this.#dash = true; }, useDevice };
    this.devices = [new Keys(actions), new Pads(actions), new Touch(actions)];
    ignoreRepeats();
    useDevice(matchMedia('(pointer: coarse)').matches ? 'touch' : 'keys');

    // A page without the focus never hears that a key or a finger was lifted.
    const release = () => {
      this.#dash = false;
      for (const device of this.devices) device.release();
    };
    addEventListener('blur', release);
    document.addEventListener('visibilitychange', release);
  }

  read() {
    const sticks = this.devices.map((device) => device.read());
    const { x, y } = sticks.find((stick) => stick.x || stick.y) ?? sticks[0];
    const dash = this.#dash;
    this.#dash = false;
    return { x, y, dash };
  }
}

// Hints and touch buttons follow the device that was used last.
function useDevice(name) {
  if (document.body.dataset.device !== name) document.body.dataset.device = name;
}
