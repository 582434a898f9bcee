package player

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/signal"
)

func (w *world) browse(p *page, more bool) (rooms *Rooms) {
	p.hidden = true // its news is read here
	p.Browse(more)
	w.until("a page of rooms", func() bool {
		rooms = p.Update(Input{}).Rooms
		return rooms != nil
	})
	return rooms
}

func TestRoomsAreBrowsedAPageAtATime(t *testing.T) {
	w := newWorld(t)
	host := w.open(demo.Rules{}, Request{Name: "Ada", Public: true, Title: " Night\u202E owls\n", Password: "swordfish"})
	w.until("the room", func() bool { return host.lobby.Public })
	for range signal.PageSize {
		w.network.NewEndpoint().Dial().Send(signal.Create{
			Version: signal.Version, Game: host.game.Spec().Name, GameVersion: host.game.Spec().Version,
			Listing: signal.Listing{Public: true, Info: []byte("\xff\x00junk")},
		})
	}
	seeker := w.open(demo.Rules{}, Request{Code: string(host.lobby.Code)})
	w.until("the refusal", func() bool { return seeker.failure != nil })
	assert.Equal(t, signal.WrongPassword, seeker.failure.Cause)

	first := w.browse(seeker, false)
	require.Len(t, first.Rooms, signal.PageSize)
	assert.True(t, first.More)
	assert.Equal(t, "junk", first.Rooms[0].Title)
	want := Room{Code: host.lobby.Code, Title: "Night owls", Host: "Ada", Players: 1, MaxPlayers: 16, HasPassword: true}
	assert.Equal(t, &Rooms{Rooms: []Room{want}}, w.browse(seeker, true))

	w.network.SetServerDown(true)
	assert.Equal(t, "the server could not be reached", w.browse(seeker, false).Problem)
}
