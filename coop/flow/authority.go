package flow

import (
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/signal"
)

// note is what flows say to each other: a host's state, or with no Seq a guest's request.
type note struct {
	// Seq has the host's term above a count, so that a new host's are above all before.
	Seq   uint64 `cbor:"1,keyasint,omitempty"`
	State State  `cbor:"2,keyasint,omitempty"`
	Event Event  `cbor:"3,keyasint,omitempty"`
	// Left is the rest of a countdown.
	Left time.Duration `cbor:"4,keyasint,omitempty"`
	// Queued says that a search is among strangers.
	Queued    bool    `cbor:"5,keyasint,omitempty"`
	GuestsMay []Event `cbor:"6,keyasint,omitempty"`
	// Detail is that of the fault which led here.
	Detail string `cbor:"7,keyasint,omitempty"`
}

const (
	termShift = 32
	// maxPending bounds the states that a guest has heard and not yet adopted.
	maxPending = 16
	// maxDetail keeps a note within [wire.MaxNote].
	maxDetail = 200
	// longestCountdown bounds what a guest believes of one.
	longestCountdown = time.Hour
	// noticeGap paces what a host is told of requests that it does not allow.
	noticeGap = time.Second
)

// authority is a seat's part in keeping a room's flows together.
type authority struct {
	// seq is the last number published or passed.
	seq uint64
	// published says that this host has told the present state.
	published  bool
	quietUntil time.Duration

	// led says that this guest has heard from its host's flow.
	led     bool
	pending []note
	// last is the latest note that it has heard.
	last      note
	guestsMay []Event
}

func (n note) encode() []byte {
	data, err := cbor.Marshal(n)
	if err != nil {
		panic(err) // every field has a CBOR form
	}
	return data
}

// sound reports whether a host's note names a state that a room can share.
func (n note) sound() bool {
	shared := n.State.has(hosted) || n.State == StateMainMenu
	return shared && n.Left >= 0 && n.Left <= longestCountdown
}

// delegable keeps the requests that a host can leave to its guests.
func delegable(events []Event) (kept []Event) {
	for _, e := range []Event{EventPlay, EventParty, EventSearch, EventCancel, EventAbort, EventGo, EventReport, EventToLobby, EventRematch} {
		if slices.Contains(events, e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// publish tells the guests the present state, if this player hosts and has not.
func (f *Flow) publish() {
	s := &f.seat
	if s.published || !f.hosting() || !f.state.has(hosted) && f.stay.by != EventDisband {
		return
	}
	s.published, s.seq = true, max(s.seq, uint64(s.Term)<<termShift)+1
	n := note{Seq: s.seq, State: f.state, Event: f.stay.by, Left: min(max(0, f.stay.deadline-f.now), longestCountdown), GuestsMay: f.options.GuestsMay}
	switch {
	case f.state == StateMatchmaking:
		n.Queued = f.queues() || f.services.Matchmaking.SearchStatus().Active
	case f.state == StateAfterAction && s.returned:
		n.State = StateLobby // the report is of another room's match
	case f.fault != nil && f.fault.At == f.stay.since:
		n.Detail = clip(f.fault.Detail)
	}
	f.services.Network.Publish(n.encode())
}

// clip cuts text between characters, and drops what is not UTF-8.
func clip(text string) string {
	var kept []byte
	for _, r := range text {
		if len(kept) >= maxDetail {
			break
		}
		kept = append(kept, string(r)...)
	}
	return string(kept)
}

// hear acts on one note, or adopts one state.
func (f *Flow) hear() bool {
	if !f.seated() {
		return false
	}
	f.publish()
	if f.guest() && f.adoptNext() {
		return true
	}
	from, data := f.services.Network.Receive()
	if data == nil {
		return false
	}
	var n note
	switch s := &f.seat; {
	case len(data) > wire.MaxNote || cbor.Unmarshal(data, &n) != nil:
	case f.hosting() && n.Seq == 0:
		f.consider(from, n.Event)
	case f.guest() && from == s.Host && n.Seq > s.seq && n.Seq>>termShift == uint64(s.Term) && n.sound():
		s.seq, s.led, s.guestsMay = n.Seq, true, delegable(n.GuestsMay)
		s.last = n
		s.pending = append(s.pending[max(0, len(s.pending)+1-maxPending):], n)
	}
	return true
}

// consider answers a guest's request.
func (f *Flow) consider(from coop.MemberID, e Event) {
	out, legal := f.state.edge(e)
	switch {
	case !legal || out.by == byFlow:
	case slices.Contains(f.options.GuestsMay, e):
		f.request(e)
	case f.now >= f.seat.quietUntil:
		f.seat.quietUntil = f.now + noticeGap
		for _, p := range f.services.Lobby.Room().Players {
			if p.ID == from {
				f.tell(Notice{signal.CleanName(p.Name) + " asks for: " + string(e)})
			}
		}
	}
}

// adoptNext takes the host's oldest state, once this player's own client bears it out. One
// that it never did is passed over for the next.
func (f *Flow) adoptNext() bool {
	s := &f.seat
	if s.led && s.missed && f.match == nil {
		s.pending = append(s.pending[:0], s.last) // to go on from, after that match
		return f.walk(StateLive)
	}
	leftBehind := s.last.State == StateLive && f.state == StateAfterAction && f.hasNewRun()
	if len(s.pending) == 0 && leftBehind {
		s.pending = append(s.pending, s.last) // it took that for the match before
	}
	if len(s.pending) == 0 {
		return false
	}
	n, load, run := s.pending[0], f.services.Loading.LoadStatus(), f.services.Match.RunStatus()
	playing := f.match != nil && f.match.run == run.Run && running(run)
	over := n.State == StatePostMatch || n.State == StateAfterAction
	switch {
	case n.State == StateLive && f.state == StateLobby && f.hasNewRun():
		f.walk(StateLive) // the flow was installed on a running match
	case f.hasMovedOn(n):
		f.enterPostMatch()
		f.move(EventReport, StateAfterAction)
	case n.State != StateLive && playing:
		return false // its own run has yet to end
	case f.bearsOut(n):
		s.pending = s.pending[1:]
		f.adopt(n)
	case over && f.match == nil && f.hasNewRun():
		f.walk(StateLive) // it came into the run as that was ending
	case over && running(run):
		return false
	case len(s.pending) > 1:
		s.pending = s.pending[1:]
	case load.Active && f.state != StateLoading && f.state != StatePreMatch:
		f.adopt(note{State: StateLoading}) // the others are playing already
	case over && !load.Active && f.state != StateLobby:
		f.adopt(note{State: StateLobby}) // it had no part in that match
	default:
		return false
	}
	return true
}

// hasMovedOn reports whether the host is past a match whose end this player has only now seen.
func (f *Flow) hasMovedOn(n note) bool {
	if f.match == nil || !f.match.over || f.state == StatePostMatch {
		return false
	}
	return n.State != StatePostMatch && (n.State != StateLive || f.hasNewRun())
}

func (f *Flow) bearsOut(n note) bool {
	run := f.services.Match.RunStatus()
	switch n.State {
	case StateMatchmaking:
		over := f.state == StateLobby && len(f.seat.pending) > 1 // before this player's client had heard of it
		return !n.Queued || over || f.services.Matchmaking.SearchStatus().Active
	case StatePreMatch:
		return f.services.Loading.LoadStatus().Own || f.hasNewRun()
	case StateLive:
		return f.hasNewRun() || f.match != nil && run.Run != 0
	case StatePostMatch:
		return f.match != nil && f.match.over
	case StateAfterAction:
		return f.state == StateAfterAction || f.match != nil && !running(run)
	}
	return true
}

func (f *Flow) adopt(n note) {
	if n.State == f.state || n.State == StateLobby && f.state == StateAfterAction && f.seat.returned {
		return
	}
	e := f.eventTo(n)
	switch {
	case e == EventLoadFailed:
		f.complain(e, FaultLoad, clip(n.Detail), nil)
	case f.state == StateMatchmaking && (e == EventTimeout || e == EventUnfillable || e == EventDropped):
		f.complain(e, FaultSearch, clip(n.Detail), nil)
	case e == EventDisband:
		f.tell(Notice{"The host has disbanded the party."})
	}
	f.move(e, n.State)
	f.stay.asked = n.Queued
	if f.stay.deadline != 0 || n.Left > 0 {
		f.stay.deadline = f.now + n.Left
	}
	if n.State != StateLive && (n.State == StateMainMenu || f.seat.Matched) {
		f.arrive()
	}
}

// eventTo is the host's event if that leads there from here too, or else the plainest that does.
func (f *Flow) eventTo(n note) (e Event) {
	for _, out := range f.state.edges() {
		if out.to == n.State && (out.event == n.Event || e == "" && out.event != EventLoadFailed && out.event != EventAbandon) {
			e = out.event
		}
	}
	return e
}
