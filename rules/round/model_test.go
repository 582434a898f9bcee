package round_test

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

// model is a round told another way: a record for each player, and no sets.
type model struct {
	players   [slots]person
	finishers []rules.Slot
	phase     round.Phase
	off       round.Reason
	begun     uint32
	stop      bool

	next, duration, elapsed rules.Step
	held                    bool

	events []rules.Event
}

const slots = 4

type person struct {
	at                 whereabouts
	away, gone, placed bool
}

type whereabouts int

const (
	outside whereabouts = iota
	inLobby
	unready
	ready
	inGame
)

func (m *model) emit(e rules.Event) { m.events = append(m.events, e) }

func (m *model) who(at ...whereabouts) (s round.Set) {
	for slot, p := range m.players {
		if slices.Contains(at, p.at) {
			s |= 1 << slot
		}
	}
	return s
}

func (m *model) timer() round.Timer {
	return round.Timer{Next: m.next, Duration: m.duration, Left: m.duration - m.elapsed, Held: m.held}
}

func (m *model) status(slot rules.Slot) round.Status {
	if m.players[slot].placed {
		return round.Completed
	}
	return [...]round.Status{round.NotInRound, round.InLobby, round.InCheck, round.InCheck, round.Playing}[m.players[slot].at]
}

func (m *model) joinLobby(slot rules.Slot) error {
	switch p := &m.players[slot]; {
	case m.phase != round.Idle:
		return round.ErrLobbyClosed
	case p.away:
		return round.ErrNoPlayer
	case p.at == outside:
		p.at = inLobby
		m.emit(round.LobbyPlayerAdded{Slot: slot})
	}
	return nil
}

func (m *model) leaveLobby(slot rules.Slot) error {
	if m.phase != round.Idle {
		return round.ErrLobbyClosed
	}
	m.leave(slot)
	return nil
}

func (m *model) start(further []rules.Slot) error {
	if m.phase != round.Idle {
		return round.ErrRunning
	}
	for slot := range rules.Slot(slots) {
		if p := &m.players[slot]; p.at == inLobby || !p.away && slices.Contains(further, slot) {
			p.at, m.phase = unready, round.Loading
		}
	}
	if m.phase == round.Idle {
		return round.ErrNobody
	}
	m.emit(round.LoadingBegan{Players: m.who(unready)})
	return nil
}

func (m *model) move(slot rules.Slot, from, to whereabouts) bool {
	p := &m.players[slot]
	if m.phase != round.Loading || p.away || p.at != from {
		return false
	}
	p.at = to
	return true
}

func (m *model) complete(slot rules.Slot) bool {
	p := &m.players[slot]
	if p.at != inGame || p.placed {
		return false
	}
	p.placed, m.finishers = true, append(m.finishers, slot)
	m.emit(round.PlayerCompleted{Slot: slot, Place: len(m.finishers)})
	return true
}

func (m *model) leave(slot rules.Slot) bool {
	was := m.players[slot].at
	m.players[slot].at = outside
	switch was {
	case inLobby:
		m.emit(round.LobbyPlayerRemoved{Slot: slot})
	case inGame:
		m.emit(round.GamePlayerRemoved{Slot: slot})
	}
	return was != outside
}

func (m *model) setDuration(steps rules.Step) {
	if steps != m.next {
		m.next = steps
		m.emit(round.TimerUpdated{Timer: m.timer()})
	}
}

func (m *model) step(in rules.PlayerInputs) round.Change {
	for _, d := range in.Left {
		m.leave(d.Slot)
		m.players[d.Slot].away, m.players[d.Slot].gone = true, d.Final
	}
	for _, p := range in.Joined {
		m.players[p.Slot] = person{placed: p.Returning && m.players[p.Slot].placed}
		if i := slices.Index(m.finishers, p.Slot); i >= 0 && !p.Returning {
			m.finishers[i] = rules.NoSlot
		}
	}
	if m.elapsed < m.duration {
		wasHeld := m.held
		if m.held = in.Paused(); !m.held {
			m.elapsed++
		}
		if m.held != wasHeld {
			m.emit(round.TimerUpdated{Timer: m.timer()})
		}
	}

	racing := slices.ContainsFunc(m.players[:], func(p person) bool { return p.at == inGame && !p.placed })
	on := func(end round.Reason, phase round.Phase) bool { return m.off&end == 0 && m.phase == phase }
	switch {
	case m.stop:
		return m.finish(round.StopCalled, true)
	case on(round.CheckEmptied, round.Loading) && m.who(unready, ready) == 0:
		return m.finish(round.CheckEmptied, true)
	case on(round.AllCompleted, round.InGame) && len(m.finishers) > 0 && !racing:
		return m.finish(round.AllCompleted, false)
	case on(round.AllGone, round.InGame) && m.who(inGame) == 0:
		return m.finish(round.AllGone, false)
	case on(round.TimeUp, round.InGame) && m.duration > 0 && m.elapsed == m.duration:
		return m.finish(round.TimeUp, false)
	case m.who(ready) != 0 && m.who(unready) == 0:
		m.begin(in.Paused())
		return round.Change{Began: true}
	}
	return round.Change{}
}

func (m *model) begin(paused bool) {
	for slot := range rules.Slot(slots) {
		m.move(slot, ready, inGame)
	}
	m.phase, m.duration = round.InGame, m.next
	m.begun++
	m.emit(round.Started{Number: m.begun, Players: m.who(inGame)})
	if m.duration > 0 {
		m.held = paused
		m.emit(round.TimerUpdated{Timer: m.timer()})
	}
}

func (m *model) finish(reason round.Reason, stopped bool) round.Change {
	result := round.Result{Reason: reason, Players: m.who(unready, ready, inGame)}
	result.Completed.Len = uint8(copy(result.Completed.Slots[:], m.finishers))
	if stopped {
		m.emit(round.Stopped{Result: result})
	} else {
		m.emit(round.Ended{Result: result})
	}
	for slot := range m.players {
		m.players[slot].at, m.players[slot].placed = outside, false
	}
	m.phase, m.finishers, m.stop, m.duration, m.elapsed, m.held = round.Idle, nil, false, 0, 0, false
	return round.Change{Over: true, Result: result}
}
