// The host's buttons that put a guest out.

import { $, element, setRows } from './dom.js';

export function kickButton(game, { id, name }) {
  const button = element('button', 'kick', 'Kick');
  button.setAttribute('aria-label', `Kick ${name}`);
  button.onclick = () => game.kick(id);
  return button;
}

// Lists the guests of a player.Company on the pause screen.
export function showGuests(game, guests) {
  $('guests').hidden = guests.length === 0;
  setRows($('guests'), guests, (guest) => [element('bdi', 'name', guest.name), kickButton(game, guest)]);
}
