package board

import (
	"encoding/binary"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// boardOf returns a board whose rooms are named by their numbers, with every thousandth on a rare map.
func boardOf(rooms int) *Board {
	b := New(0, false)
	for i := range rooms {
		line := signal.PublicRoom{
			Host: strconv.Itoa(i), Players: uint8(1 + i%4), MaxPlayers: 4, HasPassword: i%3 == 0, Started: i%5 == 0,
			Attributes: signal.Attributes{"mode": "race", "map": "plain"},
		}
		if i%1000 == 0 {
			line.Attributes["map"] = "rare"
		}
		var id record.RoomID
		binary.BigEndian.PutUint64(id[:], uint64(i))
		b.Pin(0, "", Request{Room: id, Listing: &Listing{Line: line}})
	}
	return b
}

func TestPagesHoldEachRoomThatPassesAFilterOnce(t *testing.T) {
	const rooms = 3*maxScan + 1
	b := boardOf(rooms)
	for _, c := range []struct {
		filter signal.Filter
		passes func(i int) bool
	}{
		{signal.Filter{}, func(int) bool { return true }},
		{signal.Filter{Attributes: signal.Attributes{"mode": "race", "map": "rare", "region": ""}}, func(i int) bool { return i%1000 == 0 }},
		{signal.Filter{Attributes: signal.Attributes{"region": "eu"}}, func(int) bool { return false }},
		{signal.Filter{FreeSlots: 2}, func(i int) bool { return i%4 < 2 }},
		{signal.Filter{FreeSlots: 255}, func(int) bool { return false }},
		{signal.Filter{NoPassword: true, NotStarted: true}, func(i int) bool { return i%3 != 0 && i%5 != 0 }},
	} {
		var got, want []string
		for i := rooms - 1; i >= 0; i-- {
			if c.passes(i) {
				want = append(want, strconv.Itoa(i))
			}
		}
		for list := (signal.List{Filter: &c.filter}); ; {
			page := b.Page(list)
			for _, room := range page.Rooms {
				got = append(got, room.Host)
			}
			if list.From = page.Next; page.Next == 0 {
				break
			}
		}
		assert.Equal(t, want, got, "%+v", c.filter)
	}
}

func TestTheLargestPagesFitAFrame(t *testing.T) {
	line := signal.PublicRoom{
		Code: "ABC234", Host: strings.Repeat("x", signal.MaxName), Info: make([]byte, signal.MaxInfo),
		Players: 128, MaxPlayers: 128, HasPassword: true, Started: true, Attributes: signal.Attributes{},
	}
	for i := range signal.MaxAttributes {
		line.Attributes[strings.Repeat(strconv.Itoa(i), signal.MaxAttributeName)] = strings.Repeat("x", signal.MaxAttributeValue)
	}
	for size, friends := range map[int]int{signal.PageSize: 0, friendsPageSize: signal.MaxMembers + 1} {
		line.Friends = make([][32]byte, friends)
		page := signal.Page{Next: 1 << 63}
		for range size {
			page.Rooms = append(page.Rooms, line)
		}
		_, err := signal.Decode(signal.Encode(page))
		require.NoError(t, err)
	}
}

func BenchmarkAPageThatNoRoomOf20000Matches(b *testing.B) {
	board, list := boardOf(20_000), signal.List{Filter: &signal.Filter{Attributes: signal.Attributes{"mode": "race", "map": "none"}}}
	for b.Loop() {
		board.Page(list)
	}
}
