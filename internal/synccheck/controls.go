package synccheck

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// controls are what one player is doing.
type controls struct {
	helds, answers, commands sampler
	// now is the part of the input that lasts from step to step.
	now rules.Input
	// inFlight counts the steps that the answer has ridden since it settled.
	inFlight int
}

// stateReaders names the functions that see the state while a step is made.
func (p *party[G]) stateReaders() string {
	if p.Play != nil {
		return "Settled or SyncOptions.Play"
	}
	return "Settled"
}

func (p *party[G]) input(m *member) rules.Input {
	if m.now.Answer != nil && (m.inFlight > 0 || p.rules.Settled(p.g, m.Slot, cloneBytes(m.now.Answer))) {
		m.inFlight++
		if m.inFlight > p.spec.InputDelay {
			m.answer(nil)
		}
	}
	if p.Play != nil {
		return p.follow(m, p.Play(p.g, m.Slot, p.random))
	}
	return p.invent(m)
}

func (h *controls) answer(data []byte) { h.now.Answer, h.inFlight = data, 0 }

// follow turns the move of a test's own Play into an input.
func (p *party[G]) follow(m *member, move Move) rules.Input {
	encode := func(codec rules.AnyCodec, v any) []byte {
		data, err := codec.Append(nil, v)
		must("an input from SyncOptions.Play", err)
		return data
	}
	if move.Held != nil {
		m.now.Held = encode(p.spec.Held, move.Held)
	}
	if move.Answer != nil {
		m.answer(encode(p.spec.Answer, move.Answer))
	}
	if move.Paused != nil {
		m.now.Paused = *move.Paused
	}
	in := m.now
	in.Pressed = move.Pressed
	if move.Command != nil {
		in.Commands = [][]byte{encode(p.spec.Command, move.Command)}
	}
	return in
}

// invent makes an input from the codecs alone.
func (p *party[G]) invent(m *member) rules.Input {
	if m.helds.present() && (m.now.Held == nil || p.oneIn(15)) {
		m.now.Held = mustDraw("Held", &m.helds)
	} else if p.oneIn(200) {
		m.now.Held = nil
	}
	if m.answers.present() {
		p.inventAnswer(m)
	}
	// Anyone's pause stops everyone, so more players pause less each.
	odds := 150 * len(p.members)
	if m.now.Paused {
		odds = 4
	}
	if p.oneIn(odds) {
		m.now.Paused = !m.now.Paused
	}
	in := m.now
	for p.oneIn(8) {
		// Games number their buttons from the lowest bit.
		in.Pressed |= p.buttons[p.random.IntN(1+p.random.IntN(len(p.buttons)))]
	}
	for odds := 20; m.commands.present() && p.oneIn(odds); odds = 4 {
		in.Commands = append(in.Commands, mustDraw("Command", &m.commands))
	}
	return in
}

func (p *party[G]) inventAnswer(m *member) {
	if p.rules.Choosing(p.g, m.Slot) && p.oneIn(6) {
		// An answer that is not settled yet is one that names the open offer.
		if data := m.answers.draw(func(data []byte) bool { return !p.rules.Settled(p.g, m.Slot, data) }); data != nil {
			m.answer(data)
			return
		}
	} else if !p.oneIn(100) {
		return
	}
	stray := m.answers
	m.answer(mustDraw("Answer", &stray))
}

func mustDraw(name string, s *sampler) []byte {
	for range 20 {
		if data := s.draw(nil); data != nil {
			return data
		}
		if s.last != nil {
			return s.last
		}
	}
	panic(gameError{fmt.Errorf("no random value passes the check of Spec.%s: give the inputs with SyncOptions.Play", name)})
}
