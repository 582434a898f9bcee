package natsdb

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

const logFormat = 1

// sequence is a message's place in the stream, from 1.
type sequence uint64

// recordID is random. A chain of them shows that a replica has read this log and no other.
type recordID uint64

// record is a message of the log: a transaction, or a part of one that is too large for a
// message. A transaction counts only if all of its parts follow each other.
type record struct {
	sequence     sequence
	id, previous recordID
	// after is where the log ended for the record's writer.
	after sequence
	// floor is the oldest record that the rows still need, or zero for this one.
	floor       sequence
	first, last bool
	// changes are pairs of a key and a value, which is empty for a deletion.
	changes []byte
}

const (
	firstPart = 1 << iota
	lastPart
)

// isVoid reports whether a record lost a race, and so counts for nothing. NATS should have refused
// it, but a cluster of NATS 2.9 checks the expected sequence only before it replicates a message.
func (r record) isVoid() bool { return r.after+1 != r.sequence }

func (r record) start() sequence { return cmp.Or(r.floor, r.sequence) }

func (r record) encode() []byte {
	var parts byte
	if r.first {
		parts |= firstPart
	}
	if r.last {
		parts |= lastPart
	}
	b := binary.AppendUvarint(nil, logFormat)
	for _, n := range []uint64{uint64(r.id), uint64(r.previous), uint64(r.after), uint64(r.floor)} {
		b = binary.AppendUvarint(b, n)
	}
	return wire.Bytes(append(b, parts), r.changes)
}

func parseRecord(at sequence, data []byte) (record, error) {
	in := wire.Reader{Rest: data}
	format := in.Uint()
	if format > logFormat {
		return record{}, fmt.Errorf("%w: the log in NATS has format %d, and this build reads %d", profile.ErrNewer, format, logFormat)
	}
	r := record{sequence: at, id: recordID(in.Uint()), previous: recordID(in.Uint())}
	r.after, r.floor = sequence(in.Uint()), sequence(in.Uint())
	parts := in.Byte()
	r.first, r.last = parts&firstPart != 0, parts&lastPart != 0
	r.changes = in.Bytes()
	if !in.Whole() || format == 0 || r.floor > at {
		return record{}, damaged(at)
	}
	return r, nil
}

func damaged(at sequence) error {
	return fmt.Errorf("%w: message %d of the log in NATS cannot be read", profile.ErrDamaged, at)
}

// split returns the parts of a transaction, of which there is at least one.
func split(changes []byte, size int) (parts []record) {
	for first, last := true, false; !last; first = false {
		n := min(len(changes), size)
		last = n == len(changes)
		parts = append(parts, record{first: first, last: last, changes: changes[:n]})
		changes = changes[n:]
	}
	return parts
}

func appendChange(changes []byte, key string, value []byte) []byte {
	return wire.Bytes(wire.Text(changes, key), value)
}

// eachChange reports whether all of the changes could be read.
func eachChange(changes []byte, each func(key, value []byte)) bool {
	in := wire.Reader{Rest: changes}
	for len(in.Rest) > 0 {
		each(in.Bytes(), in.Bytes())
	}
	return !in.Failed
}
