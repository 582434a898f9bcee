package coop

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// MaxSnapshot is the size in bytes of the largest run that can be sent to another
// player, before or after compression.
const MaxSnapshot = 64 << 20

const (
	partSize = MaxMessage - 64
	// partWindow is the most that is unacknowledged. Much reliable traffic under
	// loss stalls both channels of a link for seconds.
	partWindow = 4 * partSize
	// transferStall is how long a transfer may make no progress.
	transferStall = 20 * time.Second
	// worthDeflating spares a few steps the cost of a compressor.
	worthDeflating = 4 << 10
)

// A transfer's first byte says how the rest is packed.
const (
	packedPlain = iota
	packedDeflate
)

var errTooLarge = fmt.Errorf("the run's snapshot is larger than %d MiB", MaxSnapshot>>20)

// outgoing is a transfer on its way to a peer.
type outgoing struct {
	// packed brings the data, which is compressed off the tick.
	packed             chan []byte
	data               []byte
	sent, acknowledged int
	movedAt            time.Duration
}

func (s *seat[G]) sendTransfer(p *peer, t lockstep.Transfer) error {
	plain, err := t.AppendBinary([]byte{packedPlain})
	if err != nil {
		return err
	}
	if len(plain) > MaxSnapshot {
		return errTooLarge
	}
	out := &outgoing{packed: make(chan []byte, 1), movedAt: s.now}
	if p.sending = out; len(plain) < worthDeflating {
		out.data = plain
	} else {
		s.client.options.Ticker.Go(func() { out.packed <- deflate(plain) })
	}
	out.advance(p, s.now)
	return nil
}

func deflate(plain []byte) []byte {
	packed := bytes.NewBuffer([]byte{packedDeflate})
	w, _ := flate.NewWriter(packed, flate.BestSpeed) // the level is valid, and a buffer takes all
	_, _ = w.Write(plain[1:])
	if _ = w.Close(); packed.Len() >= len(plain) {
		return plain
	}
	return packed.Bytes()
}

// advance sends what the window allows, and reports whether the peer keeps up.
func (o *outgoing) advance(p *peer, now time.Duration) bool {
	select {
	case o.data = <-o.packed:
	default:
	}
	for o.sent < len(o.data) && o.sent-o.acknowledged < partWindow {
		part := o.data[o.sent:min(o.sent+partSize, len(o.data))]
		p.send(lobby.Part{Total: uint32(len(o.data)), Offset: uint32(o.sent), Data: part})
		o.sent += len(part)
	}
	if o.data != nil && o.acknowledged == len(o.data) {
		p.sending = nil
	}
	return now-o.movedAt < transferStall
}

func (o *outgoing) acknowledge(got lobby.Got, now time.Duration) {
	if n := int(min(got.Bytes, uint32(o.sent))); n > o.acknowledged {
		o.acknowledged, o.movedAt = n, now
	}
}

// incoming is a transfer on its way here.
type incoming struct {
	data    []byte
	total   int
	askedAt time.Duration
}

var errPart = errors.New("a part of the snapshot is out of place")

// add takes a part, and returns the transfer once it is whole. Memory follows
// what has come, never what the sender claims.
func (in *incoming) add(part lobby.Part) (*lockstep.Transfer, error) {
	if part.Total > MaxSnapshot {
		return nil, errTooLarge
	}
	if part.Offset == 0 {
		in.data, in.total = nil, int(part.Total)
	}
	if len(part.Data) == 0 || part.Offset != uint32(len(in.data)) || int(part.Total) != in.total || len(in.data)+len(part.Data) > in.total {
		return nil, errPart
	}
	if in.data = append(in.data, part.Data...); len(in.data) < in.total {
		return nil, nil
	}
	plain, err := inflate(in.data)
	if err != nil {
		return nil, err
	}
	t := &lockstep.Transfer{}
	return t, t.UnmarshalBinary(plain)
}

func inflate(packed []byte) ([]byte, error) {
	switch packed[0] {
	case packedPlain:
		return packed[1:], nil
	case packedDeflate:
		plain, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed[1:])), MaxSnapshot+1))
		if len(plain) > MaxSnapshot {
			return nil, errTooLarge
		}
		return plain, err
	}
	return nil, errPart
}

// receivePart acknowledges a part of the transfer that is expected from a peer.
func (s *seat[G]) receivePart(p *peer, part lobby.Part) (*lockstep.Transfer, error) {
	in := p.receiving
	t, err := in.add(part)
	if err != nil {
		return nil, err
	}
	p.send(lobby.Got{Bytes: uint32(len(in.data))})
	if in.total > partSize || t != nil && t.Snapshot != nil {
		s.emit(Syncing{Received: len(in.data), Total: in.total})
	}
	if t != nil {
		p.receiving = nil
	}
	return t, nil
}

// position returns how far the seat's run has come, as links carry it.
func (s *seat[G]) position() lobby.Position {
	if s.run == nil {
		return lobby.Position{}
	}
	p := s.run.session.Position()
	return lobby.Position{Run: uint32(p.Run), Term: uint32(p.Term), Step: uint32(p.Step), Digest: p.Digest}
}

func sessionPosition(p lobby.Position) lockstep.Position {
	return lockstep.Position{Run: lockstep.RunID(p.Run), Term: lockstep.Term(p.Term), Step: rules.Step(p.Step), Digest: p.Digest}
}
