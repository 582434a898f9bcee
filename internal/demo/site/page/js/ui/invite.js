// The link that brings friends, in the lobby and on the pause screen.

import { options } from '../options.js';
import { $ } from './dom.js';

const LOCAL_HOSTS = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;

export class Invite {
  #places = [[$('invite'), $('copy')], [$('run-invite'), $('run-copy')]];

  constructor(config) {
    // Friends cannot reach this machine by the name that it calls itself.
    this.origin = (LOCAL_HOSTS.test(location.hostname) && config.origin) || location.origin;
    for (const [field, button] of this.#places) {
      field.onfocus = () => field.select();
      button.onclick = () => copy(field, button);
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
