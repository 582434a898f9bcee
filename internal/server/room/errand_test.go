package room

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func soundTicket() ticketNotice {
	search := signal.Search{Serial: 1, Region: "r", Playlist: signal.Playlist{Name: "p", Players: 2, Teams: 1, MinPlayers: 2, TimeoutMs: 9}}
	return ticketNotice{quest{"g", 5, true, true, search}, []signal.Member{{ID: 1, Name: "n", Pick: "k"}}, 6, roomID{7}}
}

// These bytes are what released hubs post. They may gain fields, and never change.
func TestErrandsAreAsReleased(t *testing.T) {
	ticket := soundTicket()
	for _, c := range []struct {
		errand
		want string
	}{
		{errand{Lineup: &lineup{true, []entrant{{roomID{1}, "a", 1, ticket}}}}, "a201500000000000000000000000000000000007a201f50281a4015001000000000000000000000000000000026161030104a401a5016167020503f504f505a3010103617204a501617002020301050207090281a3010102616e03616b0306045007000000000000000000000000000000"},
		{errand{Ticket: &ticketNotice{}, Opening: &openingNotice{Free: [16]uint8{1}}, Listing: &listingNotice{"g", "v", signal.PublicRoom{Code: "ABC234"}}}, "a401500000000000000000000000000000000002a301a2016005a104a002f6030003a201a2016005a104a002500100000000000000000000000000000004a301616702617603a10166414243323334"},
		{errand{Unpin: listingKind, Found: 2, Release: 3, Placing: &placing{4, []outing{{Member: 5, Seat: 6, Code: "ABC234", Team: 1}}, []byte{8}, "c"}}, "a50150000000000000000000000000000000000503060208a40104028186050650000000000000000000000000000000006641424332333401f40341080461630903"},
	} {
		assert.Equal(t, c.want, hex.EncodeToString(c.encode()))
	}
	assert.EqualValues(t, 16, ticket.Quest.desk())
}

func TestAnErrandThatWouldBreakTheQueueIsUnsound(t *testing.T) {
	for name, spoil := range map[string]func(*ticketNotice){
		"no teams":   func(n *ticketNotice) { n.Quest.Search.Playlist.Teams = 0 },
		"no members": func(n *ticketNotice) { n.Members = nil },
		"too many":   func(n *ticketNotice) { n.Members = make([]signal.Member, 3) },
	} {
		ticket := soundTicket()
		assert.True(t, (&errand{Ticket: &ticket}).sound())
		spoil(&ticket)
		assert.False(t, (&errand{Ticket: &ticket}).sound(), name)
		assert.False(t, (&errand{Lineup: &lineup{Parties: []entrant{{Ticket: ticket}}}}).sound(), name)
	}
	assert.False(t, (&errand{Lineup: &lineup{}}).sound())
	assert.False(t, (&errand{Opening: &openingNotice{soundTicket().Quest, [16]uint8{3}}}).sound())
}
