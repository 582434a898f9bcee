package flow

import (
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/wire"
)

// message is what flows say to each other: a host's state, or with no Seq a guest's request.
type message struct {
	// Seq has the host's term above a count, so that a new host's are above all before.
	Seq   uint64 `cbor:"1,keyasint,omitempty"`
	State State  `cbor:"2,keyasint,omitempty"`
	Event Event  `cbor:"3,keyasint,omitempty"`
	// Left is the rest of a countdown.
	Left time.Duration `cbor:"4,keyasint,omitempty"`
	// Queued says that a search is among strangers.
	Queued    bool    `cbor:"5,keyasint,omitempty"`
	GuestsMay []Event `cbor:"6,keyasint,omitempty"`
	// Detail is that of the fault which led here.
	Detail string `cbor:"7,keyasint,omitempty"`
	// Total is the whole of a countdown.
	Total time.Duration `cbor:"8,keyasint,omitempty"`
}

const (
	termShift = 32
	// maxDetail keeps a message within [wire.MaxNote].
	maxDetail = 200
	// longestCountdown bounds what a guest accepts from its host.
	longestCountdown = time.Hour
)

func decodeMessage(data []byte) (m message, ok bool) {
	ok = len(data) <= wire.MaxNote && cbor.Unmarshal(data, &m) == nil
	return m, ok
}

// valid reports whether a host's message names a state that a room can share.
func (m message) valid() bool {
	shared := m.State.has(hosted) || m.State == StateMainMenu
	return shared && min(m.Left, m.Total) >= 0 && max(m.Left, m.Total) <= longestCountdown
}

// delegable keeps the requests that a host can leave to its guests.
func delegable(events []Event) (kept []Event) {
	for _, e := range []Event{EventPlay, EventParty, EventSearch, EventCancel, EventAbort, EventGo, EventReport, EventToLobby, EventRematch} {
		if slices.Contains(events, e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// clip cuts text between characters, and replaces what is not UTF-8.
func clip(text string) string {
	var kept []byte
	for _, r := range text {
		if len(kept) >= maxDetail {
			break
		}
		kept = append(kept, string(r)...)
	}
	return string(kept)
}
