// The list of public rooms.

import { $, element, rowFor, setChildren, setText } from './dom.js';
import { showScreen } from './screens.js';

export class RoomBrowser {
  // Whether the page that was asked for goes below those shown.
  #adding = false;
  #rooms = [];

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
    const kept = this.#adding ? this.#rooms : [];
    this.#rooms = [...kept, ...rooms.filter(({ code }) => !kept.some((room) => room.code === code))];
    this.#list(list, this.#rooms);
    if (this.#adding) list.children[kept.length]?.firstChild.focus();
    $('rooms-more').hidden = !more;
    setText($('rooms-status'), problem ? `The list did not come: ${problem}.`
      : list.firstChild ? '' : 'No public room is open. You could host the first.');
  }

  showFriends({ rooms }) {
    this.#list($('friends-rooms'), rooms);
  }

  #ask(more) {
    this.#adding = more;
    $('rooms-more').hidden = true;
    setText($('rooms-status'), 'Looking for rooms…');
    this.game.browse(more);
  }

  // A room keeps its button when the list is refreshed.
  #list(list, rooms) {
    setChildren(list, rooms.map((room) => {
      const row = rowFor(list, room.code, () => [element('button', 'room')]);
      this.#describe(row.firstChild, room);
      return row;
    }));
  }

  #describe(button, room) {
    const full = room.players >= room.maxPlayers;
    const badges = [room.hasPassword && 'password', room.started && 'under way', full && 'full'].filter(Boolean);
    button.replaceChildren(
      element('bdi', 'name title', room.title || room.host),
      element('span', 'count', `${room.players} / ${room.maxPlayers}`),
      element('span', 'name hint', room.friends ? 'With ' : 'Hosted by ', element('bdi', '', room.friends?.join(', ') ?? room.host)),
      element('span', 'badges', ...badges.map((badge) => element('span', 'badge', badge))));
    button.dataset.code = room.code;
    button.disabled = full;
    button.onclick = () => this.onPick(room);
  }
}
