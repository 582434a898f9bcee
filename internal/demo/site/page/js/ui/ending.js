// The two ways in which a run ends: a report, or a failure.

import { portrait } from '../art/heroes.js';
import { play } from '../sound.js';
import { $, element, setLine } from './dom.js';
import { rankingRows } from './round.js';
import { showScreen } from './screens.js';

// Fills the report with a scene.Result.
export function showResult(result, { names, slot: own }, looks) {
  $('end').dataset.outcome = result.outcome;
  $('outcome').textContent = result.title;
  $('summary').textContent = result.summary;
  $('scores').parentElement.hidden = Boolean(result.ranking) || !result.scores?.length;
  $('final-ranking').hidden = !result.ranking;
  $('final-ranking').replaceChildren(...rankingRows(result.ranking ?? [], names, looks, own));
  const rows = (result.scores ?? []).map((score, slot) => ({ ...score, name: names[slot] ?? '' })).sort((a, b) => b.kills - a.kills);
  $('scores').replaceChildren(...rows.map(({ kind, name, kills, falls }) => element('tr', '',
    element('td', '', portrait(looks.heroes[kind]), element('bdi', 'name', name)),
    element('td', '', String(kills)),
    element('td', '', String(falls)))));
  if (result.outcome !== 'abandoned') play(result.ranking ? 'won' : result.outcome);
}

// Says what the report's buttons lead to, for a player.Stage.
export function showRematch({ hosting, online, matched, deserted }, alone) {
  $('again').hidden ||= deserted;
  setLine($('again-hint'), alone ? '' : deserted && online ? 'Everyone else has left. Find company in the lobby.' : !online ? 'You are no longer in the room. You can play alone from the lobby.'
    : matched ? 'The lobby is your own party’s.'
      : hosting ? 'Everyone follows you to the lobby, or into the next run.' : 'Stay for a rematch, if the host calls one.');
}

// Shows a scene.Failure.
export function showFailure({ reason = 'page', cause = '', title, advice, detail, retry, recorded, report = '' }, keepsSeat) {
  $('failed').dataset.reason = reason;
  $('failure-title').textContent = title;
  $('failure-advice').textContent = advice;
  setLine($('failure-detail'), detail.toLowerCase() === title.toLowerCase() ? '' : detail);
  $('failed').dataset.cause = cause;
  $('retry').textContent = cause === 'unknownSeat' ? 'Join anew' : 'Try again';
  $('retry').hidden = !retry || keepsSeat;
  $('carry-on').hidden = !keepsSeat;
  $('failure-save').hidden = !recorded;
  $('desync-save').hidden = !report;
  setLine($('failure-report'), report);
  showScreen('failed');
}
