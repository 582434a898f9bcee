package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

func (a *arena) partyOf(identity coop.Identity, options coop.HostOptions) party {
	p := a.Add(a.rules, coop.Options{Identity: identity})
	p.Host(options)
	a.Until("the party has a room", func() bool { return p.Lobby().Code != "" })
	return party{p}
}

func TestMatchmakingKeepsABlockedPlayerApartWhoeverWouldHost(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		ada, bo := newProfile(t, 1), newProfile(t, 2)
		blocked, blocker := a.partyOf(bo, coop.HostOptions{}), a.partyOf(ada, coop.HostOptions{})
		tie(t, ada, bo, profile.Blocked)
		keyless := a.party(1)
		a.search(duel, blocked, blocker)
		a.Advance(2 * time.Second)
		a.Network.RestartServer()
		a.Advance(30 * time.Second)
		for _, p := range []*player{blocked[0], blocker[0]} {
			assert.Empty(t, eventsOf[coop.Matched](p))
			assert.Equal(t, 1, latest[coop.Searching](p).Found, "nothing tells of the other")
		}
		blocked[0].CancelSearch()
		a.search(duel, keyless)
		a.Advance(2 * time.Second)
		assert.Empty(t, eventsOf[coop.Matched](keyless[0]), "it could be the blocked one")
		keyless[0].CancelSearch()

		other := a.partyOf(newProfile(t, 3), coop.HostOptions{})
		a.search(duel, other)
		a.playing(blocker[0], other[0])
	})
}

func TestAGuestsBlockHoldsForItsPartyAndForBackfill(t *testing.T) {
	a := newArena(t, rules.Resilient)
	ada, bo := newProfile(t, 1), newProfile(t, 2)
	friends := a.partyOf(newProfile(t, 3), coop.HostOptions{})
	guest := a.Add(a.rules, coop.Options{Identity: ada})
	guest.Join(string(friends[0].Lobby().Code), coop.JoinOptions{})
	a.together(friends[0], guest)
	tie(t, ada, bo, profile.Blocked)
	a.Advance(time.Second)

	trio := coop.Playlist{Players: 3, MinPlayers: 2, Patience: 2 * time.Second}
	blocked := a.partyOf(bo, coop.HostOptions{})
	a.search(trio, blocked, friends)
	a.playing(friends[0], guest)
	a.Advance(5 * time.Second)
	assert.Empty(t, eventsOf[coop.Matched](blocked[0]))

	tie(t, ada, bo, profile.NoTie)
	a.playing(friends[0], guest, blocked[0])
}

func TestFriendsAreSeenInAPublicRoomOnlyByConsent(t *testing.T) {
	a := newArena(t, 0)
	me, shown, shy, oneWay, private := newProfile(t, 1), newProfile(t, 2), newProfile(t, 3), newProfile(t, 4), newProfile(t, 5)
	for _, other := range []*profile.Profile{shown, shy, oneWay, private} {
		tie(t, me, other, profile.Friend)
		tie(t, other, me, profile.Friend)
	}
	tie(t, oneWay, me, profile.NoTie)
	tie(t, oneWay, shy, profile.Friend)
	room := a.partyOf(shy, coop.HostOptions{Public: true})[0].Lobby().Code
	a.partyOf(oneWay, coop.HostOptions{Public: true, ShowToFriends: true})
	a.partyOf(private, coop.HostOptions{ShowToFriends: true})
	friend := a.Add(a.rules, coop.Options{Identity: shown})
	friend.Join(string(room), coop.JoinOptions{ShowToFriends: true})
	a.Advance(time.Second)

	seenBy := func(identity coop.Identity) []signal.PublicRoom {
		request := a.Add(a.rules, coop.Options{Identity: identity}).BrowseFriends(0)
		a.Advance(time.Second)
		page, err := request.Poll()
		require.NoError(t, err)
		return page.Rooms
	}
	rooms := seenBy(me)
	require.Len(t, rooms, 1)
	assert.Equal(t, room, rooms[0].Code)
	assert.Equal(t, [][32]byte{shown.Key()}, rooms[0].Friends)
	assert.Empty(t, seenBy(impostor{me}))
	assert.Empty(t, seenBy(nil))

	friend.Leave()
	assert.Empty(t, seenBy(me))
}

// impostor claims a key that it cannot sign for.
type impostor struct{ *profile.Profile }

func (impostor) Sign([]byte) []byte { return make([]byte, 64) }
