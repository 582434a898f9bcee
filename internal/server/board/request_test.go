package board

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

func soundTicket() Ticket {
	search := signal.Search{Serial: 1, Region: "r", Playlist: signal.Playlist{Name: "p", Players: 2, Teams: 1, MinPlayers: 2, TimeoutMs: 9}}
	return Ticket{Criteria{"g", 5, true, true, search}, []signal.Member{{ID: 1, Name: "n", Pick: "k"}}, 6, record.RoomID{7}, nil}
}

// These bytes are what released hubs post. They may gain fields, and never change.
func TestRequestsAreAsReleased(t *testing.T) {
	ticket := soundTicket()
	for _, c := range []struct {
		Request
		want string
	}{
		{Request{Proposal: &Proposal{true, []Party{{record.RoomID{1}, "a", 1, ticket}}}}, "a201500000000000000000000000000000000007a201f50281a4015001000000000000000000000000000000026161030104a401a5016167020503f504f505a3010103617204a501617002020301050207090281a3010102616e03616b0306045007000000000000000000000000000000"},
		{Request{Ticket: &Ticket{}, Opening: &Opening{Free: [16]uint8{1}}, Listing: &Listing{"g", "v", signal.PublicRoom{Code: "ABC234"}, nil}}, "a401500000000000000000000000000000000002a301a2016005a104a002f6030003a201a2016005a104a002500100000000000000000000000000000004a301616702617603a10166414243323334"},
		{Request{Unpin: listingKind, Found: 2, Release: 3, Assignment: &Assignment{4, []record.Reservation{{Member: 5, Seat: 6, Code: "ABC234", Team: 1}}, []byte{8}, "c"}}, "a50150000000000000000000000000000000000503060208a40104028186050650000000000000000000000000000000006641424332333401f40341080461630903"},
	} {
		assert.Equal(t, c.want, hex.EncodeToString(c.Encode()))
	}
	assert.EqualValues(t, 16, ticket.Criteria.Shard())
}

func TestARequestThatWouldBreakTheQueueIsUnsound(t *testing.T) {
	for name, spoil := range map[string]func(*Ticket){
		"no teams":   func(n *Ticket) { n.Criteria.Search.Playlist.Teams = 0 },
		"no members": func(n *Ticket) { n.Members = nil },
		"too many":   func(n *Ticket) { n.Members = make([]signal.Member, 3) },
	} {
		ticket := soundTicket()
		assert.True(t, (&Request{Ticket: &ticket}).sound())
		spoil(&ticket)
		assert.False(t, (&Request{Ticket: &ticket}).sound(), name)
		assert.False(t, (&Request{Proposal: &Proposal{Parties: []Party{{Ticket: ticket}}}}).sound(), name)
	}
	assert.False(t, (&Request{Proposal: &Proposal{}}).sound())
	assert.False(t, (&Request{Opening: &Opening{soundTicket().Criteria, [16]uint8{3}, nil}}).sound())
}
