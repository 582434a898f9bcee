// The link that brings friends and the lock that keeps them out, in the lobby and on the pause screen.

import { copy, inviteLink } from '../../coopkit.js';
import { options } from '../options.js';
import { $, setText } from './dom.js';

const LOCKS = ['lock', 'run-lock'];

export class Invite {
  #places = [[$('invite'), $('copy')], [$('run-invite'), $('run-copy')]];
  #locked = false;

  constructor(game) {
    for (const id of LOCKS) $(id).onclick = () => game.setLocked(!this.#locked);
    for (const [field, button] of this.#places) {
      field.onfocus = () => field.select();
      button.onclick = () => copy(field, button);
    }
  }

  // Follows a player.Stage. A locked room offers no link, since it would not work.
  showLock({ locked, hosting }) {
    this.#locked = locked;
    for (const part of this.#places.flat()) part.hidden = locked;
    setText($('invite-label'), locked ? 'Nobody else can come in' : 'Send this link to your friends');
    for (const button of LOCKS.map($)) {
      button.hidden = !hosting;
      button.setAttribute('aria-pressed', locked);
      setText(button, locked ? 'Unlock' : 'Lock');
    }
  }

  // Shows the link to a room, or to none.
  show(code) {
    const link = `${inviteLink(code)}${options.classic ? '&classic=1' : ''}`;
    $('run-invitation').hidden = !code || options.classic;
    for (const [field, button] of this.#places) {
      if (field.value === link) continue;
      field.value = link;
      button.textContent = 'Copy';
    }
  }
}
