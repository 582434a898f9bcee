// Package fetch brings a guest the host's content, by hash. The guest asks for a set's listing,
// looks in what it has, and with its player's consent asks for the rest in batches. It checks
// each file before it keeps it, and keeps none under a name.
package fetch

import (
	"encoding/binary"
	"errors"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/wire"
)

const (
	// MaxFile is the size in bytes of the largest file, which must fit one transfer.
	MaxFile = 60 << 20
	// maxListing is that of the largest listing, and batchSize what a request asks for, unless one file is more.
	maxListing, batchSize = 16 << 20, 1 << 20
	// A reply is the number of its request, and then the listing, or the files one after another.
	numberSize = 4
)

// Reply answers a request for a set. It returns nil for one that asks for too much.
func Reply(r wire.Fetch, set *content.Set) []byte {
	reply := binary.LittleEndian.AppendUint32(nil, r.Number)
	size := 0
	for i, f := range set.Listing() {
		switch {
		case r.Files == nil:
			reply = append(binary.AppendUvarint(reply, uint64(len(f.Name))), f.Name...)
			reply = append(binary.AppendUvarint(reply, uint64(f.Size)), f.Hash[:]...)
		case i/8 < len(r.Files) && r.Files[i/8]>>(i%8)&1 != 0:
			size += f.Size
			if size > MaxFile {
				return nil
			}
			data, _ := set.Bytes(f.Name) // it is listed
			reply = append(reply, data...)
		}
	}
	return reply
}

var errListing = errors.New("its listing is unreadable")

func readListing(data []byte) (listing []content.File, err error) {
	number := func(most int) int {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > uint64(most) {
			data, err = nil, errListing
			return 0
		}
		data = data[size:]
		return int(n)
	}
	take := func(n int) (field []byte) {
		if n > len(data) {
			data, err = nil, errListing
			return make([]byte, len(content.Hash{}))
		}
		field, data = data[:n], data[n:]
		return field
	}
	for len(data) > 0 {
		name := string(take(number(len(data))))
		listing = append(listing, content.File{Name: name, Size: number(1<<31 - 1), Hash: content.Hash(take(len(content.Hash{})))})
	}
	if err != nil {
		return nil, err
	}
	return listing, content.CheckListing(listing)
}
