// The two ways in which a seat ends: a result, or a failure.

import { portrait } from '../art/heroes.js';
import { play } from '../sound.js';
import { $, element, setLine } from './dom.js';
import { showScreen } from './screens.js';

// Shows a scene.Result to the player who made the request.
export function showResult(result, names, looks, request) {
  $('end').dataset.outcome = result.outcome;
  $('outcome').textContent = result.title;
  $('summary').textContent = result.summary;
  const rows = result.scores.map((score, slot) => ({ ...score, name: names[slot] })).sort((a, b) => b.kills - a.kills);
  $('scores').replaceChildren(...rows.map(({ kind, name, kills, falls }) => element('tr', '',
    element('td', '', portrait(looks.heroes[kind]), element('bdi', 'name', name)),
    element('td', '', String(kills)),
    element('td', '', String(falls)))));
  setLine($('again-hint'), request.alone ? ''
    : request.code ? 'To play again, ask your host for the new code.' : 'Playing again opens a new room, with a new code to send.');
  showScreen('end');
  play(result.outcome);
}

// Shows a scene.Failure.
export function showFailure({ reason = 'page', title, advice, detail, retry }) {
  $('failed').dataset.reason = reason;
  $('failure-title').textContent = title;
  $('failure-advice').textContent = advice;
  setLine($('failure-detail'), detail.toLowerCase() === title.toLowerCase() ? '' : detail);
  $('retry').hidden = !retry;
  showScreen('failed');
}
