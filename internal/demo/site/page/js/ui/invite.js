// The link that brings friends and the lock that keeps them out, in the lobby and on the pause screen.

import { options } from '../options.js';
import { $, setText } from './dom.js';

const LOCKS = ['lock', 'run-lock'];
const LOCAL_HOSTS = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;

export class Invite {
  #places = [[$('invite'), $('copy')], [$('run-invite'), $('run-copy')]];
  #locked = false;

  constructor(game) {
    const { config } = game;
    for (const id of LOCKS) $(id).onclick = () => game.setLocked(!this.#locked);
    // Friends cannot reach this machine by the name that it calls itself.
    this.origin = (LOCAL_HOSTS.test(location.hostname) && config.origin) || location.origin;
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
    const link = `${this.origin}${location.pathname}?join=${code}${options.classic ? '&classic=1' : ''}`;
    $('run-invitation').hidden = !code || options.classic;
    for (const [field, button] of this.#places) {
      if (field.value === link) continue;
      field.value = link;
      button.textContent = 'Copy';
    }
  }
}

// Plain HTTP has no clipboard API. If all else fails the link stays selected.
async function copy(field, button) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    field.focus();
    copied = document.execCommand('copy');
    if (copied) button.focus();
  }
  button.textContent = copied ? 'Copied' : 'Selected';
}
