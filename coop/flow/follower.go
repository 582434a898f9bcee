package flow

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// maxPending bounds the states that a guest has received and not yet adopted.
const maxPending = 16

// follower is a guest's side. It queues the states that the host publishes, and adopts each
// once this player's own client confirms it.
type follower struct {
	*env
	seat    *seat
	matches *matches
	machine *machine

	pending []message
	latest  message
	// satOut says that states have been passed over while the player sat out.
	satOut bool
}

func (g *follower) reset() {
	g.dropPending()
	g.latest = message{}
	g.satOut = false
}

func (g *follower) dropPending() { g.pending = nil }

// led reports whether the host has a flow, from which this seat has heard.
func (g *follower) led() bool { return g.latest.Seq != 0 }

// mayAsk reports whether the host follows this request of a guest's.
func (g *follower) mayAsk(e Event) bool { return slices.Contains(g.latest.GuestsMay, e) }

func (g *follower) receive(from coop.MemberID, m message) {
	fromHost := from == g.seat.Host && m.Seq>>termShift == uint64(g.seat.Term)
	if !fromHost || m.Seq <= g.seat.seq || !m.valid() {
		return
	}
	m.GuestsMay = delegable(m.GuestsMay)
	g.seat.seq, g.latest = m.Seq, m
	if len(g.pending) == maxPending {
		g.pending = g.pending[1:]
	}
	g.pending = append(g.pending, m)
}

// adoptNext moves towards the oldest pending state, and reports whether it did anything. A
// state that the client never confirmed is passed over for the next.
func (g *follower) adoptNext() bool {
	g.followSittingOut()
	state, ms := g.machine.state, g.matches
	if g.led() && ms.missed != 0 && !ms.playing() {
		g.pending = append(g.pending[:0], g.latest) // to go on from, after the missed match
		return g.machine.walk(StateLive)
	}
	leftBehind := !g.seat.SitsOut && g.latest.State == StateLive && state == StateAfterAction && ms.hasNewRun()
	if len(g.pending) == 0 && leftBehind {
		g.pending = append(g.pending, g.latest) // it was taken for the match before
	}
	if len(g.pending) == 0 {
		return false
	}
	m, load, run := g.pending[0], g.Services.Loading.LoadStatus(), g.Services.Match.RunStatus()
	inOwnRun := ms.playing() && ms.current.run == run.Run && running(run)
	hostFinished := m.State.is(StatePostMatch, StateAfterAction)
	switch {
	case m.State == StateLive && state == StateLobby && ms.hasNewRun():
		g.machine.walk(StateLive) // the flow was installed on a running match
	case g.hostMovedOn(m):
		g.machine.enterPostMatch()
		g.machine.move(EventReport, StateAfterAction)
	case m.State != StateLive && inOwnRun:
		return g.playOn(hostFinished)
	case g.confirmed(m):
		g.pending = g.pending[1:]
		g.adopt(m)
	case hostFinished && !ms.playing() && ms.hasNewRun():
		g.machine.walk(StateLive) // this player came into the run as it was ending
	case hostFinished && running(run):
		return false
	case len(g.pending) > 1:
		g.pending = g.pending[1:]
	case load.Active && !state.is(StateLoading, StatePreMatch):
		g.adopt(message{State: StateLoading}) // the others are playing already
	case hostFinished && !load.Active && state != StateLobby:
		g.adopt(message{State: StateLobby}) // this player had no part in that match
	default:
		return false
	}
	return true
}

// playOn answers a host that is not live while this player's run has yet to end.
// It reports whether it did anything.
func (g *follower) playOn(hostFinished bool) bool {
	hostPlaysNext := slices.ContainsFunc(g.pending[1:], func(m message) bool { return m.State == StateLive })
	switch {
	case hostFinished && g.machine.state == StateMigrating:
		g.machine.move(EventResumeLive, StateLive) // the last steps may take longer than a migration may
	case !hostFinished && hostPlaysNext:
		g.pending = g.pending[1:] // a successor that was not in the run comes to it through the lobby
	default:
		return false
	}
	return true
}

// followSittingOut passes over the states of a match that the player has left, and afterwards goes on from the latest.
func (g *follower) followSittingOut() {
	switch {
	case g.seat.SitsOut:
		g.pending = slices.DeleteFunc(g.pending, func(m message) bool { return m.State != StateMainMenu })
		g.matches.lastEntered = 0 // it may come into that run again
	case g.satOut && g.led():
		g.pending = append(g.pending[:0], g.latest)
	}
	g.satOut = g.seat.SitsOut
}

// hostMovedOn reports whether the host is past a match whose end this player has only now seen.
func (g *follower) hostMovedOn(m message) bool {
	if !g.matches.over() || g.machine.state == StatePostMatch {
		return false
	}
	return m.State != StatePostMatch && (m.State != StateLive || g.matches.hasNewRun())
}

// confirmed reports whether this player's client has come as far as the host's state.
func (g *follower) confirmed(m message) bool {
	ms, run := g.matches, g.Services.Match.RunStatus()
	switch m.State {
	case StateMatchmaking:
		endedUnseen := g.machine.state == StateLobby && len(g.pending) > 1
		return !m.Queued || endedUnseen || g.Services.Matchmaking.SearchStatus().Active
	case StatePreMatch:
		return g.Services.Loading.LoadStatus().Own || ms.hasNewRun()
	case StateLive:
		return ms.hasNewRun() || ms.playing() && run.Run != 0
	case StatePostMatch:
		return ms.over()
	case StateAfterAction:
		return g.machine.state == StateAfterAction || ms.playing() && !running(run)
	}
	return true
}

func (g *follower) adopt(m message) {
	state := g.machine.state
	readingReport := state == StateAfterAction && g.seat.returned // of a match in another room
	if m.State == state || m.State == StateLobby && readingReport {
		return
	}
	e := eventBetween(state, m.State, m.Event)
	searchFailed := e == EventTimeout || e == EventUnfillable || e == EventDropped
	switch {
	case e == EventLoadFailed:
		g.machine.setFault(e, FaultLoad, clip(m.Detail), nil)
	case state == StateMatchmaking && searchFailed:
		g.machine.setFault(e, FaultSearch, clip(m.Detail), nil)
	case e == EventDisband:
		g.news.push(Notice{"The host has disbanded the party."})
	}
	g.machine.moveAs(m.Seq != 0, e, m.State)
	visit := &g.machine.visit
	visit.asked = m.Queued
	if visit.deadline != 0 || m.Left > 0 {
		visit.deadline, visit.total = g.now+m.Left, m.Total
	}
	if m.State != StateLive && (m.State == StateMainMenu || g.seat.Matched) {
		g.machine.arrive()
	}
}

// eventBetween returns the host's event if that links the two states. Otherwise it returns
// the first that does and blames nobody, or none.
func eventBetween(from, to State, hosts Event) Event {
	if next, _ := from.Next(hosts); next == to {
		return hosts
	}
	for _, out := range from.edges() {
		if out.to == to && out.event != EventLoadFailed && out.event != EventAbandon {
			return out.event
		}
	}
	return ""
}
