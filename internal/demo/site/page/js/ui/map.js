// A host's choice of map, which the browser remembers, and everybody's progress in loading it.

import { recall, remember } from '../options.js';
import { $, element, setShare } from './dom.js';

// Returns a function that reads the choice, as a field of a player.Request.
export function mapChoice() {
  const buttons = [...$('maps').children];
  let chosen;
  const choose = (map) => {
    chosen = buttons.find(({ value }) => value === map) ?? buttons[0];
    for (const button of buttons) button.setAttribute('aria-pressed', button === chosen);
  };
  for (const button of buttons) {
    button.onclick = () => {
      choose(button.value);
      remember('map', button.value);
    };
  }
  choose(recall('map'));
  return () => ({ map: chosen.value });
}

// Shows a list of player.Loader.
export function showLoading(players) {
  $('loaders').replaceChildren(...players.map(({ name, progress, ready, stage }) => {
    const bar = element('div', 'bar', element('i'));
    setShare(bar, progress);
    return element('li', ready ? 'ready' : '', element('span', '', name), element('b', '', ready ? 'ready' : `${stage} ${Math.floor(progress * 100)}%`.trim()), bar);
  }));
}
