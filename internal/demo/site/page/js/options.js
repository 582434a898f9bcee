// What the address asks for, and what the browser remembers between visits.

const query = new URLSearchParams(location.search);
const bench = query.get('bench') === '1';

// A sentence for each number of the address that cannot be used as it is.
export const misfits = [];

// Zero asks for the default.
function count(name, most) {
  const asked = Number(query.get(name));
  const used = Math.min(Math.max(Math.trunc(asked) || 0, 0), most);
  if (used !== asked) misfits.push(`In place of ${name}=${query.get(name)} it plays with ${used || 'the default'}.`);
  return used;
}

export const options = {
  join: query.get('join')?.trim() ?? '',
  watch: query.get('watch') === '1',
  // Classic lockstep, in place of the resilient preset.
  classic: query.get('classic') === '1',
  name: query.get('name'),
  bot: query.get('bot') === '1' || bench,
  steps: count('steps', 2 ** 31 - 1),
  mode: query.get('mode'),
  race: { rounds: count('rounds', 255), seconds: count('seconds', 65535), goal: count('goal', 65535) },
  // Four heroes meet 300 enemies, and the network panel says what a frame costs.
  bench,
};

export const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

// Keeps a reload from knocking at a room that the player has left.
export function forgetInvitation() {
  if (!query.has('join')) return;
  query.delete('join');
  query.delete('watch');
  options.join = '';
  const address = new URL(location.href);
  address.search = query;
  history.replaceState(null, '', address);
}

export function recall(key) {
  try {
    return localStorage.getItem(`coopdemo.${key}`);
  } catch {
    return null; // A browser may forbid storage.
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(`coopdemo.${key}`, value);
  } catch {
    // Then it lasts only as long as the page.
  }
}
