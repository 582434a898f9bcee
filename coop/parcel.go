package coop

import (
	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const (
	// maxEvidence is the size in bytes of the largest state that is compared or healed.
	maxEvidence = 16 << 20
	// maxParcel has room for two states, and maxReceipt for none.
	maxParcel  = 2*maxEvidence + 1<<20
	maxReceipt = 64
)

// parcel is a message about the desync at a step. It holds one of its other fields.
type parcel struct {
	Step     rules.Step `cbor:"1,keyasint"`
	Question *question  `cbor:"2,keyasint,omitempty"`
	Evidence *evidence  `cbor:"3,keyasint,omitempty"`
	Findings *findings  `cbor:"4,keyasint,omitempty"`
	Receipt  *receipt   `cbor:"5,keyasint,omitempty"`
}

// question asks a guest for the first of its states that is not the host's.
type question struct {
	Unproven rules.Step `cbor:"1,keyasint"`
	// Trace holds the hash of each of the host's states from step From on, in 8 bytes.
	From  rules.Step `cbor:"2,keyasint,omitempty"`
	Trace []byte     `cbor:"3,keyasint,omitempty"`
	// Ill says that the host is odd, and wants a cure.
	Ill bool `cbor:"4,keyasint,omitempty"`
}

// evidence answers a question, with the guest's state of step Latest if it has that.
type evidence struct {
	Earliest rules.Step `cbor:"1,keyasint"`
	Latest   rules.Step `cbor:"2,keyasint"`
	State    []byte     `cbor:"3,keyasint"`
	Platform string     `cbor:"4,keyasint"`
	Unsteady bool       `cbor:"5,keyasint,omitempty"`
	Cure     *cure      `cbor:"6,keyasint,omitempty"`
	TooLarge bool       `cbor:"7,keyasint,omitempty"`
}

// findings are the host's last word to each guest.
type findings struct {
	Report replay.Report `cbor:"1,keyasint"`
	Fate   fate          `cbor:"2,keyasint,omitempty"`
	Cure   *cure         `cbor:"3,keyasint,omitempty"`
}

// fate is what a desync means for a peer.
type fate uint8

const (
	fateSound fate = iota
	fateHealed
	// fateRemoved is that of a peer that cannot be kept sound.
	fateRemoved
	// fateOver is everybody's when the run cannot go on.
	fateOver
)

// receipt says that a guest has acted on the findings.
type receipt struct {
	Removed bool `cbor:"1,keyasint,omitempty"`
}

// cure is a snapshot of a sound run. The host's is of its present step. A guest's is
// of the verdict's, and folded into Prior it must give the common hash, so that a guest
// cannot hand the host a state that the others do not have.
type cure struct {
	Snapshot []byte     `cbor:"1,keyasint"`
	Ended    bool       `cbor:"2,keyasint,omitempty"`
	Prior    rules.Hash `cbor:"3,keyasint,omitempty"`
}

// newCure returns nil for a state that is missing, or too large to send.
func (q *inquiry) newCure(s *lockstep.Snapshot, prior rules.Hash) *cure {
	if s == nil || s.State == nil || len(s.State) > maxEvidence {
		return nil
	}
	data, _ := s.AppendBinary(nil) // it never fails
	return &cure{data, q.run.over && q.run.session.Step() == s.Step, prior}
}

func (q *inquiry) send(p *peer, m parcel) {
	m.Step = q.report.Step
	data, err := cbor.Marshal(&m)
	if err != nil {
		panic(err) // every field has a CBOR form
	}
	s := q.run.owner
	p.sendingParcel = s.newOutgoing(append([]byte{pack.Plain}, data...), true)
	s.sendParts(p)
}

// receiveParcel keeps only the parts that are awaited.
func (s *seat) receiveParcel(p *peer, part lobby.Part) {
	var q *inquiry
	if s.run != nil {
		s.run.noteVerdict() // it may have come in this same tick
		q = s.run.inquiry
	}
	if q == nil {
		p.receivingParcel = incoming{}
		return
	}
	plain, whole, err := p.receivingParcel.add(part, q.role.limit(p))
	if whole || err != nil {
		p.receivingParcel = incoming{}
	}
	var m parcel
	if whole && cbor.Unmarshal(plain, &m) == nil && m.Step == q.report.Step {
		q.role.receive(p, m)
	}
}
