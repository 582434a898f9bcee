package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/signal"
)

func search(players uint8) signal.Search {
	return signal.Search{Serial: 1, Playlist: signal.Playlist{Name: "p", Players: players, Teams: 1, MinPlayers: players, TimeoutMs: 600_000}}
}

func (w *world) list(s *server) (codes []signal.Code) {
	for from := signal.Cursor(0); ; {
		pages := all[signal.Page](w.enter(s, signal.List{Version: signal.Version, Game: "g", From: from}))
		if len(pages) == 0 {
			return nil
		}
		for _, line := range pages[0].Rooms {
			codes = append(codes, line.Code)
		}
		if from = pages[0].Next; from == 0 {
			return codes
		}
	}
}

func TestThePublicListHasEveryNodesRooms(t *testing.T) {
	w := newWorld(t, 1, 3)
	public := classic
	public.Listing.Public = true
	var codes []signal.Code
	for i := range 2*signal.PageSize + 1 {
		codes = append(codes, w.enter(w.servers[i%3], public).Code)
	}
	w.enter(w.servers[1], classic)
	w.run(time.Minute)
	for _, s := range w.servers {
		assert.ElementsMatch(t, codes, w.list(s))
	}
	w.clients[1].say(signal.Lock{Locked: true})
	w.clients[2].leave()
	w.run(10 * beat)
	codes = append(codes[3:], codes[0])
	assert.ElementsMatch(t, codes, w.list(w.servers[2]))

	require.Equal(t, w.servers[0].config.ID, w.servers[1].owners.byShard[board.ListShard("g", "")].id)
	w.servers[0].kill()
	w.run(recoveryLimit)
	assert.ElementsMatch(t, codes, w.list(w.servers[2]))
}

func TestANoticeThatIsNotRepeatedFades(t *testing.T) {
	w := newWorld(t, 1, 2)
	public := classic
	public.Listing.Public = true
	w.list(w.servers[0])
	w.enter(w.servers[1], public)
	w.run(time.Second)
	require.Len(t, w.list(w.servers[0]), 1)
	w.servers[1].hub.Reset() // as if the word to take it down was lost
	w.run(10 * time.Second)
	assert.Empty(t, w.list(w.servers[0]))
}

// goToMatch takes each member's seat in its match, through some node.
func (w *world) goToMatch(limit time.Duration, members ...*client) (seats []*client) {
	w.Helper()
	for _, c := range members {
		w.within(limit, "a match is found", func() bool { return len(all[signal.Found](c)) > 0 })
		found, living := all[signal.Found](c)[0], w.living()
		join := joining(found.Code)
		join.Token, join.Record = found.Token, found.Record
		seats = append(seats, w.enter(living[w.random.IntN(len(living))], join))
	}
	return seats
}

func TestPartiesOnDifferentNodesMeet(t *testing.T) {
	w := newWorld(t, 1, 3)
	a, b, c := w.servers[0], w.servers[1], w.servers[2]
	elsewhere := w.enter(a, resilient)
	elsewhere.say(search(9)) // makes a node that has none of the match the owner of the queue
	w.run(time.Second)
	pair, first, second := w.gather(resilient, b, c), w.enter(c, resilient), w.enter(b, resilient)
	for _, host := range []*client{pair[0], first} {
		host.say(search(4))
		w.run(time.Second)
	}
	progress := all[signal.Progress](pair[1])
	assert.EqualValues(t, 3, progress[len(progress)-1].Found)
	second.say(search(4))
	seats := w.goToMatch(time.Second, pair[0], pair[1], first, second)
	w.awaitWhole(time.Second, seats...)
	assert.Equal(t, seats[0].Self, seats[0].Host)
	assert.Equal(t, []*server{b}, w.owners(seats[0].Code), "where its oldest party is")

	seats[0].say(signal.Start{})
	seats[3].leave()
	late := w.enter(a, resilient)
	late.say(search(4))
	w.awaitWhole(time.Second, append(seats[:3], w.goToMatch(time.Second, late)...)...)
	assert.True(t, all[signal.Found](late)[0].Running)
}

func TestBlocksHoldAcrossNodes(t *testing.T) {
	w := newWorld(t, 1, 3)
	blocked, blocker, other := w.enter(w.servers[0], resilient), w.enter(w.servers[1], resilient), w.enter(w.servers[2], resilient)
	tags := []signal.Tag{signal.TagOf([32]byte{1})}
	for len(tags) < signal.MaxTies {
		tags = append(tags, signal.Tag(len(tags)))
	}
	blocked.say(signal.Ties{Key: [32]byte{1}})
	blocker.say(signal.Ties{Key: [32]byte{2}, Blocked: signal.NewTags(tags)})
	for _, c := range []*client{blocked, blocker} {
		c.say(search(2))
		w.run(5 * time.Second)
	}
	assert.Empty(t, all[signal.Found](blocked))

	blocked.say(signal.Cancel{Serial: 1})
	w.run(time.Second)
	other.say(search(2))
	w.awaitWhole(time.Second, w.goToMatch(time.Second, blocker, other)...)
}

func TestAPartyThatCancelsTooLateGivesItsSeatBack(t *testing.T) {
	w := newWorld(t, 1, 2)
	stays, cancels := w.enter(w.servers[0], resilient), w.enter(w.servers[1], resilient)
	stays.say(search(2))
	w.run(time.Second)
	cancels.say(search(2))
	w.run(4 * beat)
	w.servers[1].paused = true
	w.within(time.Second, "the match opens", func() bool { rooms, _ := w.servers[0].Counts(); return rooms == 2 })
	cancels.say(signal.Cancel{Serial: 1})
	last := len(w.servers[1].inbox) - 1
	w.servers[1].inbox = append(w.servers[1].inbox[last:], w.servers[1].inbox[:last]...)
	w.servers[1].paused = false
	w.awaitWhole(time.Second, w.goToMatch(time.Second, stays)...)
	assert.Equal(t, signal.OutcomeCancelled, cancels.Search.Outcome)
	assert.Empty(t, all[signal.Found](cancels))
}

func TestASearchOutlivesItsQueuesOwner(t *testing.T) {
	w := newWorld(t, 1, 3)
	first, second := w.enter(w.servers[0], resilient), w.enter(w.servers[1], resilient)
	first.say(search(3))
	w.run(time.Second)
	second.say(search(3))
	w.run(time.Second)
	w.servers[0].kill()
	third := w.enter(w.servers[2], resilient)
	third.say(search(3))
	w.awaitWhole(time.Second, w.goToMatch(recoveryLimit, first, second, third)...)
}

func TestACrowdIsMatchedOnceEach(t *testing.T) {
	w := newWorld(t, 1, 3)
	for i := range 300 {
		w.enter(w.servers[i%3], resilient)
	}
	for _, c := range w.clients {
		c.say(search(2))
	}
	w.run(2 * time.Second)
	players := map[signal.Code]int{}
	for _, c := range w.clients {
		require.Len(t, all[signal.Found](c), 1)
		players[all[signal.Found](c)[0].Code]++
	}
	assert.Len(t, players, 150)
}

func TestAShardsOwnerOutlivesItsClaimsLife(t *testing.T) {
	w := newWorld(t, 1, 2)
	public := classic
	public.Listing.Public = true
	w.list(w.servers[0])
	w.enter(w.servers[1], public)
	w.run(claimLife + time.Minute)
	assert.Equal(t, w.servers[0].config.ID, w.servers[1].owners.byShard[board.ListShard("g", "")].id, "a move empties the list for a while")
}

func TestAPartyThatMayOpenNoRoomCostsNobodyElseTheirSearch(t *testing.T) {
	w := newWorld(t, 1, 2)
	refused, second, third := w.enter(w.servers[0], resilient), w.enter(w.servers[1], resilient), w.enter(w.servers[1], resilient)
	w.servers[0].full = true
	for _, c := range []*client{refused, second, third} {
		c.say(search(2))
		w.run(time.Second)
	}
	assert.Equal(t, signal.ServerFull, refused.Search.Cause)
	w.awaitWhole(time.Second, w.goToMatch(recoveryLimit, second, third)...)
}
