package cooptest

import (
	"cmp"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// successorWait is how long a restored room names no successor. Without a host it takes no newcomer.
const successorWait = 10 * time.Second

// linkWait is how long a guest keeps its link to a silent host.
const linkWait = 3 * time.Second

// observe checks what a program has done in the last frame.
func (w *world[G]) observe(p *program[G]) {
	for _, e := range p.Events[p.read:] {
		w.observeSocial(p, e)
		switch e := e.(type) {
		case coop.Lobby:
			if e.Code == w.table.Code {
				p.member = e.Self
			}
		case coop.Started:
			p.startedAt = cmp.Or(p.startedAt, w.table.Now())
			p.history.runs = append(p.history.runs, e)
			w.log("  %v starts run %v (from %v) on step %d, in slot %d", p, e.Run, e.From, e.Step, e.Slot)
		case coop.Run:
			if e.Ended {
				w.observeEnd(p, e)
			}
		case coop.Migrated:
			w.log("  %v: %T%+v", p, e, e)
			if host, named := w.hosts[e.Term]; named && host != e.Host && max(host, e.Host) != rules.NoSlot {
				w.Fatalf("term %d has two hosts, in slots %d and %d", e.Term, host, e.Host)
			}
			w.hosts[e.Term] = e.Host
		case coop.Reconnecting:
			p.reconnecting = e.Lost
			w.log("  %v: %T%+v", p, e, e)
		case coop.NoRematch:
			w.observeNoRematch(p, e.Message)
		case coop.Resynced:
			w.log("  %v: %T%+v", p, e, e)
		case coop.Desynced:
			w.Fatalf("%v had a desync, which healing would hide:\n%v", p, e.Desync)
		case coop.Failed:
			w.observeFailure(p, e)
		}
	}
	p.read = len(p.Events)
	w.observeFlow(p)
	w.watchSuccessors(p)
	if len(p.witness.fresh) == 0 {
		return
	}

	stats := p.Stats()
	term := stats.Term
	if len(stats.Players) == 0 {
		p.witness.fresh = nil // it has let go of that run, and so of its term
	}
	fork := w.forkOf(p)
	for _, s := range p.witness.fresh {
		p.term = term
		of := lineage{s.seed, term, fork}
		if w.digests[of] == nil {
			w.digests[of] = map[rules.Step]uint64{}
		}
		// A state with no seed is one in which the kit looks for a desync.
		if digest, seen := w.digests[of][s.step]; seen && digest != s.digest && s.seed != 0 {
			w.Fatalf("%v simulated other input than its peers for step %d of term %d", p, s.step, term)
		}
		w.digests[of][s.step] = s.digest
	}
	p.witness.fresh = p.witness.fresh[:0]
}

// forkOf returns the id of a program's last run if that is a fork, or zero. A later life that
// comes into a fork is not told that it is one.
func (w *world[G]) forkOf(p *program[G]) coop.RunID {
	for _, other := range w.programs {
		for _, s := range other.history.runs {
			if s.From != 0 && p.started() && s.Run == p.history.latest().Run {
				return s.Run
			}
		}
	}
	return 0
}

func (w *world[G]) observeFailure(p *program[G], f coop.Failed) {
	p.failed = f
	w.log("  %v fails with %s %s: %v", p, f.Reason, f.Cause, f.Err)
	backBy := w.roomBackBy + w.hostTrouble()
	if f.Cause == signal.Restoring && !slices.ContainsFunc(w.alive(), (*program[G]).hostsRoom) {
		backBy += successorWait
	}
	p.early = p.earlier == nil && p.token == "" && w.table.Now() < backBy
	p.crowdedOut = w.playersAhead(p) >= w.spec.MaxPlayers
	if f.Cause == signal.RoomEnded && p.earlier != nil && w.aloneHasLastStep(p.earlier) {
		w.endingLost = true
	}
}

// aloneHasLastStep reports whether a host has played its run to the end, and no other player has.
func (w *world[G]) aloneHasLastStep(host *program[G]) bool {
	hasLastStep := func(p *program[G]) bool { return w.endAt != 0 && p.canHost() && p.Stats().Step >= w.endAt }
	shared := slices.ContainsFunc(w.alive(), func(p *program[G]) bool { return p != host && hasLastStep(p) })
	return host.hostsRoom() && hasLastStep(host) && !shared
}

// playersAhead counts those who come before a program in the lobby. A host that was out of reach
// has lost some links, and seats whoever links first, so then anybody may.
func (w *world[G]) playersAhead(p *program[G]) (n int) {
	anyOrder := slices.ContainsFunc(w.alive(), func(host *program[G]) bool {
		return host.hostsRoom() && host.trouble >= linkWait
	})
	for _, other := range w.programs {
		justKilled := other.killed && w.table.Now()-other.killedAt < linkWait // the host has yet to miss it
		linked := other.alive() || justKilled
		seated := linked && other.member != 0 && !other.replaced && other.history.fork() == 0
		ahead := anyOrder || other.member < p.member
		if seated && !other.watching && ahead {
			n += 1 + other.first().couch
		}
	}
	return n
}

// observeNoRematch holds the loss of a room after its run to the same reasons as that of a host.
func (w *world[G]) observeNoRematch(p *program[G], why string) {
	w.log("  %v has no room: %s", p, why)
	p.roomless = true
	w.watchSuccessors(p)
	tookLastStep := func(host *program[G]) bool { return host.killed && w.aloneHasLastStep(host) }
	w.endingLost = w.endingLost || slices.ContainsFunc(w.programs, tookLastStep)
	kicked, _ := w.seatLost(p)
	explained := kicked || p.history.fork() != 0 || w.endingLost
	if !explained && !w.explains(p, coop.Failed{Reason: coop.ReasonHostLost}) {
		w.Fatalf("%v has lost its room, and nothing that happened explains it: %s", p, why)
	}
}

// watchSuccessors notices when a program that cannot host has no peer left that could.
func (w *world[G]) watchSuccessors(p *program[G]) {
	if p.othersLost || p.couldTakeOver() || len(w.digests) == 0 {
		return
	}
	p.othersLost = !slices.ContainsFunc(w.programs, func(other *program[G]) bool {
		inTheRun := other.alive() && other.history.fork() == 0
		return other != p && inTheRun && other.couldTakeOver()
	})
}

// couldTakeOver reports whether the program can host, and still has its seat.
func (p *program[G]) couldTakeOver() bool { return p.canHost() && !p.replaced && !p.dismissed }

func (p *program[G]) started() bool { return len(p.history.runs) > 0 }

// betweenRuns reports whether every run that the program started has ended for it.
func (p *program[G]) betweenRuns() bool { return len(p.history.ended) == len(p.history.runs) }

// sitsOut reports whether the program has left its last run for the lobby.
func (p *program[G]) sitsOut() bool {
	return p.started() && slices.Contains(p.history.abandoned, p.history.latest().Run)
}

// hostsRoom is false for a program that has gone on alone, and so hosts only itself.
func (p *program[G]) hostsRoom() bool { return p.hosts() && p.history.fork() == 0 }

// canHost reports whether the program has, or had, a slot in a run.
func (p *program[G]) canHost() bool { return p.started() && !p.watching }

// slots returns those that the program's players have now.
func (p *program[G]) slots() (slots []rules.Slot) {
	p.View(func(f coop.Frame[G]) { slots = f.Local.Slots })
	return slots
}

// playing reports whether, since it was last asked, the program's run has moved
// on with its own input in it. A run that has ended, or never began, will do.
func (p *program[G]) playing() bool {
	stats, before := p.Stats(), p.asked
	p.asked = stats
	if state := p.flow.State(); state == flow.StateMigrating || state == flow.StatePostMatch {
		return false
	}
	switch p.Phase() {
	case coop.PhaseEnded:
		return p.flow.State() != flow.StateLive
	case coop.PhaseIdle:
		return p.roomless // its flow has let go of the seat
	case coop.PhaseLobby:
		return slices.ContainsFunc(p.lobby.Players, func(other coop.LobbyPlayer) bool { return other.ID == p.id() && other.Linked })
	}
	inputLands := p.watching || stats.UsedInputs > before.UsedInputs
	return p.Phase() == coop.PhaseRunning && stats.Step > before.Step && inputLands
}

func (w *world[G]) checkEndings() {
	for _, p := range w.programs {
		if f := p.failed; f.Reason != "" && !w.explains(p, f) {
			w.Fatalf("%v failed with %s, and nothing that happened explains it: %v", p, f.Reason, f.Err)
		}
	}
}

// explains reports whether the faults make a failure true.
func (w *world[G]) explains(p *program[G], f coop.Failed) bool {
	const timeOut = 6 * time.Second // the shortest outage that can end a seat
	cutOff := p.trouble+w.serverAway >= timeOut
	kicked, replaced := w.seatLost(p)
	outlasted := p.trouble+w.serverAway >= w.spec.Grace
	full := w.people() > w.spec.MaxPlayers
	switch f.Reason {
	case coop.ReasonRemoved:
		return kicked || replaced || outlasted
	case coop.ReasonHostLost:
		noSuccessor := p.othersLost || !p.canHost() && w.hostLostEarly()
		return outlasted || noSuccessor
	case coop.ReasonRoom:
		// A token alone cannot restore a room.
		recordInReach := slices.ContainsFunc(w.alive(), func(other *program[G]) bool { return other.founder && other.trouble < timeOut })
		noRecord := f.Cause == signal.Restoring && p.earlier != nil && !recordInReach
		noRoom := cutOff || p.early || p.othersLost || w.hostLostEarly() || w.endingLost || noRecord
		noSeat := p.earlier != nil && (kicked || outlasted || full && p.earlier.betweenRuns()) // that life was left out
		lobbyOutlasted := f.Cause == signal.Unreachable && outlasted && w.hasNoRun(p)
		neverGotIn := !p.started() && (noRoom || noSeat)
		lostLobby := lobbyOutlasted || p.missedBeingReplaced(f, kicked) || w.satOutAlone(p, f)
		return neverGotIn || lostLobby
	case coop.ReasonLeftOut:
		if p.started() {
			// The rematch filled while it had no link or was in a run whose plan reached
			// nobody, or with those before it in the lobby.
			wasAway := p.earlier != nil || cutOff || p.trouble >= linkWait
			filled := full && wasAway || p.crowdedOut
			lostItsEntry := full && w.enteredDeadLineage(p)
			return filled && w.hasNoRun(p) || lostItsEntry
		}
		return full || len(w.ends) > 0 || p.trouble+w.hostTrouble() > 0
	}
	return false
}

// hasNoRun reports whether a program is between runs, has left its run, or is in one whose plan reached nobody.
// A fork has no other player either, but it needs no room.
func (w *world[G]) hasNoRun(p *program[G]) bool {
	planReachedNobody := w.startedAlone(p) && p.history.fork() == 0
	return p.betweenRuns() || p.sitsOut() || planReachedNobody
}

// enteredDeadLineage reports whether a newcomer came in under a host that a later one has replaced,
// and never played under that one.
func (w *world[G]) enteredDeadLineage(p *program[G]) bool {
	_, replaced := w.hosts[p.term+1]
	return p.earlier == nil && p.history.latest().Step > 0 && replaced
}

// seatLost reports whether any life of a program's seat was kicked or gave it up, and whether another may have taken it.
func (w *world[G]) seatLost(p *program[G]) (kicked, replaced bool) {
	replaced = p.replaced
	for _, other := range w.programs {
		sameSeat := other.token != "" && p.token != "" && other.first() == p.first()
		sameToken := p.earlier != nil && other.earlier == p.earlier
		ownLife := other == p || other == p.earlier
		if ownLife || sameSeat || sameToken {
			kicked, replaced = kicked || other.kicked, replaced || other != p && other.earlier != nil
		}
	}
	return kicked, replaced
}

// missedBeingReplaced reports whether a program that is back in the lobby never heard that a later life
// had taken its seat, and came back only once the seat was given up or the room had ended.
func (p *program[G]) missedBeingReplaced(f coop.Failed, seatGivenUp bool) bool {
	gone := f.Cause == signal.UnknownSeat && seatGivenUp || f.Cause == signal.RoomEnded && p.othersLost
	backInLobby := p.started() && (p.betweenRuns() || p.sitsOut())
	return backInLobby && p.replaced && gone
}

// satOutAlone reports whether a program that had left its run found no link, since all who could host were gone.
func (w *world[G]) satOutAlone(p *program[G], f coop.Failed) bool {
	couldHost := func(other *program[G]) bool { return other.canHost() && other.history.fork() == 0 }
	return f.Cause == signal.NoLink && p.sitsOut() && !slices.ContainsFunc(w.alive(), couldHost)
}

// first returns the life with which the program's seat began.
func (p *program[G]) first() *program[G] {
	for p.earlier != nil {
		p = p.earlier
	}
	return p
}

// livesOf returns the lives of a program's seat, in the order that they played.
// One that is slow to connect may take the seat from one that came after it.
func (w *world[G]) livesOf(p *program[G]) []*program[G] {
	lives := slices.DeleteFunc(slices.Clone(w.programs), func(life *program[G]) bool { return life.first() != p.first() })
	slices.SortStableFunc(lives, func(a, b *program[G]) int { return cmp.Compare(a.startedAt, b.startedAt) })
	return lives
}

// hostTrouble bounds the time for which a host could not be reached.
func (w *world[G]) hostTrouble() (most time.Duration) {
	for _, p := range w.programs {
		most = max(most, p.trouble)
	}
	return most
}

// hostLostEarly reports whether the first host was gone before any step.
func (w *world[G]) hostLostEarly() bool { return len(w.digests) == 0 }

// checkActions holds each player's own trace against all that its lives gave.
func (w *world[G]) checkActions() {
	for _, p := range w.programs {
		if !p.alive() || p.watching || p.Phase() != coop.PhaseRunning {
			continue
		}
		slots := p.slots()
		cutShort := w.people() > w.spec.MaxPlayers && len(slots) > 0 // a full start leaves out the last of the lobby
		if want := 1 + p.first().couch; len(slots) > want || len(slots) < want && !cutShort {
			w.Fatalf("%v has %d further players, and the slots %v", p, p.first().couch, slots)
		}
		for i, slot := range slots {
			w.checkActionsOf(p, rules.LocalIndex(i), slot)
		}
	}
}

func (w *world[G]) checkActionsOf(p *program[G], index rules.LocalIndex, slot rules.Slot) {
	seed := p.witness.trace.Seed
	given := p.witness.givenIn(seed, index)
	var lives [][]string
	var most [32]int
	for _, life := range w.livesOf(p) {
		lives = append(lives, life.witness.givenIn(seed, index).Commands)
		for bit, n := range life.witness.givenIn(seed, index).Presses {
			most[bit] += n
		}
	}
	landed := p.witness.trace.Slots[slot]
	for bit, n := range landed.Presses {
		if n < given.Presses[bit] || n > most[bit] {
			w.Fatalf("player %d of %v pressed button %d %d times, and all its lives %d, but %d landed", index, p, bit, given.Presses[bit], most[bit], n)
		}
	}
	before := len(landed.Commands) - len(given.Commands)
	if before < 0 || !slices.Equal(landed.Commands[before:], given.Commands) || !startsOf(lives, landed.Commands) {
		w.Fatalf("player %d of %v gave the commands\n%x\nbut these landed:\n%x", index, p, lives, landed.Commands)
	}
}

// startsOf reports whether all is the start of each list, one after another.
func startsOf(lists [][]string, all []string) bool {
	if len(lists) == 0 {
		return len(all) == 0
	}
	for n := 0; ; n++ {
		if startsOf(lists[1:], all[n:]) {
			return true
		}
		if n == len(all) || n == len(lists[0]) || all[n] != lists[0][n] {
			return false
		}
	}
}
