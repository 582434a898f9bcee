package coop

import (
	"bytes"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Ties is for an [Identity] that knows its player's blocks and friends, as a profile does. A blocked
// player's messages are then dropped, and matchmaking keeps the two apart. It runs in the client's tick.
//
// Matchmaking keeps the two players' whole parties apart, in backfill too, and does not tell the
// blocked one. A player who has blocked anybody is also kept from players with no key, since one of
// those could be the blocked player.
type Ties interface {
	// Blocks reports whether a key is among Blocked.
	Blocks(key PlayerKey) bool
	// Blocked and Friends have at most 1,000 together.
	Blocked() []PlayerKey
	Friends() []PlayerKey
}

// tiesInterval is how often a seat looks for a change of them.
const tiesInterval = 500 * time.Millisecond

func (s *seat) blocks(key PlayerKey) bool {
	ties, ok := s.client.options.Identity.(Ties)
	return ok && key != PlayerKey{} && ties.Blocks(key)
}

// ties returns what the server is told, with no proof yet, or nil for a player with no key.
func (c *client) ties(key PlayerKey, withFriends bool) *signal.Ties {
	if key == (PlayerKey{}) {
		return nil
	}
	told := &signal.Ties{Key: key}
	own, ok := c.options.Identity.(Ties)
	if !ok {
		return told
	}
	blocked := own.Blocked()
	if len(blocked) > 0 {
		blocked = append([]PlayerKey{{}}, blocked...) // one with no key could be any of them
	}
	told.Blocked = tagsOf(blocked, signal.MaxTies)
	if withFriends {
		told.Friends = tagsOf(own.Friends(), signal.MaxTies-told.Blocked.Len())
	}
	return told
}

func tagsOf(keys []PlayerKey, most int) signal.Tags {
	tags := make([]signal.Tag, min(len(keys), most))
	for i := range tags {
		tags[i] = signal.TagOf(keys[i])
	}
	return signal.NewTags(tags)
}

// prove signs ties that have friends.
func (c *client) prove(ties *signal.Ties) *signal.Ties {
	if ties != nil && len(ties.Friends) > 0 {
		if rooms, ok := c.options.Rooms.(NamedRooms); ok {
			ties.Server = rooms.ServerName()
		}
		ties.Proof = c.options.Identity.Sign(ties.Text(c.spec.Name))
	}
	return ties
}

// shareTies tells the server of any change.
func (s *seat) shareTies() {
	s.tiesDue = s.clock.Now + tiesInterval
	now, told := s.client.ties(s.member.Player.Identity.Key, s.entry.showToFriends), s.server.Player.Ties
	if now == nil {
		return
	}
	same := told != nil && bytes.Equal(now.Blocked, told.Blocked) && bytes.Equal(now.Friends, told.Friends)
	if !same {
		s.server.SetTies(s.client.prove(now))
	}
}
