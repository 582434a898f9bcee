// The two ways in which a seat ends: a result, or a failure.

import { portrait } from '../art/heroes.js';
import { play } from '../sound.js';
import { $, element, setLine } from './dom.js';
import { rankingRows } from './round.js';
import { showScreen } from './screens.js';

// Shows a scene.Result.
export function showResult(result, { names, slot: own }, looks) {
  $('end').dataset.outcome = result.outcome;
  $('outcome').textContent = result.title;
  $('summary').textContent = result.summary;
  $('scores').parentElement.hidden = Boolean(result.ranking);
  $('final-ranking').hidden = !result.ranking;
  $('final-ranking').replaceChildren(...rankingRows(result.ranking ?? [], names, looks, own));
  const rows = (result.scores ?? []).map((score, slot) => ({ ...score, name: names[slot] ?? '' })).sort((a, b) => b.kills - a.kills);
  $('scores').replaceChildren(...rows.map(({ kind, name, kills, falls }) => element('tr', '',
    element('td', '', portrait(looks.heroes[kind]), element('bdi', 'name', name)),
    element('td', '', String(kills)),
    element('td', '', String(falls)))));
  showScreen('end');
  play(result.ranking ? 'won' : result.outcome);
}

// Only a host can call a rematch, and only while the room lasts.
export function showRematch({ hosting, alone, closed }) {
  $('again').hidden = !hosting || closed;
  setLine($('again-hint'), closed ? 'The room has closed.' : alone ? ''
    : hosting ? 'Playing again takes everyone back to the lobby.' : 'Stay for a rematch, if the host calls one.');
}

// Shows a scene.Failure.
export function showFailure({ reason = 'page', cause = '', title, advice, detail, retry, recorded, report = '' }) {
  $('failed').dataset.reason = reason;
  $('failure-title').textContent = title;
  $('failure-advice').textContent = advice;
  setLine($('failure-detail'), detail.toLowerCase() === title.toLowerCase() ? '' : detail);
  $('failed').dataset.cause = cause;
  $('retry').textContent = cause === 'unknownSeat' ? 'Join anew' : 'Try again';
  $('retry').hidden = !retry;
  $('failure-save').hidden = !recorded;
  $('desync-save').hidden = !report;
  setLine($('failure-report'), report);
  showScreen('failed');
}
