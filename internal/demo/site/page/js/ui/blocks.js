// The buttons that block and unblock a player, wherever they stand.

import { element } from './dom.js';

export class Blocks {
  #kept = false;
  #blocked = new Set();
  #players = new WeakMap();

  constructor(game) {
    this.profile = game.profile;
  }

  // Follows a player.Standing.
  show({ kept, blocked }) {
    this.#kept = kept;
    this.#blocked = new Set(blocked.map(({ key }) => key));
    for (const button of document.querySelectorAll('button.block')) this.#label(button);
  }

  button({ key, name }) {
    const button = element('button', 'block');
    this.#players.set(button, { key, name });
    button.onclick = () => {
      const problem = this.#blocked.has(key) ? this.profile.unblock(key) : this.profile.block(key, name);
      if (problem) button.textContent = `Failed: ${problem}`;
    };
    this.#label(button);
    return button;
  }

  #label(button) {
    const { key, name } = this.#players.get(button);
    const blocked = this.#blocked.has(key);
    button.hidden = !this.#kept;
    button.textContent = blocked ? 'Unblock' : 'Block';
    button.ariaLabel = `${button.textContent} ${name}`;
    button.title = blocked ? '' : 'Turn this player away whenever you host';
    button.classList.toggle('blocked', blocked);
  }
}
