// Draws a player.Stage: the buttons of its events, and the screens that only wait.

import { play } from '../sound.js';
import { $, element, setLine, setText } from './dom.js';

// The page's screen for each of the flow's.
const SCREENS = { party: 'lobby', loading: 'match', match: 'run', report: 'end', fault: 'failed' };

export const screenOf = (stage) => SCREENS[stage.screen] ?? stage.screen;

// A button that names an event shows while that is legal, and asks for it unless it has a job of its own.
export function wireEventButtons(ask) {
  for (const button of eventButtons()) button.onclick ??= () => ask(button.dataset.event);
}

export function showStage(stage) {
  const { state, label, status, events, seconds, found, players } = stage;
  for (const button of eventButtons()) button.hidden = !events.includes(button.dataset.event);
  $('lobby-quick').hidden ||= !stage.online || !$('saved-heroes').hidden;

  if (state === 'matchmaking') {
    setText($('search-time'), `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`);
    setText($('search-status'), players ? status : 'Connecting');
    $('search-seats').replaceChildren(...Array.from({ length: players }, (_, i) => element('i', i < found ? 'found' : '')));
  }

  const count = state === 'preMatch' && seconds ? String(seconds) : '';
  if (count && count !== $('count').textContent) play('upgrade');
  setLine($('count'), count);
  $('countdown-spinner').hidden = Boolean(count);

  setLine($('closing'), state === 'postMatch' ? `${label}${seconds ? `. Report in ${seconds}` : ''}` : '');
}

const eventButtons = () => document.querySelectorAll('button[data-event]');
