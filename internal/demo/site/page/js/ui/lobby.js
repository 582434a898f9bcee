// The room before a run: the invitation, the heroes and the company.

import { icon } from '../art/icons.js';
import { portrait } from '../art/heroes.js';
import { ARROWS } from '../couch.js';
import { options } from '../options.js';
import { play } from '../sound.js';
import { showAlert } from './alert.js';
import { $, botCount, element, rowFor, setChildren, setLine, setText, tinted } from './dom.js';
import { kickButton } from './pause.js';

const ARROWS_HINT = ' The second player moves with the arrows, dashes with right Shift, and takes cards with 8, 9 and 0.';

export class Lobby {
  #shown = null;
  #succession = '';
  #cards = new Map();

  // onChange is told the player's name, pick and bots, for the next room.
  constructor(game, ties, couch, onChange) {
    this.game = game;
    this.ties = ties;
    this.couch = couch;
    this.onChange = onChange;
    this.offerHeroes();
    $('join-run').onclick = () => game.joinRun();
    $('couch-add').onclick = () => this.join(ARROWS);
    $('lobby-name').onchange = ({ target }) => this.#rename(target.value.trim());
    $('lobby-name').onkeydown = ({ key, target }) => key === 'Enter' && target.blur();
    $('start').onclick = () => game.start();
    $('lobby-quick').onclick = () => game.quickPlay();
    $('bots-fewer').onclick = () => this.#addBots(-1);
    $('bots-more').onclick = () => this.#addBots(1);
    $('ready').onclick = () => game.setReady(!this.#shown.members.find((member) => member.own).ready);
  }

  offerHeroes() {
    this.#cards = new Map(this.game.looks.heroes.map((hero) => [hero.id, this.#heroCard(hero)]));
    $('heroes').replaceChildren(...this.#cards.values());
  }

  // A device joins as a further player, or leaves again.
  join(device) {
    if (!$('couch-add').hidden) this.couch.toggle(device);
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
    $('ready').hidden = lobby.hosting || own.spectator || lobby.waits;
    $('join-run').hidden = !lobby.waits || !own.sitsOut || options.classic;
    // A classic run that has yet to end holds everyone's choices.
    const fixed = lobby.waits && options.classic;
    $('couch-add').hidden = own.spectator || fixed;
    $('lobby-name').disabled = $('heroes').inert = fixed;
    setText($('couch-add'), this.couch.playerOf(ARROWS) ? 'Stop sharing the keyboard' : 'Share the keyboard');
    setLine($('lobby-game'), lobby.game);
    if (document.activeElement !== $('lobby-name')) $('lobby-name').value = own.name;
    $('ready').setAttribute('aria-pressed', own.ready);
    setText($('room-label'), lobby.locked ? 'Locked room' : lobby.public ? 'Public room' : 'Room code');

    for (const [id, card] of this.#cards) {
      card.setAttribute('aria-pressed', id === pick);
      card.toggleAttribute('data-first', id === pick);
    }
    const rows = lobby.members.map((member, i) => this.#memberRow(member, i === 0 && !lobby.dedicated));
    if (lobby.bots > 0) rows.push(element('li', 'bots', `and ${botCount(lobby.bots)}`));
    setChildren($('players'), rows);
    setText($('bots'), botCount(lobby.bots));
    setText($('lobby-status'), this.#succession + statusOf(lobby) + (this.couch.playerOf(ARROWS) ? ARROWS_HINT : ''));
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
    const { pick } = (!member.index && this.#shown.saved?.find(({ taker }) => taker === member.id)) || member;
    const hero = heroes.find(({ id }) => id === pick) ?? heroes[0];
    const [mood, state] = hosts ? ['good', 'host']
      : !member.linked ? ['pending', 'linking…']
        : member.matches ? ['good', 'linked'] : ['bad', 'has other content'];
    const row = rowFor($('players'), [member.id, member.index, member.name]);
    const parts = [element('bdi', 'name', member.name), element('span', `state ${mood}`, state)];
    if (member.spectator) {
      parts.push(element('span', 'badge spectator', 'watching'));
    } else {
      parts.unshift(portrait(hero));
      if (member.ready && !hosts) parts.push(element('span', 'badge ready', 'ready'));
    }
    // The buttons stay from one news to the next.
    const offered = JSON.stringify([this.#shown.hosting, member.key]);
    parts.push(...(row.dataset.offered === offered ? row.querySelectorAll('button') : this.#buttonsFor(member)));
    setChildren(row, parts);
    row.classList.toggle('own', member.own);
    Object.assign(row.dataset, { offered, key: member.key, pick: member.pick });
    return tinted(row, hero.color);
  }

  #buttonsFor(member) {
    if (!member.index) {
      return [...(this.#shown.hosting && !member.own ? [kickButton(this.game, member)] : []), ...(member.key ? this.ties.buttons(member) : [])];
    }
    if (!member.own) return [];
    const [turn, remove] = [element('button', 'small turn', 'Next hero'), element('button', 'small', 'Remove')];
    turn.onclick = () => this.couch.turn(member.index, 1);
    turn.toggleAttribute('data-repeats');
    remove.onclick = () => this.couch.remove(member.index);
    return [turn, remove];
  }

  #rename(name) {
    const refusal = this.game.setName(name);
    if (refusal) showAlert(refusal);
    else this.onChange({ name });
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

function statusOf({ hosting, code, members, waits, locked }) {
  const guests = members.filter((member) => !member.own);
  if (!hosting) {
    const own = members.find((member) => member.own);
    if (!own.linked) return 'Linking to the host…';
    if (waits) return own.sitsOut && !options.classic ? 'The others are in a run. Choose a hero and join them, or wait for the next.' : 'Waiting for the next run.';
    return own.matches ? 'Waiting for the host to start.' : 'Your game differs from the host’s. If nothing is offered to fetch, reload the page.';
  }
  if (!code) return 'Bots fight beside you, and revive you when you fall.';
  if (guests.length === 0 && locked) return 'Nobody can join while the room is locked.';
  if (guests.length === 0) return `Waiting for friends. ${options.classic ? 'Nobody can join once' : 'They can also join after'} you start.`;
  if (guests.some((guest) => !guest.linked)) return `Whoever is still linking when you start ${options.classic ? 'is left out' : 'joins late'}.`;
  if (guests.some((guest) => !guest.matches)) return 'Whoever has other content cannot play.';
  return guests.every((guest) => guest.ready || guest.spectator) ? 'Everyone is ready.' : 'Everyone is linked.';
}
