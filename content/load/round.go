package load

import "slices"

// BeginRound has the next tick end the round's scope, if one is open, and open a fresh one with these
// resources. It ends with the match at the latest. Resources that come too late are only released.
func (w World) BeginRound(resources ...Resource) {
	unused := resources
	w.ifLive(func(s *scope) {
		unused, s.nextRound = s.nextRound, slices.Clone(resources)
		s.turn = true
	})
	if w.match != nil {
		w.match.release(unused)
	}
}

// EndRound has the next tick end the round's scope. The match's resources stay.
func (w World) EndRound() { w.BeginRound() }

// SetRound has the next tick open the scope of a round by [Options.Round], unless that is open, or with
// zero end it. It does nothing without that option.
func (m *Match) SetRound(number uint32) {
	m.locked(func() {
		if m.live != nil && m.options.Round != nil {
			m.live.round = number
		}
	})
}

func (m *Match) followRound() {
	var s *scope
	var number uint32
	m.locked(func() {
		if m.live != nil && m.live.round != m.live.opened {
			s, number = m.live, m.live.round
			s.opened = number
		}
	})
	if s == nil {
		return
	}
	s.unwind(s.roundFrom)
	if number != 0 {
		m.hook("Round", func() { s.world.BeginRound(m.options.Round(s.world, number)...) })
	}
}

func (m *Match) turnRound() {
	m.followRound()
	var s *scope
	var resources []Resource
	m.locked(func() {
		if m.live != nil && m.live.turn {
			s = m.live
			resources, s.nextRound = s.nextRound, nil
			s.turn = false
		}
	})
	if s == nil {
		return
	}
	s.unwind(s.roundFrom)
	if err := s.add(resources); err != nil {
		s.unwind(s.roundFrom)
		m.options.log("load: the round: " + err.Error())
	}
}
