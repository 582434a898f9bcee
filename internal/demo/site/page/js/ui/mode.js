// A host's choice of mode, which the browser remembers.

import { options, recall, remember } from '../options.js';
import { $, setText } from './dom.js';

// In the order of demo.GameMode.
const LEADS = {
  survival: 'Hold out together for five minutes. Then take his crown.',
  timed: 'Race your friends against the clock, round after round.',
};

// Returns a function that reads it, as fields of a player.Request.
export function modeChoice() {
  let mode;
  const choose = (name) => {
    mode = Object.hasOwn(LEADS, name) ? name : 'survival';
    for (const known of Object.keys(LEADS)) $(`mode-${known}`).setAttribute('aria-pressed', known === mode);
    setText($('menu').querySelector('.lead'), LEADS[mode]);
  };
  for (const name of Object.keys(LEADS)) {
    $(`mode-${name}`).onclick = () => {
      choose(name);
      remember('mode', name);
    };
  }
  choose(options.mode ?? recall('mode'));
  return () => ({ mode: Object.keys(LEADS).indexOf(mode), race: mode === 'timed' ? options.race : {} });
}
