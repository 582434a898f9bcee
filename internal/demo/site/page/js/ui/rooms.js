// The list of public rooms.

import { $, element, setText } from './dom.js';
import { showScreen } from './screens.js';

export class RoomBrowser {
  // Whether the page that was asked for goes below those shown.
  #adding = false;

  // onPick is told the player.Room that was chosen.
  constructor(game, onPick) {
    this.game = game;
    this.onPick = onPick;
    $('browse').onclick = () => {
      $('room-list').replaceChildren();
      $('friends-rooms').replaceChildren();
      showScreen('rooms');
      this.#ask(false);
    };
    $('rooms-refresh').onclick = () => this.#ask(false);
    $('rooms-more').onclick = () => this.#ask(true);
    $('rooms-back').onclick = () => showScreen('menu');
  }

  // Shows a player.Rooms.
  show({ rooms, more, problem }) {
    const list = $('room-list');
    const rows = rooms.map((room) => this.#row(room));
    if (this.#adding) list.append(...rows);
    else list.replaceChildren(...rows);
    if (this.#adding) rows[0]?.firstChild.focus();
    $('rooms-more').hidden = !more;
    setText($('rooms-status'), problem ? `The list did not come: ${problem}.`
      : list.firstChild ? '' : 'No public room is open. You could host the first.');
  }

  showFriends({ rooms }) {
    $('friends-rooms').replaceChildren(...rooms.map((room) => this.#row(room)));
  }

  #ask(more) {
    this.#adding = more;
    $('rooms-more').hidden = true;
    setText($('rooms-status'), 'Looking for rooms…');
    this.game.browse(more);
  }

  #row(room) {
    const full = room.players >= room.maxPlayers;
    const badges = [room.hasPassword && 'password', room.started && 'under way', full && 'full'].filter(Boolean);
    const button = element('button', 'room',
      element('bdi', 'name title', room.title || room.host),
      element('span', 'count', `${room.players} / ${room.maxPlayers}`),
      element('span', 'name hint', room.friends ? 'With ' : 'Hosted by ', element('bdi', '', room.friends?.join(', ') ?? room.host)),
      element('span', 'badges', ...badges.map((badge) => element('span', 'badge', badge))));
    button.dataset.code = room.code;
    button.disabled = full;
    button.onclick = () => this.onPick(room);
    return element('li', '', button);
  }
}
