// A host's choices for its room: whether it is public, its title and its password.

import { $ } from './dom.js';

const isPublic = () => $('public').getAttribute('aria-pressed') === 'true';

// Returns a function that reads them, as fields of a player.Request.
export function hostingChoices() {
  $('public').onclick = () => {
    $('public').setAttribute('aria-pressed', !isPublic());
    $('room-title').hidden = !isPublic();
  };
  return () => ({ public: isPublic(), title: isPublic() ? $('room-title').value : '', password: $('room-password').value });
}
