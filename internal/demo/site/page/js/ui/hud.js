// All that surrounds the arena in a run, but for the upgrade cards and the pause panel.

import { icon } from '../art/icons.js';
import { $, element, listOf, setLine, setShare, setText, tinted } from './dom.js';
import { RoundView } from './round.js';

const MAX_TOASTS = 3;

export class Hud {
  paused = false;
  #slot = 0;
  #names = [];
  #friends = [];
  #weapons = '';
  #shown = null;

  constructor(looks) {
    this.looks = looks;
    this.round = new RoundView(looks);
  }

  // Takes a player.Company, which grows as friends join.
  setCompany({ slot, names }) {
    this.#slot = slot;
    this.#names = names;
    this.#friends = names.map((name) => element('li', '', element('bdi', 'name', name), element('div', 'bar', element('i'))));
    $('friends').replaceChildren(...this.#friends.filter((_, i) => i !== slot));
    $('friends').classList.toggle('many', names.length > 6);
    if (this.#shown) this.show(this.#shown);
  }

  reset() {
    this.#shown = null;
    this.round.show(null);
    this.clearNotices();
    this.showWaiting({ for: [], choosing: [] });
    this.paused = false;
  }

  clearNotices() {
    $('banner').replaceChildren();
    $('toasts').replaceChildren();
  }

  // Shows a scene.HUD.
  show(hud) {
    this.#shown = hud;
    const own = hud.heroes[this.#slot];
    this.#showOwn(own?.gone ? null : own);
    this.round.show(hud.round, this.#names, this.#slot);
    setText($('time'), hud.time);
    setText($('wave'), hud.wave);
    setText($('level'), String(hud.level));
    setShare($('xp'), hud.xp);
    setShare($('boss'), hud.boss);
    setShare($('dash'), hud.dash);
    $('boss').hidden = hud.boss === 0;
    this.#friends.forEach((row, slot) => this.#showFriend(row, hud.heroes[slot]));
    this.#showWeapons(hud.weapons);
    this.paused = hud.paused;
  }

  showWaiting(waiting) {
    const { length } = waiting.choosing;
    setLine($('waiting'), waiting.for.length ? `Waiting for ${listOf(waiting.for, this.#names)}…` : '');
    setLine($('choosing'), length ? `${listOf(waiting.choosing, this.#names)} ${length > 1 ? 'are' : 'is'} choosing` : '');
  }

  // Shows a scene.Notice.
  announce({ kind, text, caption }) {
    if (caption) {
      $('banner').replaceChildren(element('div', kind, element('small', '', caption), text));
    } else if (kind !== 'level') { // The cards say that.
      const toast = element('p', kind, text);
      toast.onanimationend = () => toast.remove();
      $('toasts').append(toast);
      if ($('toasts').children.length > MAX_TOASTS) $('toasts').firstChild.remove();
    }
  }

  // A spectator has no hero, nor has a player who is out of the round.
  #showOwn(hero) {
    $('dash').hidden = !hero;
    setText($('health-text'), hero ? `${hero.health} / ${hero.maxHealth}` : 'Watching');
    setShare($('health'), hero ? hero.health / hero.maxHealth : 0);
    $('run').classList.toggle('in-danger', hero?.health < hero?.maxHealth * 0.3);
    setLine($('fallen'), hero?.health === 0 ? 'You are down. A friend who stands close will revive you.' : '');
  }

  #showFriend(row, hero) {
    row.hidden = !hero || hero.gone;
    if (!hero) return;
    row.dataset.state = hero.health === 0 ? 'down' : hero.choosing ? 'choosing' : '';
    setShare(tinted(row, this.looks.heroes[hero.kind].color), hero.health / hero.maxHealth);
  }

  #showWeapons(weapons) {
    const summary = JSON.stringify(weapons);
    if (summary === this.#weapons) return;
    this.#weapons = summary;
    $('weapons').replaceChildren(...weapons.map(({ kind, level }) => {
      const { id, name, color } = this.looks.weapons[kind];
      const row = element('li', '', icon(id), String(level));
      row.title = `${name}, level ${level}`;
      return tinted(row, color);
    }));
  }
}
