// The buttons that block and befriend a player, or undo that, wherever they stand.

import { element } from './dom.js';

const KINDS = {
  block: { list: 'blocked', make: 'block', undo: 'unblock', labels: ['Block', 'Unblock'], title: 'Keep this player out of your rooms, matches and chat' },
  friend: { list: 'friends', make: 'befriend', undo: 'unfriend', labels: ['Befriend', 'Unfriend'], title: 'See in which public room this player is, if they agree' },
};

export class Ties {
  #standing = { kept: false, blocked: [], friends: [] };
  #buttons = new WeakMap();

  constructor(game) {
    this.profile = game.profile;
  }

  // Follows a player.Standing.
  show(standing) {
    this.#standing = standing;
    for (const button of document.querySelectorAll('button.tie')) this.#label(button);
  }

  buttons(player) {
    return [this.button('friend', player), this.button('block', player)];
  }

  button(kindName, { key, name }) {
    const button = element('button', `small tie ${kindName}`);
    const kind = KINDS[kindName];
    this.#buttons.set(button, { kind, key, name });
    button.onclick = () => {
      const problem = this.profile[button.classList.contains('tied') ? kind.undo : kind.make](key, name);
      if (problem) button.textContent = `Failed: ${problem}`;
    };
    this.#label(button);
    return button;
  }

  #label(button) {
    const { kind, key, name } = this.#buttons.get(button);
    const tied = this.#standing[kind.list].some((other) => other.key === key);
    button.hidden = !this.#standing.kept;
    button.textContent = kind.labels[Number(tied)];
    button.ariaLabel = `${button.textContent} ${name}`;
    button.title = tied ? '' : kind.title;
    button.classList.toggle('tied', tied);
  }
}
