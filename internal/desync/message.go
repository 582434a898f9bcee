package desync

import (
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const (
	// maxState is the size in bytes of the largest state that can be joined, and so compared or healed.
	maxState = 64 << 20
	// maxMessage has room for all the blocks of a state, maxReply for two offers, and maxAck for a want.
	maxMessage = maxState + 1<<10
	maxReply   = 1 << 20
	maxAck     = 2 << 10
)

// message is about the desync at a step. It holds one of its other fields.
type message struct {
	Step    rules.Step `cbor:"1,keyasint"`
	Request *request   `cbor:"2,keyasint,omitempty"`
	Reply   *reply     `cbor:"3,keyasint,omitempty"`
	Result  *result    `cbor:"4,keyasint,omitempty"`
	Ack     *ack       `cbor:"5,keyasint,omitempty"`
	Want    *want      `cbor:"6,keyasint,omitempty"`
	Blocks  []byte     `cbor:"7,keyasint,omitempty"`
}

// request asks a guest for the first of its states that is not the host's.
type request struct {
	Unproven rules.Step `cbor:"1,keyasint"`
	// Trace holds the hash of each of the host's states from step From on, in 8 bytes.
	From  rules.Step `cbor:"2,keyasint,omitempty"`
	Trace []byte     `cbor:"3,keyasint,omitempty"`
	// WantsSnapshot says that the host is odd.
	WantsSnapshot bool `cbor:"4,keyasint,omitempty"`
}

// reply answers a request, with the guest's state of step Latest if it has that.
type reply struct {
	Earliest rules.Step     `cbor:"1,keyasint"`
	Latest   rules.Step     `cbor:"2,keyasint"`
	State    *offer         `cbor:"3,keyasint,omitempty"`
	Platform string         `cbor:"4,keyasint"`
	Unsteady bool           `cbor:"5,keyasint,omitempty"`
	Sound    *soundSnapshot `cbor:"6,keyasint,omitempty"`
}

// result is the host's last message to each guest.
type result struct {
	Report  replay.Report  `cbor:"1,keyasint"`
	Outcome outcome        `cbor:"2,keyasint,omitempty"`
	Sound   *soundSnapshot `cbor:"3,keyasint,omitempty"`
}

// outcome is what a desync means for a peer.
type outcome uint8

const (
	outcomeSound outcome = iota
	outcomeResync
	// outcomeRemoved is that of a peer that cannot be kept sound.
	outcomeRemoved
	// outcomeOver is everybody's when the run cannot go on.
	outcomeOver
)

// ack says that a guest has acted on the result.
type ack struct {
	Removed bool `cbor:"1,keyasint,omitempty"`
}

// soundSnapshot is what an odd peer resyncs from. A guest's is of the verdict's step, and folded
// into Prior it must give the common hash, so that a guest cannot hand the host a state that
// the others do not have.
type soundSnapshot struct {
	// Snapshot lacks the state.
	Snapshot []byte     `cbor:"1,keyasint"`
	Ended    bool       `cbor:"2,keyasint,omitempty"`
	Prior    rules.Hash `cbor:"3,keyasint,omitempty"`
	State    *offer     `cbor:"4,keyasint"`
}

// offerSound returns nil for a snapshot that is missing.
func (c *Check) offerSound(s *lockstep.Snapshot, ended bool, prior rules.Hash) *soundSnapshot {
	if s == nil {
		return nil
	}
	stateless := *s
	stateless.State = nil
	data, _ := stateless.AppendBinary(nil) // it never fails
	return &soundSnapshot{data, ended, prior, c.offer(toResync, s.State)}
}

func (c *Check) send(to lockstep.Peer, m message) {
	m.Step = c.report.Step
	c.run.Driver.Send(to, encode(m))
}

func encode(m message) []byte {
	data, err := cbor.Marshal(&m)
	if err != nil {
		panic(err) // every field has a CBOR form
	}
	return data
}

func decode(data []byte) (m message, err error) {
	err = cbor.Unmarshal(data, &m)
	return m, err
}

func (c *Check) linked(peer lockstep.Peer) bool { return slices.Contains(c.run.Driver.Peers(), peer) }
