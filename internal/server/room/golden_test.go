package room_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/signal"
)

func TestATokenAndARecordOfVersion1BringTheirRoomBack(t *testing.T) {
	stored := golden.Messages(t, "testdata/seat1.hex", func() [][]byte {
		w := newWorld(t, 0)
		host := w.open(signal.Create{Name: "Ada", GraceSeconds: 120, Migrate: true, Listing: signal.Listing{Info: []byte("caves")}})
		guest := w.join(host, "Bob")
		host.say(signal.Lock{Locked: true})
		return [][]byte{[]byte(guest.welcome.Code), []byte(guest.welcome.Token), guest.record}
	})
	w := newWorld(t, 0)
	w.reboot()
	guest := w.connect().say(signal.Join{Version: 1, Game: "g", Code: signal.Code(stored[0]), Token: signal.Token(stored[1]), Claim: 1, Record: stored[2]})
	assert.EqualValues(t, 2, guest.welcome.Self)
	assert.Equal(t, []string{"Ada", "Bob"}, guest.names())
	assert.True(t, guest.roster.Locked)
	assert.Equal(t, "caves", string(guest.roster.Listing.Info))
}
