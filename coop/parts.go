package coop

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/pack"
)

const (
	// partOverhead is what a part and its frame add to its data, at most.
	partOverhead = 32
	// transferStall is how long a transfer may make no progress.
	transferStall = 20 * time.Second
	// worthDeflating spares a few steps the cost of a compressor.
	worthDeflating = 4 << 10
)

// outgoing is a transfer or a parcel on its way to a peer, in parts.
type outgoing struct {
	inquiry bool
	// packed brings the data, which is compressed off the tick.
	packed chan []byte
	data   []byte
	sent   int
	// end is the number of the link's frame after the last part so far.
	end uint32
	// awaited is that of the first which has not been acknowledged, since movedAt.
	awaited uint32
	movedAt time.Duration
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

// sendParts sends what the link has room for, and drops one that takes nothing.
func (s *seat) sendParts(p *peer) {
	// A parcel goes first, since its inquiry has a deadline.
	for _, slot := range [...]**outgoing{&p.sendingParcel, &p.sending} {
		switch o := *slot; {
		case o == nil:
		case p.link == nil || o.advance(p.link, s.bulkShares(), s.now):
			*slot = nil
		case s.now-o.movedAt >= transferStall:
			s.dropLink(p)
		}
	}
}

// bulkShares counts the links that have parts to send.
func (s *seat) bulkShares() (n int) {
	for _, p := range s.peers {
		if p.sending.hasParts() || p.sendingParcel.hasParts() {
			n++
		}
	}
	return max(1, n)
}

func (o *outgoing) hasParts() bool { return o != nil && o.sent < len(o.data) }

func (o *outgoing) advance(link *route, shares int, now time.Duration) (arrived bool) {
	select {
	case o.data = <-o.packed:
	default:
	}
	for o.hasParts() {
		room := link.bulkRoom(shares) - partOverhead
		if room <= 0 {
			break
		}
		data := o.data[o.sent:min(o.sent+room, len(o.data))]
		link.sendBulk(lobby.Encode(lobby.Part{Total: uint32(len(o.data)), Offset: uint32(o.sent), Data: data, Inquiry: o.inquiry}))
		o.sent, o.end = o.sent+len(data), link.sender.Added()
	}
	if awaited := link.sender.Awaited(); awaited != o.awaited {
		o.awaited, o.movedAt = awaited, now
	}
	return o.data != nil && !o.hasParts() && o.awaited >= o.end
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
