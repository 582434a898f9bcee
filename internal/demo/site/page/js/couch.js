// The further players at this machine. Each has one device: ARROWS, or a gamepad's index.

import { keepCouch, savedCouch } from './ticket.js';

export const ARROWS = 'arrows';
const MAX_PLAYERS = 4;

export class Couch {
  #players = savedCouch();

  constructor(game) {
    this.game = game;
  }

  // Returns them as a player.Request has them.
  get players() {
    return this.#players.map(({ name, pick }) => ({ name, pick }));
  }

  // Returns the player whom a device steers. The first, 0, has all that no other has.
  playerOf(device) {
    return 1 + this.#players.findIndex((player) => player.device === device);
  }

  // Returns the names of a further player's three buttons for cards.
  cardKeys(player) {
    const { device } = this.#players[player - 1] ?? {};
    return device === ARROWS ? '890' : device === undefined ? '' : 'XYB';
  }

  toggle(device) {
    const player = this.playerOf(device);
    if (player) return this.remove(player);
    if (this.#players.length + 1 >= MAX_PLAYERS) return;
    const { heroes } = this.game.looks;
    const number = [2, 3, 4].find((n) => !this.#players.some((other) => other.number === n));
    this.#players.push({ device, number, name: `Player ${number}`, pick: heroes[(number - 1) % heroes.length].id });
    this.#tell();
  }

  remove(player) {
    this.#players.splice(player - 1, 1);
    this.#tell();
  }

  // Gives a player the next hero, or with -1 the one before.
  turn(player, by) {
    const { heroes } = this.game.looks;
    const turning = this.#players[player - 1];
    if (!turning) return;
    turning.pick = heroes.at((heroes.findIndex(({ id }) => id === turning.pick) + by) % heroes.length).id;
    this.#tell();
  }

  clear() {
    this.#players = [];
    keepCouch(null);
  }

  #tell() {
    keepCouch(this.#players);
    this.game.setCouch(this.players);
  }
}
