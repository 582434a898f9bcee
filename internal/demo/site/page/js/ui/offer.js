// The upgrade cards of each player at this machine. They keep to the screen's edge, since the fight goes on.

import { icon } from '../art/icons.js';
import { $, element, onTap, setShare, setText, tinted } from './dom.js';

const PAD_BUTTONS = ['X', 'Y', 'B'];

export class Offers {
  #offers = [];
  #names = [];

  constructor(game, couch) {
    this.game = game;
    this.couch = couch;
    new ResizeObserver(() => $('run').style.setProperty('--offers-height', `${$('offers').offsetHeight}px`)).observe($('offers'));
    this.reset();
  }

  reset() {
    this.show([null]);
  }

  // Takes a player.Company.
  setCompany({ slot, couch, names }) {
    this.#names = couch?.length ? [slot, ...couch].map((own) => names[own]) : [];
  }

  // Shows a scene.Offer, or none, for each player.
  show(offers) {
    while (this.#offers.length < offers.length) this.#offers.push(new Offer(this.game, this.#offers.length));
    this.#offers.forEach((offer, player) => offer.show(offers[player], this.#names[player], this.couch.cardKeys(player)));
  }

  take(player, index) {
    this.#offers[player]?.take(index);
  }
}

class Offer {
  // The number of the offer on the screen, or zero.
  #number = 0;
  #title = element('p', 'offer-title');
  #cards = element('div', 'cards');
  #time = element('div', 'bar offer-time', element('i'));
  #box = element('div', 'offer', this.#title, this.#cards, this.#time);

  constructor(game, player) {
    this.game = game;
    this.player = player;
    this.suffix = player ? `-of-${player + 1}` : '';
    this.#box.id = `offer${this.suffix}`;
    $('offers').append(this.#box);
  }

  show(offer, name, keys) {
    this.#box.hidden = !offer;
    if (offer && offer.number !== this.#number) {
      this.#cards.replaceChildren(...offer.cards.map((card, index) => this.#card(card, index, keys)));
    }
    this.#number = offer?.number ?? 0;
    if (!offer) return;
    setText(this.#title, `${name ? `${name}, choose` : 'Level up! Choose'} one${offer.queued ? ` (${offer.queued} more to come)` : ''}`);
    setShare(this.#time, offer.left);
  }

  // The cards stay until the answer has come back in a step.
  take(index) {
    if (!this.#number || this.#cards.querySelector('.taken')) return;
    this.game.answer(this.player, this.#number, index);
    this.#cards.children[index].classList.add('taken');
  }

  #card({ id, name, text, tag, color }, index, keys) {
    const hints = keys ? [element('kbd', '', keys[index])] : [element('kbd', 'for-keys', String(index + 1)), element('kbd', 'for-pad', PAD_BUTTONS[index])];
    const card = element('button', 'card', icon(id), element('strong', '', name), element('span', 'tag', tag), element('span', 'story', text), ...hints);
    card.id = `card-${index + 1}${this.suffix}`;
    onTap(card, () => this.take(index));
    return tinted(card, color);
  }
}
