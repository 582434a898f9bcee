package player

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/progress"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// visitor is a page with a profile of its own, and no seat.
func (w *world) visitor() *page {
	p := w.open(demo.Rules{}, Request{Alone: true})
	p.Leave()
	kept, err := profile.Open(w.t.Context(), profiletest.NewStore(), profile.Options{})
	require.NoError(w.t, err)
	w.t.Cleanup(func() { assert.NoError(w.t, kept.Close()) })
	p.Progress.Use(kept)
	return p
}

// gather seats pages in the lobby of the first.
func (w *world) gather(hosting Request, pages ...*page) (code string) {
	host := pages[0]
	host.Sit(hosting)
	w.until("a code", func() bool { return host.lobby.Code != "" })
	for i, guest := range pages[1:] {
		guest.Sit(Request{Name: "Grace", Code: string(host.lobby.Code)})
		w.until("a link", func() bool { return len(host.lobby.Members) == i+2 && host.lobby.Members[i+1].Linked })
	}
	return string(host.lobby.Code)
}

func (w *world) untilFailure(p *page, title string) {
	w.until("a failure", func() bool { return p.failure != nil })
	assert.Equal(w.t, title, p.failure.Title, p.failure.Detail)
	p.failure = nil
}

func TestAReportPaysAndItsPurchaseEntersTheRematch(t *testing.T) {
	w := newWorld(t)
	host, guest, quitter := w.visitor(), w.visitor(), w.visitor()
	w.gather(Request{Steps: 30}, host, guest, quitter)
	host.Start()
	w.untilScreen("match", quitter)
	quitter.Ask(flow.EventAbandon)
	w.untilScreen("report", host, guest, quitter)
	assert.Nil(t, quitter.standing.Payout)
	assert.Zero(t, quitter.standing.Runs)
	assert.Len(t, quitter.standing.Others, 2)
	assert.EqualValues(t, 10, guest.standing.Payout.Coins)
	assert.Contains(t, host.standing.Others, progress.Other{Key: guest.Progress.Key().String(), Name: "Grace"})

	require.NoError(t, guest.Progress.Buy())
	host.Ask(flow.EventRematch)
	w.until("the second report", func() bool { return len(host.results) == 2 && len(guest.results) == 2 })
	heroes := host.Client.Debug().State.Heroes
	assert.Equal(t, []uint8{0, 1}, []uint8{heroes[0].Loadout.Vigor, heroes[1].Loadout.Vigor})
	assert.Equal(t, []int64{2, 10}, []int64{guest.standing.Runs, guest.standing.Coins})
}

func TestABlockInTheLobbyPutsOutAndKeepsOutUntilItIsLifted(t *testing.T) {
	w := newWorld(t)
	host, guest := w.visitor(), w.visitor()
	code, key := w.gather(Request{}, host, guest), guest.Progress.Key()
	assert.Equal(t, []string{"", key.String()}, []string{host.lobby.Members[0].Key, host.lobby.Members[1].Key})
	require.NoError(t, host.Block(key, "Grace"))
	w.untilFailure(guest, "The host removed you")
	guest.Sit(Request{Code: code})
	w.untilFailure(guest, "The host does not let you in")

	require.NoError(t, host.Progress.Unblock(key))
	guest.Sit(Request{Code: code})
	w.until("a link", func() bool { return len(host.lobby.Members) == 2 && host.lobby.Members[1].Linked })
	host.Start()
	w.until("the run", func() bool { return guest.hud != nil && len(host.company.Guests) == 1 })
	host.Client.Kick(host.company.Guests[0].ID)
	w.untilFailure(guest, "The host removed you")
}

func TestANewHostsBlocksHoldAndItIsPaidOnce(t *testing.T) {
	w := newWorld(t)
	host, heir, blocked := w.visitor(), w.visitor(), w.visitor()
	require.NoError(t, heir.Block(blocked.Progress.Key(), ""))
	code := w.gather(Request{Steps: 180}, host, heir)
	host.Start()
	w.until("the run", func() bool { return heir.hud != nil })
	host.Leave()
	w.until("a new host", func() bool { return heir.company.Hosting })
	blocked.Sit(Request{Code: code})
	w.untilFailure(blocked, "The host does not let you in")
	w.untilScreen("report", heir)
	assert.Equal(t, []int64{0, 1}, []int64{host.Progress.Summary().Runs, heir.standing.Runs})
}

func TestQuickPlayKeepsABlockedPlayerApart(t *testing.T) {
	w := newWorld(t)
	host, stranger := w.visitor(), w.visitor()
	require.NoError(t, host.Block(stranger.Progress.Key(), ""))
	host.Sit(Request{Quick: true})
	w.until("the search", func() bool { return host.stage.Found == 1 })
	stranger.Sit(Request{Quick: true})
	w.until("far past the patience", func() bool { return stranger.stage.Seconds == 40 })
	for _, p := range []*page{host, stranger} {
		assert.Equal(t, 1, p.stage.Found)
		assert.Nil(t, p.failure)
	}
}

func TestAKickedGuestStaysOutOfThatRoomAlone(t *testing.T) {
	w := newWorld(t)
	host, guest := w.visitor(), w.visitor()
	code := w.gather(Request{}, host, guest)
	host.Kick(host.lobby.Members[1].ID)
	w.untilFailure(guest, "The host removed you")
	guest.Sit(Request{Code: code})
	w.untilFailure(guest, "The host does not let you in")
	host.lobby = Lobby{}
	w.gather(Request{}, host, guest)
}

func TestAFriendsRoomIsListedByConsent(t *testing.T) {
	w := newWorld(t)
	ada, grace := w.visitor(), w.visitor()
	require.NoError(t, ada.Progress.Befriend(grace.Progress.Key(), "Grace"))
	require.NoError(t, grace.Progress.Befriend(ada.Progress.Key(), "Countess"))
	for _, consents := range []bool{false, true} {
		ada.lobby = Lobby{}
		w.gather(Request{Public: true, ShowToFriends: consents}, ada)
		w.clock.Advance(2 * time.Second)
		grace.Browse(false)
		w.clock.Advance(time.Second)
		var friends []string
		for _, room := range grace.Update(Input{}).FriendsRooms.Rooms {
			friends = append(friends, room.Friends...)
		}
		assert.Equal(t, consents, slices.Equal(friends, []string{"Countess"}), friends)
	}
}
