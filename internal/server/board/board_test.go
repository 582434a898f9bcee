package board

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

func listing(room byte) Request {
	return Request{Room: record.RoomID{room}, Listing: &Listing{Game: "g", Line: signal.PublicRoom{Players: room}}}
}

func ticketOf(room byte) Request {
	return Request{Room: record.RoomID{room}, Ticket: new(soundTicket())}
}

func listed(b *Board) (rooms []byte) {
	for _, line := range b.Page(signal.List{Game: "g"}).Rooms {
		rooms = append(rooms, line.Players)
	}
	return rooms
}

// proposals works at a time, and returns where each proposal went.
func proposals(b *Board, now time.Duration) (to []Address) {
	b.Work(now, func(a Address, r Request) {
		if r.Proposal != nil {
			to = append(to, a)
		}
	})
	return to
}

func TestOnlyInAClusterDoesANoticeNeedRepeating(t *testing.T) {
	for clustered, want := range map[bool][]byte{false: {2, 1}, true: {1}} {
		b := New(0, clustered)
		b.Pin(0, "a", listing(1))
		b.Pin(0, "a", listing(2))
		b.Pin(RepeatEvery, "a", listing(1))
		_, waits := b.Next()
		assert.Equal(t, clustered, waits)
		proposals(b, noticeLife)
		assert.Equal(t, want, listed(b))
	}
}

func TestANodeTakesDownOnlyItsOwnNotices(t *testing.T) {
	b := New(0, true)
	b.Pin(0, "a", listing(1))
	b.Pin(0, "a", listing(2))
	b.Pin(0, "b", listing(2)) // the room has moved
	b.Unpin("a", record.RoomID{2}, listingKind)
	b.UnpinAll("a")
	assert.Equal(t, []byte{2}, listed(b))
}

func TestAMatchedTicketQueuesAgainOnlyOnceItsPartyCouldHaveHeard(t *testing.T) {
	b := New(0, true)
	repeat := func(now time.Duration) []Address {
		b.Pin(now, "a", ticketOf(1))
		b.Pin(now, "b", ticketOf(2))
		return proposals(b, now+time.Second)
	}
	require.Equal(t, []Address{{Node: "a", Opens: true}}, repeat(0))
	assert.Empty(t, repeat(time.Second))
	assert.Len(t, repeat(time.Second+ignoreFor), 1)
}

func TestTicketsMeetWhateverTheirSerialsButOnlyWithEqualCriteria(t *testing.T) {
	for name, change := range map[string]func(*Criteria){
		"serial":      func(c *Criteria) { c.Search.Serial++ },
		"game":        func(c *Criteria) { c.Game = "h" },
		"grace":       func(c *Criteria) { c.Grace++ },
		"region":      func(c *Criteria) { c.Search.Region = "s" },
		"fingerprint": func(c *Criteria) { c.Search.Fingerprint = []byte{1} },
		"settings":    func(c *Criteria) { c.Search.Playlist.Settings = []byte{1} },
	} {
		b, other := New(0, false), ticketOf(2)
		change(&other.Ticket.Criteria)
		b.Pin(0, "", ticketOf(1))
		b.Pin(0, "", other)
		assert.Equal(t, name == "serial", len(proposals(b, time.Second)) == 1, name)
	}
}
