package coop

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

const (
	// catchingUp is how far behind the newest step a step is rushed.
	catchingUp = 100 * time.Millisecond
	// barrierNotice is how long step 0 waits before the wait has a name.
	barrierNotice = 300 * time.Millisecond
)

// run joins a game to its session, and the session to the seat's links.
type run struct {
	owner *seat
	id    RunID
	// serial tells the run from the room's others, and settings are those that it began with.
	serial   uint32
	settings []byte
	// members were in the room as this peer came into the run.
	members []MemberID
	keys    []PlayerKey
	rules   rules.CoopRules[box]
	content *content.Set
	game    lobby.Game
	state   rules.State[box]
	local   rules.Local
	session *lockstep.Session
	// started says that the app has been told, and over that the game has ended
	// the run.
	started, over bool
	ending        ending
	// term is the last that the app has been told of.
	term     lockstep.Term
	hostless bool
	// wantsAlone says that the app will wait no longer.
	wantsAlone bool
	finalLinks []LinkStats

	// barrier is the host's, until step 0.
	barrier   *lobby.Barrier
	startedAt time.Duration
	// departed holds the departures that the host has yet to act on.
	departed []departure
	// dismissal is the server's word that the host removed this guest, and lapse
	// its word that the seat is gone, which counts once the link is too. Stranded
	// is the failure that follows the last step in hand.
	dismissal, lapse, stranded *Failed

	current *box
	// previous is the state one step before current, if hasPrevious.
	previous    box
	hasPrevious bool
	predictor   *predictor
	// tickedAt is when the session's tick began, and stepBeforeTick on which step.
	tickedAt       time.Duration
	stepBeforeTick rules.Step

	// hashed is the state as it was last hashed.
	hashed  hashedState
	recent  recent
	inquiry *inquiry

	events  rules.Events
	held    []byte
	waiting waiting
	hashes  []Hashed
}

// waiting is a [Waiting] that can be compared.
type waiting struct{ awaited, choosing, slow lockstep.Slots }

type departure struct {
	member MemberID
	cause  rules.Cause
}

func (r *run) tick() {
	s, session := r.owner, r.session
	if s.phase == PhaseEnded && session.Status() == lockstep.Over {
		r.tickEnding()
		return
	}
	if r.wantsAlone {
		r.wantsAlone = false
		s.goOnAlone()
	}
	r.held = s.client.mail.appendHeld(r.held[:0], s.wall)
	if err := session.SetHeld(r.held); err != nil {
		s.failRun(failure(ReasonBadInput, err))
	}
	if r.barrier != nil {
		r.tickBarrier()
	}
	before := session.Step()
	r.tickedAt, r.stepBeforeTick = r.now(), before
	session.SetStarved(s.client.starvation.starved())
	session.Tick(s.wall)
	r.send()
	if r.inquire(); s.released {
		return
	}

	r.tickEnding()

	choosing := r.waiting.choosing
	if session.Step() != before {
		choosing = r.choosers()
	}
	if r.started {
		r.watch(waiting{r.awaited(), choosing, session.Slow()})
		r.watchHost()
	}
	r.follow(session.Step() == before)
}

func (r *run) tickBarrier() {
	if !r.barrier.Open(r.owner.now) {
		return
	}
	for _, slot := range r.barrier.Pending() {
		if peer := r.session.Occupant(slot).Peer; r.owner.has(rules.Rejoin) {
			r.session.StepAway(peer)
		} else {
			r.session.Remove(peer, rules.NotReady)
		}
	}
	r.session.Begin()
	r.barrier = nil
}

// follow brings the seat's phase in line with the session's status.
func (r *run) follow(idle bool) {
	s := r.owner
	status, err := r.session.Status(), r.session.Err()
	unfinished := status == lockstep.Running || r.pending() || errors.Is(err, lockstep.ErrHostLost)
	switch {
	case s.released:
	case r.inquiry != nil && status == lockstep.Over:
		s.phase = PhaseComparing
	case r.dismissal != nil && unfinished:
		s.fail(*r.dismissal)
	case errors.Is(err, lockstep.ErrHostLost):
		s.fail(s.hostLost())
	case err != nil:
		s.fail(sessionFailure(err))
	case r.stranded != nil && status == lockstep.Running && idle:
		s.fail(*r.stranded)
	case !r.started && status == lockstep.Over:
		s.fail(failure(ReasonLeftOut, lockstep.ErrRunOver))
	case !r.started:
	case status == lockstep.Running:
		s.phase = PhaseRunning
	case status == lockstep.Comparing || r.pending():
		s.phase = PhaseComparing
	case status == lockstep.Over:
		s.phase = PhaseEnded
		s.endRecording()
		if s.client.options.HashEvents {
			s.emit(Agreed(r.hashes[len(r.hashes)-1]))
		}
	}
}

func (r *run) send() {
	for _, m := range r.session.Outgoing() {
		p := r.owner.peer(MemberID(m.To))
		if p == nil || p.link == nil {
			continue
		}
		channel := Unreliable
		if m.Reliable {
			channel = Reliable
		}
		p.link.send(channel, m.Data)
		p.beatAt = r.owner.wall
	}
}

func (r *run) awaited() lockstep.Slots {
	awaited := r.session.WaitingFor()
	if r.barrier != nil && r.owner.now-r.startedAt >= barrierNotice {
		for _, slot := range r.barrier.Pending() {
			awaited |= 1 << slot
		}
	}
	return awaited
}

func (r *run) choosers() (choosing lockstep.Slots) {
	if r.session.Status() != lockstep.Running {
		return 0
	}
	playing := r.session.Playing() // ranging over its iterator would allocate on each step
	for slot := range rules.Slot(r.session.Occupants()) {
		if playing.Has(slot) && slot != r.local.Slot && r.rules.Choosing(r.current, slot) {
			choosing |= 1 << slot
		}
	}
	return choosing
}

func (r *run) watch(w waiting) {
	if w != r.waiting {
		r.waiting = w
		r.owner.emit(Waiting{slices.Collect(w.awaited.All()), slices.Collect(w.choosing.All()), slices.Collect(w.slow.All())})
	}
}

// now is the present time, where the seat's is that of the tick's start.
func (r *run) now() time.Duration { return r.owner.client.options.Ticker.Now() }

func (r *run) watchHost() {
	lost := !r.over && !r.owner.hasHost()
	if r.pending() {
		lost = r.hostless || r.owner.now-r.ending.at >= deafAfter
	}
	if lost != r.hostless {
		r.hostless = lost
		r.owner.emit(Reconnecting{Lost: lost})
	}
}

// noteHost tells the app if the run has come under another host.
func (r *run) noteHost() {
	term, step := r.session.Lineage()
	if term != r.term && r.started {
		r.owner.emit(Migrated{Host: r.session.SlotOf(lockstep.Peer(r.owner.hostID)), Step: step, Term: Term(term)})
	}
	r.term = term
}

// visible reports whether the game can be shown: a player needs its slot for that.
func (r *run) visible() bool {
	return r.started && (r.local.Slot != rules.NoSlot || r.owner.player.Spectate)
}

func (r *run) show(e Run) {
	// A migration may undo a newcomer's entry. It was told of the start, so it is told of the end.
	if !r.started || !r.over && !r.visible() {
		return
	}
	var shown bool
	if e.Event, shown = r.rules.LocalEvent(e.Event, r.local); shown {
		r.owner.emit(e)
	}
}

// Step implements [lockstep.Game].
func (r *run) Step(in rules.PlayerInputs, behind int) bool {
	c := r.owner.client
	if r.hasPrevious = c.viewed && behind == 0 && !r.predictor.active(); r.hasPrevious {
		r.state.Copy(&r.previous, r.current)
	}
	if _, hosting := r.owner.side.(*hostSide); hosting {
		for _, d := range in.Left {
			if d.Final {
				r.departed = append(r.departed, departure{MemberID(r.session.Occupant(d.Slot).Peer), d.Cause})
			}
		}
	}
	if len(in.Joined) > 0 {
		r.notePlayers(in.Step)
	}
	r.keepStep(r.session.Record())
	began := r.now()
	r.rules.Step(r.current, in, &r.events)
	if r.predictor != nil {
		r.predictor.stepCost.add(r.now() - began)
	}
	rushed := time.Duration(behind)*time.Second >= catchingUp*time.Duration(c.spec.StepRate)
	for _, e := range r.events.Take() {
		shown := Run{Event: e, Step: in.Step, CatchingUp: rushed, Ended: r.rules.RunEnded(e)}
		r.over = r.over || shown.Ended
		if r.over {
			r.ending.events = append(r.ending.events, shown)
		} else {
			r.show(shown)
		}
	}
	if r.over {
		r.finalLinks = r.links()
		r.reachEnd(in.Step)
	}
	return r.over
}

// Spent implements [lockstep.Game].
func (r *run) Spent() time.Duration { return r.now() - r.tickedAt }

// Settled implements [lockstep.Game].
func (r *run) Settled(answer []byte) bool { return r.rules.Settled(r.current, r.local.Slot, answer) }
