package cooptest

import (
	"context"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/career"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// result is what all who are paid for a run must agree on.
type result struct {
	steps rules.Step
	state rules.Hash
	end   timeUp
}

func (r result) worth() int64 { return 1 + int64((uint64(r.state)^r.end.Digest)%1e9) }

// history is what one program has played, and been paid for.
type history struct {
	// profile is shared by all the lives of a seat.
	profile *profile.Profile
	// runs are those that it has started, and ended those whose end it was told of.
	runs  []coop.Started
	ended []coop.RunID
	// awarded and reported are the runs that its flow has paid and summed up.
	awarded  []award
	reported []coop.RunID
	// abandoned are those that it has left for the lobby.
	abandoned []coop.RunID
}

func (h *history) latest() coop.Started { return h.runs[len(h.runs)-1] }

// slots are those of the latest run.
func (h *history) slots() []rules.Slot {
	if len(h.runs) == 0 {
		return nil
	}
	return h.latest().Slots
}

// fork returns the id of a run that the program has gone on with alone, or zero.
func (h *history) fork() coop.RunID {
	if len(h.runs) == 0 || h.latest().From == 0 {
		return 0
	}
	return h.latest().Run
}

func (h *history) played(run coop.RunID) bool {
	return slices.ContainsFunc(h.runs, func(s coop.Started) bool { return s.Run == run })
}

func (h *history) forked(run coop.RunID) bool {
	return slices.ContainsFunc(h.runs, func(s coop.Started) bool { return s.From == run })
}

func (h *history) paid(run coop.RunID) bool { return h.profile.Posted(profile.RunKey(run)) }

// profileOf returns the profile that all the lives of a seat share.
func (w *world[G]) profileOf(p *program[G]) *profile.Profile {
	if p.earlier != nil {
		return p.earlier.history.profile
	}
	secret := profile.Secret{byte(len(w.programs)), 1}
	opened, err := profile.Open(context.Background(), profiletest.NewStore(), profile.Options{Secret: secret})
	if err != nil {
		w.Fatalf("opening a profile: %v", err)
	}
	return opened
}

// careerOf pays each result its own sum, and holds it to the first of that run.
func (w *world[G]) careerOf(p *program[G]) *career.Career {
	return career.New(p.history.profile, career.Rules{Reward: func(r flow.Result) career.Reward {
		end, _ := r.Event.(timeUp)
		got := result{r.Steps, p.witness.inner.Hash(r.State.(*G)), end}
		if _, known := w.results[r.Run]; !known {
			w.results[r.Run], w.players[r.Run] = got, r.Keys
		}
		p.history.awarded = append(p.history.awarded, award{r.Run, got})
		return career.Reward{Experience: got.worth()}
	}})
}

type award struct {
	run coop.RunID
	result
}

func (w *world[G]) observeEnd(p *program[G], e coop.Run) {
	run := p.history.latest().Run
	w.log("  %v ends run %v on step %d", p, run, e.Step)
	if slices.Contains(p.history.ended, run) {
		w.Fatalf("%v was told of two endings of run %v", p, run)
	}
	p.history.ended = append(p.history.ended, run)
	end, _ := e.Event.(timeUp)
	if first, known := w.ends[run]; known && first != end {
		w.Fatalf("%v was told of another ending of run %v than its peers", p, run)
	}
	w.ends[run] = end
}

// observeFlow reads the flow's news. A flow may take a new seat before the game has read why
// the last one failed, so its faults count too.
func (w *world[G]) observeFlow(p *program[G]) {
	if p.Frozen {
		return
	}
	for news := range p.flow.News() {
		switch n := news.(type) {
		case flow.Report:
			if !n.Abandoned {
				p.history.reported = append(p.history.reported, n.Run)
			}
		case flow.Notice:
			// The flow may have left before the game read the client's own word.
			if strings.HasPrefix(n.Text, "There can be no rematch") && !p.roomless && p.alive() {
				w.observeNoRematch(p, n.Text)
			}
		case flow.Fault:
			w.observeFault(p, n)
		}
	}
}

func (w *world[G]) observeFault(p *program[G], f flow.Fault) {
	switch {
	case !p.alive():
	case f.Kind == flow.FaultLoad && (p.flow.Snapshot().Room.Code != "" || p.replaced && p.betweenRuns() && p.started()):
		// A rematch with too few players leaves the seat as it is, though a later life may take it.
	case f.Kind == flow.FaultMatch && f.Failure == nil && w.startedAlone(p):
		// Its plan reached nobody, and the room has had another run since.
	case f.Failure == nil || f.Kind == flow.FaultLoad:
		w.Fatalf("the flow of %v gave up by itself: %s: %s", p, f.Headline, f.Detail)
	default:
		w.observeFailure(p, *f.Failure)
	}
}

// startedAlone reports whether no other program has ever had a program's last run.
func (w *world[G]) startedAlone(p *program[G]) bool {
	if !p.started() {
		return false
	}
	last := p.history.runs[len(p.history.runs)-1].Run
	return !slices.ContainsFunc(w.programs, func(other *program[G]) bool {
		return other != p && slices.ContainsFunc(other.history.runs, func(s coop.Started) bool { return s.Run == last })
	})
}

func (w *world[G]) checkRewards() {
	for _, p := range w.programs {
		paid := map[coop.RunID]bool{}
		for _, a := range p.history.awarded {
			if paid[a.run] || a.result != w.results[a.run] {
				w.Fatalf("%v was paid for %+v, and run %v has the result %+v", p, p.history.awarded, a.run, w.results[a.run])
			}
			paid[a.run] = true
		}
		w.checkProfile(p)
		if p.alive() && !p.watching {
			w.checkPaid(p)
		}
	}
}

// checkProfile holds a ledger to the results, each counted once over all its lives.
func (w *world[G]) checkProfile(p *program[G]) {
	var want int64
	for run, r := range w.results {
		if p.history.paid(run) {
			want += r.worth()
		}
	}
	if got := p.history.profile.Experience(); got != want {
		w.Fatalf("%v has earned %d, and its runs were worth %d", p, got, want)
	}
}

// checkPaid demands that a player who has kept its seat was paid for each of its runs that has a result.
func (w *world[G]) checkPaid(p *program[G]) {
	if p.Phase() == coop.PhaseRunning && p.flow.State() != flow.StateLive {
		w.Fatalf("%v plays, but its flow is in %s", p, p.flow.State())
	}
	for _, a := range p.history.awarded {
		if !slices.Contains(p.history.reported, a.run) {
			w.Fatalf("%v has no report of run %v", p, a.run)
		}
	}
	for life := p; life != nil; life = life.earlier {
		for _, started := range life.history.runs {
			_, ended := w.ends[started.Run]
			owed := ended && !w.wentOn(p, started.Run) && w.couldLearnEnd(p, started.Run)
			if owed && !p.history.paid(started.Run) && !w.entryWasUndone(p, started) {
				w.Fatalf("%v has kept its seat, but was not paid for run %v", p, started.Run)
			}
		}
	}
}

// entryWasUndone reports whether a newcomer entered only under a host whose steps a later one has
// replaced. It has no slot in the result, so it is owed no reward. A life that played is still owed
// the ending and a report.
func (w *world[G]) entryWasUndone(p *program[G], started coop.Started) bool {
	players, known := w.players[started.Run]
	key, entered := p.key()
	unseated := known && entered && started.Step > 0 && !slices.Contains(players, key)
	told := slices.Contains(p.history.ended, started.Run) && slices.Contains(p.history.reported, started.Run)
	return unseated && (told || !p.history.played(started.Run))
}

// key returns the key with which a program's seat has played, if it has had a slot.
func (p *program[G]) key() (coop.PlayerKey, bool) {
	for life := p; life != nil; life = life.earlier {
		for _, started := range life.history.runs {
			if started.Slot != rules.NoSlot {
				return started.Keys[started.Slot], true
			}
		}
	}
	return coop.PlayerKey{}, false
}

// wentOn reports whether a life of the program's seat has made another run of this one, or has abandoned it.
func (w *world[G]) wentOn(p *program[G], run coop.RunID) bool {
	return slices.ContainsFunc(w.programs, func(life *program[G]) bool {
		return life.first() == p.first() && (life.history.forked(run) || slices.Contains(life.history.abandoned, run))
	})
}

// couldLearnEnd reports whether an ending could still reach a player. A program that has come with
// only a token has nothing to finish, so it needs another that saw the end.
func (w *world[G]) couldLearnEnd(p *program[G], run coop.RunID) bool {
	return p.history.played(run) || slices.ContainsFunc(w.programs, func(other *program[G]) bool {
		return other.alive() && !other.watching && slices.Contains(other.history.ended, run)
	})
}
