package record

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// maxSpans bounds a record. Each restart that a newcomer follows adds a span.
const maxSpans = 16

// IDSet is the member ids that a room is known to have given, in rising spans.
// One that is in it and not among the members has ended, so a record need not
// list those who were kicked. It is never changed in place.
type IDSet []span

type span struct {
	_           struct{} `cbor:",toarray"`
	First, Last signal.MemberID
}

// Has reports whether an id has been given.
func (s IDSet) Has(id signal.MemberID) bool {
	return slices.ContainsFunc(s, func(sp span) bool { return sp.First <= id && id <= sp.Last })
}

// Last returns the highest id, or zero.
func (s IDSet) Last() signal.MemberID {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].Last
}

// With returns the set with one more id.
func (s IDSet) With(id signal.MemberID) IDSet { return s.Union(IDSet{{First: id, Last: id}}) }

// Union returns the ids of both sets. Past maxSpans the oldest gaps count as given.
func (s IDSet) Union(more IDSet) IDSet {
	all := slices.Concat(s, more)
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.First, b.First) })
	union := all[:0]
	for _, sp := range all {
		if len(union) > 0 && sp.First-1 <= union.Last() {
			union[len(union)-1].Last = max(union.Last(), sp.Last)
		} else {
			union = append(union, sp)
		}
	}
	if extra := len(union) - maxSpans; extra > 0 {
		union[extra].First = union[0].First
		union = union[extra:]
	}
	return union
}

func (s IDSet) sound() bool {
	var last signal.MemberID
	for _, sp := range s {
		if sp.First <= last || sp.Last < sp.First {
			return false
		}
		last = sp.Last
	}
	return len(s) <= maxSpans
}
