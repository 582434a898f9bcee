package lockstep

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// land forgets the presses and commands that steps now hold. A sender keeps each
// until then, since a host that acknowledged it may not live to confirm it.
func (l *Input) land(presses, commands actionID) {
	l.retire(&l.presses, &l.landedPresses, presses)
	l.retire(&l.commands, &l.landedCommands, commands)
}

func (l *Input) retire(pending, landed *actions, count actionID) {
	for ; pending.first < min(count, pending.next); popAction(pending) {
		if l.keepsLanded {
			keepLanded(landed, pending.at(pending.first))
		}
	}
}

func keepLanded(landed *actions, done *action) {
	if landed.len() == MaxBacklog {
		popAction(landed)
	}
	// Swapping leaves both rings a buffer.
	kept := landed.push()
	*kept, *done = *done, *kept
	if len(kept.data) <= maxRecord {
		return
	}
	for size := backlogOf(landed).Size; size > MaxBacklogSize; popAction(landed) {
		size -= len(landed.at(landed.first).data)
	}
}

// rebase moves the local input to a step of another state, in which so many of
// its presses and commands have landed. Those that landed only in the state that
// is given up wait again.
func (l *Input) rebase(step rules.Step, presses, commands actionID) {
	l.land(presses, commands)
	rewind(&l.presses, &l.landedPresses, presses)
	rewind(&l.commands, &l.landedCommands, commands)
	l.resample(step)
}

func rewind(pending, landed *actions, count actionID) {
	var again []action
	for n := pending.first; n > count && landed.len() > 0; n-- {
		landed.next--
		undone := landed.at(landed.next)
		again = append(again, action{player: undone.player, data: slices.Clone(undone.data)})
	}
	slices.Reverse(again)
	for n := pending.first; n < pending.next; n++ {
		again = append(again, *pending.at(n))
	}
	*pending = actions{first: count, next: count}
	for _, a := range again {
		pushAction(pending, 0, a.player, a.data)
	}
}

// resample forgets the samples that were meant for another host, and has
// whatever waits land as soon as it can.
func (l *Input) resample(step rules.Step) {
	l.samples.first, l.samples.next = step, step
	l.retaken = 0
	l.sealed = l.presses.next
	clear(l.answerSent[:])
	for _, q := range []*actions{&l.presses, &l.commands} {
		for n := q.first; n < q.next; n++ {
			q.at(n).step, q.at(n).offered = 0, false
		}
	}
}
