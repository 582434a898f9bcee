package coop

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/rules"
)

// MaxSnapshot is the size in bytes of the largest run that can be sent to another
// player, before or after compression.
const MaxSnapshot = 64 << 20

var errTooLarge = fmt.Errorf("the run's snapshot is larger than %d MiB", MaxSnapshot>>20)

func (s *seat) sendTransfer(p *peer, t lockstep.Transfer) error {
	plain, err := t.AppendBinary([]byte{pack.Plain})
	if err != nil {
		return err
	}
	if len(plain) > MaxSnapshot {
		return errTooLarge
	}
	p.sending = s.newOutgoing(plain, false)
	s.sendParts(p)
	return nil
}

// receivePart takes a part of the transfer that is expected from a peer.
func (s *seat) receivePart(p *peer, part lobby.Part) (*lockstep.Transfer, error) {
	in := p.receiving
	plain, whole, err := in.add(part, MaxSnapshot)
	var t *lockstep.Transfer
	if whole {
		t = &lockstep.Transfer{}
		err = t.UnmarshalBinary(plain)
	}
	if err != nil {
		return nil, err
	}
	if in.total > MaxMessage || t != nil && t.Snapshot != nil {
		s.emit(Syncing{Received: len(in.data), Total: in.total})
	}
	if t != nil {
		p.receiving = nil
	}
	return t, nil
}

// position returns how far the seat's run has come, as links carry it.
func (s *seat) position() lobby.Position {
	if s.run == nil {
		return lobby.Position{}
	}
	p := s.run.session.Position()
	return lobby.Position{Run: uint32(p.Run), Term: uint32(p.Term), Step: uint32(p.Step), Digest: p.Digest}
}

func sessionPosition(p lobby.Position) lockstep.Position {
	return lockstep.Position{Run: lockstep.RunID(p.Run), Term: lockstep.Term(p.Term), Step: rules.Step(p.Step), Digest: p.Digest}
}
