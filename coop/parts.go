package coop

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/pack"
)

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

// outgoing is a transfer or a parcel on its way to a peer, in parts.
type outgoing struct {
	inquiry bool
	// packed brings the data, which is compressed off the tick.
	packed             chan []byte
	data               []byte
	sent, acknowledged int
	movedAt            time.Duration
}

// newOutgoing takes data that starts with pack.Plain.
func (s *seat) newOutgoing(plain []byte, inquiry bool) *outgoing {
	out := &outgoing{inquiry: inquiry, packed: make(chan []byte, 1), movedAt: s.now}
	if len(plain) < worthDeflating {
		out.data = plain
	} else {
		s.client.options.Ticker.Go(func() { out.packed <- pack.Append(nil, plain[1:]) })
	}
	return out
}

// sendParts sends what the windows allow, and drops a link that takes nothing.
func (s *seat) sendParts(p *peer) {
	if p.sending == nil && p.sendingParcel == nil {
		return
	}
	for _, slot := range []**outgoing{&p.sending, &p.sendingParcel} {
		switch o := *slot; {
		case o == nil:
		case o.advance(p):
			*slot = nil
		case s.now-o.movedAt >= transferStall:
			s.dropLink(p)
		}
	}
}

func (o *outgoing) advance(p *peer) (arrived bool) {
	select {
	case o.data = <-o.packed:
	default:
	}
	for o.sent < len(o.data) && o.sent-o.acknowledged < partWindow {
		part := o.data[o.sent:min(o.sent+partSize, len(o.data))]
		p.send(lobby.Part{Total: uint32(len(o.data)), Offset: uint32(o.sent), Data: part, Inquiry: o.inquiry})
		o.sent += len(part)
	}
	return o.data != nil && o.acknowledged == len(o.data)
}

func (o *outgoing) acknowledge(got lobby.Got, now time.Duration) {
	if o == nil || o.inquiry != got.Inquiry {
		return
	}
	if n := int(min(got.Bytes, uint32(o.sent))); n > o.acknowledged {
		o.acknowledged, o.movedAt = n, now
	}
}

// incoming is a transfer or a parcel on its way here.
type incoming struct {
	data    []byte
	total   int
	askedAt time.Duration
}

var errPart = errors.New("a part of the snapshot is out of place")

// add takes a part, and returns the data once it is whole. Memory follows what has
// come, never what the sender claims.
func (in *incoming) add(part lobby.Part, limit int) (plain []byte, whole bool, err error) {
	if part.Total > uint32(limit) {
		return nil, false, errTooLarge
	}
	if part.Offset == 0 {
		in.data, in.total = nil, int(part.Total)
	}
	if len(part.Data) == 0 || part.Offset != uint32(len(in.data)) || int(part.Total) != in.total || len(in.data)+len(part.Data) > in.total {
		return nil, false, errPart
	}
	if in.data = append(in.data, part.Data...); len(in.data) < in.total {
		return nil, false, nil
	}
	plain, err = pack.Unpack(in.data, limit)
	return plain, err == nil, err
}
