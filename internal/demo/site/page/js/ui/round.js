// The timed mode: the ready check between rounds, and the ranking.

import { portrait } from '../art/heroes.js';
import { play } from '../sound.js';
import { $, element, onTap, setLine, setText } from './dom.js';
import { currentScreen, focusFirst, settle, settling } from './screens.js';

// The leaders shown during a round. The player's own row is always among them.
const MAX_LEADERS = 4;
const MARKS = { ready: '✓ ready', waiting: '…', out: 'out' };

export class RoundView {
  #shown = '';

  constructor(looks) {
    this.looks = looks;
  }

  // Shows a scene.Round, or none.
  show(round, names, slot) {
    const summary = JSON.stringify([round, names, slot]);
    if (summary === this.#shown) return;
    this.#shown = summary;
    const resting = Boolean(round?.resting);
    const racing = Boolean(round) && !resting;
    const inRound = ['playing', 'completed'].includes(round?.own);
    $('run').classList.toggle('resting', resting);
    $('time').classList.toggle('urgent', Boolean(round?.urgent));
    $('leaders').hidden = !racing;
    $('round-leave').hidden = round?.own !== 'playing';
    $('round-stop').hidden = !inRound && !(round?.checking && ['ready', 'waiting'].includes(round.own));
    $('round-actions').hidden = $('round-stop').hidden;
    setLine($('round-remark'), racing ? round.remark : '');
    if (racing) showLeaders(round.rows, names, slot);
    if (resting) this.#showCheck(round, names, slot);
    if ($('check').hidden === resting) {
      $('check').hidden = !resting;
      if (currentScreen() !== 'run') return;
      if (resting) {
        settle();
        play('finished');
      }
      focusFirst();
    }
  }

  #showCheck({ title, story, remark, own, rows }, names, slot) {
    setText($('check-title'), title);
    setText($('check-story'), story);
    setText($('check-remark'), remark);
    $('check-ranking').replaceChildren(...rankingRows(rows, names, this.looks, slot, true));
    $('check-buttons').hidden = !own;
    setText($('check-ready'), own === 'ready' ? '✓ Ready' : 'Ready');
    $('check-ready').setAttribute('aria-pressed', own === 'ready');
    $('check-out').disabled = own === 'out';
  }
}

// resume() lets go of the player's pause, whose menu holds two of the buttons.
export function wireRoundButtons(game, resume) {
  for (const [id, button] of [['check-ready', 'ready'], ['check-out', 'leave']]) {
    onTap($(id), () => settling() || game.press(button));
  }
  for (const [id, button] of [['round-leave', 'leave'], ['round-stop', 'stop']]) {
    $(id).onclick = () => {
      game.press(button);
      resume();
    };
  }
}

// Makes the rows of a list of scene.Standing.
export function rankingRows(rows, names, looks, ownSlot, withMarks) {
  const ranked = rows.some(({ total }) => total > 0);
  return rows.map(({ slot, kind, place, state, roundPlace, feat, points, total }) => {
    const row = element('li', slot === ownSlot ? 'own' : '',
      element('b', 'place', ranked ? String(place) : ''),
      portrait(looks.heroes[kind]),
      element('span', 'who',
        element('bdi', 'name', names[slot] ?? ''),
        element('small', '', points ? `Last round: ${roundPlace} · ${feat} · +${points}` : '')),
      element('span', `mark ${state}`, withMarks ? MARKS[state] ?? '' : ''),
      element('b', 'total', ranked ? `${total} pt` : ''));
    row.dataset.slot = slot;
    return row;
  });
}

function showLeaders(rows, names, ownSlot) {
  const own = rows.findIndex(({ slot }) => slot === ownSlot);
  const shown = own < MAX_LEADERS ? rows.slice(0, MAX_LEADERS) : [...rows.slice(0, MAX_LEADERS - 1), rows[own]];
  $('leaders').replaceChildren(...shown.map(({ slot, place, state, feat }) => element('li', `${state}${slot === ownSlot ? ' own' : ''}`,
    element('b', '', String(place)), element('bdi', 'name', names[slot] ?? ''), element('span', '', feat))));
}
