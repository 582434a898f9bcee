package match

import (
	"bytes"
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// spare is how many more companions a ticket looks at in a pool with blocks, since some may not meet each other.
const spare = 4

// Member is one of a party or a run, and those whom it will not play with.
type Member struct {
	Tag     signal.Tag  `cbor:"1,keyasint,omitempty"`
	Blocked signal.Tags `cbor:"2,keyasint,omitempty"`
}

func (m Member) equal(other Member) bool {
	return m.Tag == other.Tag && bytes.Equal(m.Blocked, other.Blocked)
}

func anyBlocks(members []Member) bool {
	return slices.ContainsFunc(members, func(m Member) bool { return len(m.Blocked) > 0 })
}

// keptApart reports whether a member of either has blocked one of the other.
func keptApart(a, b *entry) bool { return a.blocksOneOf(b) || b.blocksOneOf(a) }

func (e *entry) blocksOneOf(other *entry) bool {
	return e.blocks && slices.ContainsFunc(e.members, func(own Member) bool {
		return slices.ContainsFunc(other.members, func(m Member) bool { return own.Blocked.Has(m.Tag) })
	})
}
