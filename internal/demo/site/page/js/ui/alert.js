// A word on a slip of the player's, such as a wrong file. It lies over the screen, which stays as it is.

import { $, setLine, setText } from './dom.js';

export function showAlert({ title, advice, detail = '' }) {
  setText($('alert-title'), title);
  setText($('alert-advice'), advice);
  setLine($('alert-detail'), detail);
  $('alert-close').onclick = hideAlert;
  $('alert').hidden = false;
}

// Returns whether there was one to hide.
export function hideAlert() {
  const shown = !$('alert').hidden;
  $('alert').hidden = true;
  return shown;
}
