package kv

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// The keys of rows that belong to no player.
const (
	formatKey  = "format"
	secretKey  = "secret"
	ownedKey   = "owned"
	usageKey   = "usage"
	crewPrefix = "c"
)

// The kinds of a player's rows.
const (
	balanceRow    = "b"
	crewRow       = "c"
	digestsRow    = "d"
	entryRow      = "e"
	headRow       = "h"
	invitationRow = "i"
	journalRow    = "j"
	leaseRow      = "l"
	movedRow      = "m"
	sizeRow       = "s"
	unsentRow     = "u"
	writerRow     = "w"
)

func keyOf(player coop.PlayerKey, kind, rest string) string {
	return "p" + string(player[:]) + kind + rest
}

// rows is a transaction whose values carry checksums. It keeps its first error, after which
// it reads nothing. Writes are held back and made in order, which a B-tree takes far faster.
type rows struct {
	tx      Tx
	written map[string][]byte
	// undo, unless nil, is told what each row was before it is first written.
	undo map[string]earlier
	// work counts the bytes that were put, and fails the transaction above a mostWork that is not zero.
	work, mostWork int64
	err            error
}

var errNotEmpty = errors.New("there is a row")

// transact runs fn on a database of this format, or on an empty one.
func (s *Store) transact(ctx context.Context, writable bool, fn func(*rows) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.db.Transact(ctx, writable, func(tx Tx) error {
		r := &rows{tx: tx, written: map[string][]byte{}, mostWork: s.quota.mostWork()}
		fresh := r.checkFormat()
		if r.err != nil {
			return r.err
		}
		if err := fn(r); r.err == nil && err != nil {
			return err
		}
		if err := s.quota.meter(ctx, r); r.err == nil && err != nil {
			return err
		}
		if fresh && len(r.written) > 0 {
			r.put(formatKey, binary.AppendUvarint(nil, wire.Format))
		}
		return r.flush()
	})
}

func (r *rows) checkFormat() (fresh bool) {
	value := r.get(formatKey)
	if value == nil && r.err == nil {
		r.err = r.tx.Scan(nil, func(_, _ []byte) error { return errNotEmpty })
		if errors.Is(r.err, errNotEmpty) {
			r.err = fmt.Errorf("%w: it has rows, and no version", profile.ErrDamaged)
		}
		return true
	}
	if format := (&wire.Reader{Rest: value}).Uint(); format > wire.Format {
		r.err = fmt.Errorf("%w: it has format %d, and this build reads %d", profile.ErrNewer, format, wire.Format)
	} else if format == 0 {
		r.damaged(formatKey)
	}
	return false
}

func (r *rows) damaged(key string) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: the row %q is missing or fails its check", profile.ErrDamaged, key)
	}
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

func (r *rows) unseal(key, sealed []byte) []byte {
	end := len(sealed) - crc32.Size
	if end <= 0 || binary.BigEndian.Uint32(sealed[end:]) != checksum(key, sealed[:end]) {
		r.damaged(string(key))
		return nil
	}
	return bytes.Clone(sealed[:end])
}

// get returns a row's value, or nil.
func (r *rows) get(key string) (value []byte) {
	if value, ok := r.written[key]; ok || r.err != nil {
		return value
	}
	value, r.err = r.tx.Get([]byte(key))
	if r.err != nil || value == nil {
		return nil
	}
	return r.unseal([]byte(key), value)
}

// read decodes a row, if it is there. decode must use all of it.
func (r *rows) read(key string, decode func(*wire.Reader)) bool {
	value := r.get(key)
	if value != nil {
		r.decode(key, value, decode)
	}
	return value != nil
}

func (r *rows) decode(key string, value []byte, decode func(*wire.Reader)) {
	reader := wire.Reader{Rest: value}
	decode(&reader)
	if !reader.Whole() {
		r.damaged(key)
	}
}

// scan gives the rest of the key and the value of each row under a prefix, as they were
// when the transaction began.
func (r *rows) scan(prefix string, each func(rest string, value []byte)) {
	if r.err != nil {
		return
	}
	r.err = r.tx.Scan([]byte(prefix), func(key, sealed []byte) error {
		if value := r.unseal(key, sealed); value != nil {
			each(string(key[len(prefix):]), value)
		}
		return r.err
	})
}

// put writes a row, or with an empty value deletes it.
func (r *rows) put(key string, value []byte) {
	if len(value) == 0 {
		value = nil
	}
	if _, noted := r.undo[key]; r.undo != nil && !noted {
		_, written := r.written[key]
		r.undo[key] = earlier{r.get(key), written}
	}
	r.written[key] = value
	r.spend(rowWork + len(value))
}

// clear deletes the rows under a prefix.
func (r *rows) clear(prefix string) {
	r.spend(len(r.written) * rowWork / 8)
	for key := range r.written {
		if strings.HasPrefix(key, prefix) {
			r.written[key] = nil
		}
	}
	r.scan(prefix, func(rest string, _ []byte) { r.put(prefix+rest, nil) })
}

func (r *rows) flush() error {
	for _, key := range slices.Sorted(maps.Keys(r.written)) {
		switch key, value := []byte(key), r.written[key]; {
		case r.err != nil:
		case value == nil:
			r.err = r.tx.Delete(key)
		default:
			r.err = r.tx.Put(key, binary.BigEndian.AppendUint32(slices.Clip(value), checksum(key, value)))
		}
	}
	return r.err
}
