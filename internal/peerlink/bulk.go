package peerlink

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/internal/wire"
)

const (
	// MaxTransfer is the size in bytes of the largest transfer, before or after compression.
	MaxTransfer = 64 << 20
	// chunkOverhead is what a chunk and its frame add to its data, at most.
	chunkOverhead = 32
	// uploadStall is how long an upload may make no progress.
	uploadStall = 20 * time.Second
	// worthDeflating spares a few steps the cost of a compressor.
	worthDeflating = 4 << 10
)

// ErrTooLarge is a transfer past [MaxTransfer].
var ErrTooLarge = fmt.Errorf("the run's snapshot is larger than %d MiB", MaxTransfer>>20)

// upload is bulk data on its way to a peer, in chunks.
type upload struct {
	// marks has the fields that tell its chunks from others.
	marks wire.Chunk
	// packed brings the data, which is compressed off the tick.
	packed chan []byte
	data   []byte
	sent   int
	// end is the number of the link's frame after the last chunk so far.
	end uint32
	// awaited is that of the first which has not been acknowledged, since movedAt.
	awaited uint32
	movedAt time.Duration
}

// SendTransfer sends what brings the peer up to date, in place of any such before it.
func (p *Peer) SendTransfer(data []byte) error {
	if len(data) >= MaxTransfer {
		return ErrTooLarge
	}
	p.transfer = p.newUpload(data, wire.Chunk{})
	p.sendChunks()
	return nil
}

// SendDesync sends a message about a desync, in place of any such before it. It goes
// beside a transfer, and first, since its check has a deadline.
func (p *Peer) SendDesync(data []byte) {
	p.desync = p.newUpload(data, wire.Chunk{Desync: true})
	p.sendChunks()
}

// SendBulk sends a run's message after any such before it, and keeps the data. The run bounds how many wait.
func (p *Peer) SendBulk(data []byte) {
	if p.link != nil {
		p.bulk = append(p.bulk, p.newUpload(data, wire.Chunk{Run: true}))
		p.sendChunks()
	}
}

// SendContent sends the reply to a fetch, in place of any such before it. It goes last.
func (p *Peer) SendContent(data []byte) {
	p.content = p.newUpload(data, wire.Chunk{Content: true})
	p.sendChunks()
}

// SendingContent reports whether one has yet to arrive.
func (p *Peer) SendingContent() bool { return p.content != nil }

// SendingTransfer reports whether one has yet to arrive.
func (p *Peer) SendingTransfer() bool { return p.transfer != nil }

// CancelTransfers stops sending a run's bulk, and expecting a transfer.
func (p *Peer) CancelTransfers() {
	p.transfer, p.bulk = nil, nil
	p.Transfer = nil
}

func (p *Peer) newUpload(data []byte, marks wire.Chunk) *upload {
	if p.link == nil {
		return nil
	}
	u := &upload{marks: marks, packed: make(chan []byte, 1), movedAt: p.endpoint.clock.Now}
	if len(data)+1 < worthDeflating {
		u.data = append([]byte{pack.Plain}, data...)
	} else {
		p.endpoint.background(func() { u.packed <- pack.Append(nil, data) })
	}
	return u
}

// sendChunks sends what the link has room for, and reports whether it takes nothing any more.
func (p *Peer) sendChunks() (stalled bool) {
	if p.advance(p.desync) {
		p.desync = nil
	}
	for len(p.bulk) > 0 && (p.advance(p.bulk[0]) || len(p.bulk) > 1 && p.bulk[0].allSent()) {
		p.bulk = slices.Delete(p.bulk, 0, 1) // the last stays until it has arrived, to show a stall
	}
	if p.advance(p.transfer) {
		p.transfer = nil
	}
	if p.advance(p.content) {
		p.content = nil
	}
	if p.link != nil && !p.hasChunks() {
		p.link.stream.pacer.RanDry(p.endpoint.clock.Wall)
	}
	return p.stalls(p.desync) || p.stalls(p.transfer) || p.stalls(p.content) || len(p.bulk) > 0 && p.stalls(p.bulk[0])
}

func (p *Peer) advance(u *upload) (arrived bool) {
	return u != nil && u.advance(p.link, p.endpoint.bulkShares())
}

func (p *Peer) stalls(u *upload) bool {
	return u != nil && p.endpoint.clock.Since(u.movedAt) >= uploadStall
}

func (p *Peer) hasChunks() bool {
	return p.transfer.hasChunks() || p.desync.hasChunks() || p.content.hasChunks() || slices.ContainsFunc(p.bulk, (*upload).hasChunks)
}

func (u *upload) hasChunks() bool { return u != nil && u.sent < len(u.data) }

func (u *upload) allSent() bool { return u.data != nil && !u.hasChunks() }

func (u *upload) advance(l *link, shares int) (arrived bool) {
	select {
	case u.data = <-u.packed:
	default:
	}
	for u.hasChunks() {
		room := l.bulkRoom(shares) - chunkOverhead
		if room <= 0 {
			break
		}
		chunk := u.marks
		chunk.Total, chunk.Offset = uint32(len(u.data)), uint32(u.sent)
		chunk.Data = u.data[u.sent:min(u.sent+room, len(u.data))]
		l.sendBulk(wire.Encode(chunk))
		u.sent += len(chunk.Data)
		u.end = l.stream.sender.Added()
	}
	if awaited := l.stream.sender.Awaited(); awaited != u.awaited {
		u.awaited, u.movedAt = awaited, l.clock.Now
	}
	return u.allSent() && u.awaited >= u.end
}

// Download is bulk data on its way here. The zero value is ready.
type Download struct {
	data  []byte
	total int
}

var errChunk = errors.New("a part of the snapshot is out of place")

// Progress returns the bytes that have come, and those that were announced.
func (d *Download) Progress() (received, total int) { return len(d.data), d.total }

// Add takes a chunk, and returns the data once it is whole. Memory follows what has
// come, never what the sender claims.
func (d *Download) Add(chunk wire.Chunk, limit int) (data []byte, whole bool, err error) {
	if chunk.Total > uint32(limit) {
		return nil, false, ErrTooLarge
	}
	if chunk.Offset == 0 {
		*d = Download{total: int(chunk.Total)}
	}
	next := chunk.Offset == uint32(len(d.data)) && int(chunk.Total) == d.total
	if !next || len(chunk.Data) == 0 || len(d.data)+len(chunk.Data) > d.total {
		return nil, false, errChunk
	}
	d.data = append(d.data, chunk.Data...)
	if len(d.data) < d.total {
		return nil, false, nil
	}
	data, err = pack.Unpack(d.data, limit)
	return data, err == nil, err
}
