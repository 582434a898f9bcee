// The first screen: a name, and a way to play.

import { options, recall, remember } from '../options.js';
import { $, botCount } from './dom.js';
import { hostingChoices } from './hosting.js';
import { mapChoice } from './map.js';
import { modeChoice } from './mode.js';

const MAX_BOTS = 15;

export class Menu {
  #bots = 0;

  constructor(sit) {
    $('name').value = options.name ?? recall('name') ?? '';
    $('name').oninput = () => remember('name', this.name());

    const choices = hostingChoices();
    const [mode, map] = [modeChoice(), mapChoice()];
    $('host').onclick = () => sit({ bots: this.#bots, ...choices(), ...mode(), ...map() });
    $('continue').onclick = () => sit({ resume: true, ...choices() });
    $('alone').onclick = () => sit({ alone: true, bots: this.#bots, ...mode(), ...map() });
    $('quick').onclick = () => sit({ quick: true, ...mode(), ...map() });
    const join = (watch) => {
      const code = $('code').value.trim();
      if (code) sit({ code, watch });
      else $('code').focus();
    };
    $('join').onclick = () => join(false);
    $('watch').onclick = () => join(true);
    $('watch').hidden = options.classic;
    $('code').onkeydown = (event) => {
      if (event.key !== 'Enter') return;
      event.preventDefault(); // or it would also press the next screen's Cancel
      $('join').click();
    };
    $('menu-bots-fewer').onclick = () => this.#addBots(-1);
    $('menu-bots-more').onclick = () => this.#addBots(1);
  }

  // Takes how far the newest save has come, or nothing.
  showContinue(time) {
    $('continue').hidden = !time;
    $('continue').textContent = `Continue from ${time}`;
  }

  setName(name) {
    remember('name', $('name').value = name);
  }

  name() {
    return $('name').value.trim();
  }

  #addBots(more) {
    this.#bots = Math.min(Math.max(this.#bots + more, 0), MAX_BOTS);
    $('menu-bots').textContent = botCount(this.#bots);
  }
}
