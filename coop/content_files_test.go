package coop_test

import (
	"context"
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func caveFolder(cave, waves, picture string) fstest.MapFS {
	return fstest.MapFS{
		"hero.json": {Data: []byte(`{"speed": 3}`)},
		"cave.tmj":  {Data: []byte(cave)},
		"waves.csv": {Data: []byte(waves)},
		"hero.png":  {Data: []byte(picture)},
	}
}

func TestAMismatchNamesTheFile(t *testing.T) {
	hosts := caveFolder(`{"width":2,"data":[0,0]}`, "bat,3\n", "red")
	resaved := caveFolder("{\"data\": [0, 0],\r\n\"width\": 2}", "\uFEFFbat,3\r\n", "blue")
	edited := caveFolder(`{"width":2,"data":[0,7]}`, "bat,3\n", "red")

	levels := map[string][]byte{}
	for i := range 10_000 {
		levels[fmt.Sprint("levels/", i)] = []byte("1")
	}
	many, err := content.FromBytes(levels)
	require.NoError(t, err)

	for name, optionsOf := range map[string]func(fstest.MapFS) coop.Options{
		"content": func(folder fstest.MapFS) coop.Options {
			return coop.Options{Content: func(context.Context) (*content.Set, error) {
				set, err := content.FromFS(folder)
				return many.With(set), err
			}}
		},
		"match": func(folder fstest.MapFS) coop.Options {
			plan := load.Plan{Layers: []load.Layer{load.Documents("levels", many), load.Folder(folder, ".")}}
			return coop.Options{Match: load.New(load.Options{
				Go:   func(work func()) { work() },
				Plan: func([]byte) (load.Plan, error) { return plan, nil },
			})}
		},
	} {
		t.Run(name, func(t *testing.T) {
			game := testgame.Rules{Netcode: rules.Resilient}
			tb := cooptest.NewTable(t, game, cooptest.TableOptions{Players: 1})
			tb.Players[0].Leave()
			host := tb.Add(game, optionsOf(hosts))
			host.Host(coop.HostOptions{})
			tb.Advance(time.Second)
			join := func(folder fstest.MapFS) *cooptest.Player[testgame.Game] {
				guest := tb.Add(game, optionsOf(folder))
				guest.Join(string(host.Lobby().Code), coop.JoinOptions{})
				return guest
			}
			same, other := join(resaved), join(edited)
			tb.Advance(3 * time.Second)
			host.Start()

			const named = ` here; "cave.tmj" differs`
			assert.Contains(t, fails(t, tb, other, coop.ReasonContentMismatch).Message, named)
			assert.Contains(t, fails(t, tb, join(edited), coop.ReasonContentMismatch).Message, named, "a late joiner")
			stillPlaying(t, tb, host, same)
		})
	}
}

func TestAMatchNamesTheFileOfAPartysGuest(t *testing.T) {
	a := newArena(t, rules.Resilient)
	add := func(folder fstest.MapFS) *player {
		return a.Add(a.rules, coop.Options{Content: coop.ContentFS(folder)})
	}
	modded := caveFolder("[7]", "", "")
	modded["mod.csv"] = &fstest.MapFile{}
	leader, stranger, friend := add(caveFolder("[0]", "", "")), add(caveFolder("[0]", "", "")), add(modded)
	leader.Host(coop.HostOptions{})
	a.Until("the party has a room", func() bool { return leader.Lobby().Code != "" })
	friend.Join(string(leader.Lobby().Code), coop.JoinOptions{})
	a.together(leader, friend)

	a.search(coop.Playlist{Name: "trio", Players: 3, MinPlayers: 2}, party{leader}, party{stranger})
	a.playing(leader, stranger)
	assert.Contains(t, latest[coop.Failed](friend).Message, `"cave.tmj" differs; "mod.csv" is only here`)
}
