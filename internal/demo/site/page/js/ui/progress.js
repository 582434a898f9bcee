// A player.Standing in the report, and the parts that the profile screen shares.

import { $, element, setLine, setRows, setShare, setText } from './dom.js';

export const count = (n, thing) => `${n.toLocaleString('en')} ${thing}${n === 1 ? '' : 's'}`;

export function showState(target, [mood, text]) {
  target.className = `state ${mood}`;
  setText(target, text);
}

export function keepingOf({ kept, saved, problem }) {
  if (!kept) return ['bad', 'Not kept'];
  return saved ? ['good', 'Saved'] : problem ? ['bad', 'Not saved yet'] : ['pending', 'Saving…'];
}

export function challengeLine({ state, coins, opensAt }) {
  if (state === 'open') return ['pending', `Open: ${coins} coins, once a day`];
  if (state !== 'done') return ['bad', 'Not loaded, so it cannot be won'];
  const when = new Date(opensAt).toLocaleString('en', { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
  return ['good', `Done. Opens again ${when}`];
}

export function showRank(target, { xp, rank, rankXp, nextRankXp }) {
  const [title, figures, bar] = target.children;
  setText(title, `Rank ${rank}`);
  setText(figures, `${xp.toLocaleString('en')}${nextRankXp ? ` / ${nextRankXp.toLocaleString('en')}` : ''} XP`);
  setShare(bar, nextRankXp ? (xp - rankXp) / (nextRankXp - rankXp) : 1);
}

export function showReward(standing, ties) {
  const { payout, kept, coins, challenge, others } = standing;
  const paid = kept && (payout?.status === 'saving' || payout?.status === 'saved');
  $('gains').replaceChildren(...(paid ? gainsOf(payout, standing) : [element('span', 'hint', whyUnpaid(payout))]));
  showState($('end-keeping'), payout?.status === 'notKept' ? ['bad', 'Not kept'] : keepingOf(standing));
  setLine($('end-problem'), payout?.problem || standing.problem);

  $('end-rank').hidden = $('end-daily').hidden = !kept;
  showRank($('end-rank'), standing);
  setText($('end-daily-text'), challenge.text);
  showState($('end-daily-state'), challengeLine(challenge));
  setText($('end-profile'), kept ? `Profile · ${count(coins, 'coin')}` : 'Profile');

  $('others').hidden = !kept || !others?.length;
  setRows($('others'), others ?? [], (other) => [element('bdi', 'name', other.name), ...ties.buttons(other)]);
}

function gainsOf({ xp, coins, challenge, ranksGained }, { rank }) {
  return [
    element('strong', 'xp', `+${xp} XP`),
    element('strong', 'coins', `+${count(coins, 'coin')}`),
    ...(ranksGained > 0 ? [element('span', 'badge', `Rank ${rank} reached`)] : []),
    ...(challenge > 0 ? [element('span', 'badge', `${challenge} for the challenge`)] : []),
  ];
}

function whyUnpaid(payout) {
  if (!payout) return 'Only a run that you play to its end pays.';
  return payout.status === 'paidBefore' ? 'This run has paid you before.' : `This run was worth ${payout.xp} XP and ${count(payout.coins, 'coin')}.`;
}
