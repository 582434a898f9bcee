// The upgrade cards. They keep to the screen's edge, since the fight goes on.

import { icon } from '../art/icons.js';
import { $, element, onTap, setShare, setText, tinted } from './dom.js';

const PAD_BUTTONS = ['X', 'Y', 'B'];

export class Offer {
  // The number of the offer on the screen, or zero.
  #number = 0;

  constructor(game) {
    this.game = game;
  }

  reset() {
    this.show(null);
  }

  // Shows a scene.Offer, or none.
  show(offer) {
    $('offer').hidden = !offer;
    if (offer && offer.number !== this.#number) {
      $('cards').replaceChildren(...offer.cards.map((card, index) => this.#card(card, index)));
    }
    this.#number = offer?.number ?? 0;
    if (!offer) return;
    setText($('offer-title'), `Level up! Choose one${offer.queued ? ` (${offer.queued} more to come)` : ''}`);
    setShare($('offer-time'), offer.left);
  }

  // The cards stay until the answer has come back in a step.
  take(index) {
    if (!this.#number || $('cards').querySelector('.taken')) return;
    this.game.answer(this.#number, index);
    $('cards').children[index].classList.add('taken');
  }

  #card({ id, name, text, tag, color }, index) {
    const card = element('button', 'card',
      icon(id),
      element('strong', '', name),
      element('span', 'tag', tag),
      element('span', 'story', text),
      element('kbd', 'for-keys', String(index + 1)),
      element('kbd', 'for-pad', PAD_BUTTONS[index]));
    card.id = `card-${index + 1}`;
    onTap(card, () => this.take(index));
    return tinted(card, color);
  }
}
