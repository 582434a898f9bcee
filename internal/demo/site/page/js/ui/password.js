// Asks for a room's password. It is kept in memory only, never in storage or a link.

import { $, setLine } from './dom.js';
import { showScreen } from './screens.js';

// wrong says that the player has just tried one.
export function askPassword(wrong, onEnter) {
  const field = $('password-entry');
  field.value = '';
  setLine($('password-wrong'), wrong ? 'That was not it. Capitals count.' : '');
  $('password-form').onsubmit = (event) => {
    event.preventDefault();
    onEnter(field.value);
  };
  showScreen('password');
}
