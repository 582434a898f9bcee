// The room before a run: the invitation, the heroes and the company.

import { icon } from '../art/icons.js';
import { portrait } from '../art/heroes.js';
import { options } from '../options.js';
import { play } from '../sound.js';
import { kickButton } from './company.js';
import { $, botCount, element, rowFor, setChildren, setText, tinted } from './dom.js';

export class Lobby {
  #shown = null;
  #succession = '';
  #cards = new Map();

  // onChange is told the player's pick and bots, for the next room.
  constructor(game, blocks, onChange) {
    this.game = game;
    this.blocks = blocks;
    this.onChange = onChange;
    for (const hero of game.looks.heroes) this.#cards.set(hero.id, this.#heroCard(hero));
    $('heroes').append(...this.#cards.values());
    $('start').onclick = () => game.start();
    $('lobby-quick').onclick = () => game.quickPlay();
    $('bots-fewer').onclick = () => this.#addBots(-1);
    $('bots-more').onclick = () => this.#addBots(1);
    $('ready').onclick = () => game.setReady(!this.#shown.members.find((member) => member.own).ready);
    $('lock').onclick = () => game.setLocked(!this.#shown.locked);
  }

  reset() {
    this.#shown = null;
    this.#succession = '';
  }

  // Shows a player.Lobby.
  show(lobby) {
    const { heroes } = this.game.looks;
    const place = lobby.members.findIndex((member) => member.own);
    if (place < 0) return;
    // Friends who pick nothing still get different heroes.
    const pick = lobby.members[place].pick || heroes[place % heroes.length].id;
    if (!this.#shown && !lobby.members[place].pick) this.#choose(pick);
    if (lobby.members.length > this.#shown?.members.length) play('joined');
    const [host] = lobby.members;
    if (this.#shown && !lobby.dedicated && this.#shown.members[0].id !== host.id) {
      this.#succession = lobby.hosting ? 'You are the host now. ' : `${host.name} is the host now. `;
    }
    this.#shown = lobby;

    $('invitation').hidden = !lobby.code;
    setText($('room-code'), lobby.code);
    const own = lobby.members[place];
    const saved = lobby.saved ?? [];
    $('heroes').hidden = own.spectator || saved.some(({ taker }) => taker === own.id);
    $('saved-heroes').hidden = saved.length === 0;
    setChildren($('saved-heroes'), saved.map((slot) => this.#savedCard(slot, own)));
    setText($('lobby-title'), own.spectator ? 'You are watching' : lobby.continues ? `Continuing from ${lobby.continues}` : 'Choose your hero');
    $('ready').hidden = lobby.hosting || own.spectator;
    $('ready').setAttribute('aria-pressed', own.ready);
    $('lock').hidden = !lobby.hosting;
    $('lock').setAttribute('aria-pressed', lobby.locked);
    setText($('lock'), lobby.locked ? 'Unlock' : 'Lock');
    setText($('room-label'), lobby.locked ? 'Locked room' : lobby.public ? 'Public room' : 'Room code');

    for (const [id, card] of this.#cards) {
      card.setAttribute('aria-pressed', id === pick);
      card.toggleAttribute('data-first', id === pick);
    }
    const rows = lobby.members.map((member, i) => this.#memberRow(member, i === 0 && !lobby.dedicated));
    if (lobby.bots > 0) rows.push(element('li', 'bots', `and ${botCount(lobby.bots)}`));
    setChildren($('players'), rows);
    setText($('bots'), botCount(lobby.bots));
    setText($('lobby-status'), this.#succession + statusOf(lobby));
    $('lobby-stepper').hidden = !lobby.hosting || Boolean(lobby.continues);
    $('start').disabled = !lobby.canStart;
  }

  #heroCard(hero) {
    const weapon = this.game.looks.weapons.find(({ id }) => id === hero.weapon);
    const card = element('button', 'hero',
      portrait(hero),
      element('strong', '', hero.name),
      element('span', 'story', hero.text),
      element('span', 'arms', icon(weapon.id), weapon.name),
      element('span', 'figures', `${hero.health} health · ${hero.speed} speed`));
    card.id = `hero-${hero.id}`;
    card.dataset.pick = hero.id;
    card.onclick = () => {
      this.#choose(hero.id);
      play('upgrade');
    };
    return tinted(card, hero.color);
  }

  // The buttons stay from one news to the next, so that a press in between is not lost.
  #savedCard({ slot, name, pick, taker }, own) {
    const hero = this.game.looks.heroes.find(({ id }) => id === pick);
    const card = $(`saved-${slot}`) ?? element('button', 'hero');
    const player = this.#shown.members.find(({ id }) => id === taker);
    card.id = `saved-${slot}`;
    card.replaceChildren(portrait(hero), element('strong', '', element('bdi', '', name)), element('span', 'story', player ? `Played by ${player.name}` : 'Away'));
    card.setAttribute('aria-pressed', taker === own.id);
    card.onclick = () => this.game.chooseSlot(slot);
    return tinted(card, hero.color);
  }

  #memberRow(member, hosts) {
    const { heroes } = this.game.looks;
    const { pick } = this.#shown.saved?.find(({ taker }) => taker === member.id) ?? member;
    const hero = heroes.find(({ id }) => id === pick) ?? heroes[0];
    const [mood, state] = hosts ? ['good', 'host']
      : !member.linked ? ['pending', 'linking…']
        : member.matches ? ['good', 'linked'] : ['bad', 'has other content'];
    const row = rowFor($('players'), [member.id, member.name]);
    const parts = [element('bdi', 'name', member.name), element('span', `state ${mood}`, state)];
    if (member.spectator) {
      parts.push(element('span', 'badge spectator', 'watching'));
    } else {
      parts.unshift(portrait(hero));
      if (member.ready && !hosts) parts.push(element('span', 'badge ready', 'ready'));
    }
    if (this.#shown.hosting && !member.own) parts.push(row.querySelector('.kick') ?? kickButton(this.game, member));
    if (member.key) parts.push(row.dataset.key === member.key ? row.querySelector('.block') : this.blocks.button(member));
    setChildren(row, parts);
    row.classList.toggle('own', member.own);
    Object.assign(row.dataset, { key: member.key, pick: member.pick });
    return tinted(row, hero.color);
  }

  #choose(pick) {
    this.game.choose(pick);
    this.onChange({ pick });
  }

  #addBots(more) {
    const bots = Math.min(Math.max(this.#shown.bots + more, 0), this.#shown.botRoom);
    this.#shown.bots = bots; // a second click may come before the next news
    this.game.setBots(bots);
    this.onChange({ bots });
  }
}

function statusOf({ hosting, code, members }) {
  const guests = members.slice(1);
  if (!hosting) {
    const own = members.find((member) => member.own);
    if (!own.linked) return 'Linking to the host…';
    return own.matches ? 'Waiting for the host to start.' : 'Your game differs from the host’s. Reload the page to match it.';
  }
  if (!code) return 'Bots fight beside you, and revive you when you fall.';
  if (guests.length === 0) return `Waiting for friends. ${options.classic ? 'Nobody can join once' : 'They can also join after'} you start.`;
  if (guests.some((guest) => !guest.linked)) return `Whoever is still linking when you start ${options.classic ? 'is left out' : 'joins late'}.`;
  if (guests.some((guest) => !guest.matches)) return 'Whoever has other content cannot play.';
  return guests.every((guest) => guest.ready || guest.spectator) ? 'Everyone is ready.' : 'Everyone is linked.';
}
