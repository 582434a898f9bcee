package page

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/profiletest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func machineOf(name string) *machine {
	return &machine{stored: items{itemName: name}, db: &profiletest.DB{}}
}

// evening has the first machine host what it would by default, and the others join in turn.
func (ts *tabs) evening(machines ...*machine) (pages []*tab) {
	pages = append(pages, ts.visitFrom(machines[0], "", ""))
	for _, m := range machines[1:] {
		pages = append(pages, ts.visitFrom(m, pages[0].code, ""))
	}
	return pages
}

// playAndClose starts the run, and has all leave it unfinished.
func (ts *tabs) playAndClose(pages []*tab) {
	pages[0].client.Start()
	ts.pass(3 * time.Second)
	require.Equal(ts.t, stagePlaying, pages[0].stage)
	for _, p := range pages {
		p.client.Leave()
	}
	ts.pass(time.Second)
}

func idsOf(p *tab) (ids []worldID) {
	for _, w := range p.worlds.listed() {
		ids = append(ids, w.ID)
	}
	return ids
}

func TestFriendsHaveTheirOwnSlotsAndNamesAnotherEvening(t *testing.T) {
	ts, ada, bo, cy := newTabs(t), machineOf("Ada"), machineOf("Bo"), machineOf("Cy")
	first := ts.evening(ada, bo, cy)
	oldCode := first[0].code
	ts.playAndClose(first)
	require.Len(t, idsOf(first[0]), 1)
	assert.Equal(t, "then, 0:02 played: Ada, Bo, Cy", first[0].worlds.listed()[0].label(func(int64) string { return "then" }))

	host := ts.visitFrom(ada, oldCode, "") // by the address that her browser remembers
	assert.Equal(t, []string{"Ada", "Bo (away)", "Cy (away)"}, host.players)
	assert.Equal(t, idsOf(first[0])[0], host.selected())
	host.client.Start()
	third, second := ts.visitFrom(cy, host.code, ""), ts.visitFrom(bo, host.code, "")
	ts.pass(2 * time.Second)
	assert.Equal(t, []rules.Slot{0, 1, 2}, []rules.Slot{host.slot, second.slot, third.slot})
	require.Len(t, idsOf(host), 1)
	assert.NotEqual(t, idsOf(first[0]), idsOf(host), "the evening's save replaces the last")

	second.pressed = testgame.ButtonFinish
	ts.pass(2 * time.Second)
	assert.Empty(t, idsOf(host), "a game that is over cannot go on")
}

func TestNoVisitCostsAPlayerItsProgress(t *testing.T) {
	ts, ada, bo, cy := newTabs(t), machineOf("Ada"), machineOf("Bo"), machineOf("Cy")
	pages := ts.evening(ada, bo)
	pages[0].client.Start()
	ts.pass(2 * time.Second)
	pages[1].client.Leave()
	ts.pass(slackSeconds * time.Second)
	ts.playAndClose(pages[:1])
	own := pages[0].worlds.listed()[0]

	ts.playAndClose(ts.evening(cy, ada)) // another world
	pages = ts.evening(bo, ada)          // hers, as it was when Bo left
	assert.Contains(t, pages[1].status, "You have a later save")
	ts.playAndClose(pages)
	require.Len(t, idsOf(pages[1]), 3)
	assert.Equal(t, own, pages[1].worlds.listed()[2])

	host := ts.evening(ada)[0]
	host.choose(own.ID)
	ts.pass(time.Second)
	assert.Equal(t, own.ID, host.world)
	other := ts.evening(ada)[0]
	host.forget(own.ID)
	ts.pass(time.Second)
	assert.Equal(t, []any{stageLobby, worldID(0), idsOf(pages[1])[:2]}, []any{host.stage, host.world, idsOf(host)})
	other.choose(own.ID)
	assert.Contains(t, other.status, errGone.Error())
}

func TestAGuestWhoStopsAMomentLaterKeepsOneSaveOfTheWorld(t *testing.T) {
	ts, ada, bo := newTabs(t), machineOf("Ada"), machineOf("Bo")
	for range 3 {
		pages := ts.evening(ada, bo)
		ts.playAndClose(pages[:1])
		ts.pass(2 * time.Second)
		pages[1].client.Leave()
		ts.pass(time.Second)
		assert.Len(t, idsOf(pages[1]), 1)
	}
}

func TestATabThatWakesReplacesNoSaveOfALaterOne(t *testing.T) {
	ts, bo := newTabs(t), machineOf("Bo")
	pages := ts.evening(machineOf("Ada"), bo)
	pages[0].client.Start()
	ts.pass(2 * time.Second)
	stale, err := pages[1].worlds.savedBytes()
	require.NoError(t, err)
	pages[1].endpoint.Kill()
	ts.pass(15 * time.Second)
	later := ts.visitFrom(bo, pages[0].code, "")
	ts.pass(3 * time.Second)
	require.Len(t, idsOf(later), 1, "it goes on from the first tab's")

	require.NoError(t, pages[1].worlds.Put(stale))
	assert.Equal(t, []worldID{pages[1].worlds.own.ID, later.worlds.own.ID}, idsOf(pages[1]))
}

func (w *worlds) savedBytes() (data []byte, err error) {
	err = w.change(func(tx kv.Tx, list []world) (_ []world, err error) {
		data, err = tx.Get(row(saveRow, w.own.ID))
		return list, err
	})
	return data, err
}

func TestASecondTabTakesNoSecondSlot(t *testing.T) {
	ts, bo := newTabs(t), machineOf("Bo")
	host := ts.evening(machineOf("Ada"), bo)[0]
	bo.room = host.code
	assert.Contains(t, ts.visitFrom(bo, host.code, "").status, "in another tab")
	assert.Equal(t, []string{"Ada", "Bo"}, host.players)
}

func TestALobbyTellsWhoTakesAnAbsentFriendsSlot(t *testing.T) {
	shown := panelOf(coop.Lobby{
		Players: []coop.LobbyPlayer{{ID: 1, Name: "Ada", Key: coop.PlayerKey{1}, Linked: true}, {ID: 2, Name: "Eve", Key: coop.PlayerKey{5}, Linked: true}},
		Saved:   []coop.SavedSlot{{Name: "Ada", Key: coop.PlayerKey{1}, Taker: 1}, {Name: "Bo", Key: coop.PlayerKey{2}, Taker: 2}},
	}, nil)
	assert.Equal(t, []string{"Ada", "Eve (in place of Bo)"}, shown.players)
}

func TestASaveThatCannotBeResumedIsKeptAndStopsNoNewGame(t *testing.T) {
	for name, spoil := range map[string]func(*machine, worldID){
		"another version": func(m *machine, _ worldID) { m.version = "2" },
		"damaged": func(m *machine, id worldID) {
			require.NoError(t, m.db.Transact(t.Context(), true, func(tx kv.Tx) error { return tx.Put(row(saveRow, id), []byte("?")) }))
		},
	} {
		ts, ada := newTabs(t), machineOf("Ada")
		pages := ts.evening(ada, machineOf("Bo"))
		ts.playAndClose(pages)
		kept := idsOf(pages[0])
		spoil(ada, kept[0])

		host := ts.evening(ada)[0]
		require.Equal(t, stageFailed, host.stage, name)
		assert.Contains(t, host.status, "Your saved game cannot go on", name)
		host.open(false)
		ts.pass(time.Second)
		assert.Equal(t, []any{stageLobby, worldID(0), kept}, []any{host.stage, host.world, idsOf(host)}, name)
	}
}

func TestABrowserThatStoresNothingPlaysAndSaysSo(t *testing.T) {
	ts := newTabs(t)
	pages := ts.evening(machineOf("Ada"), machineOf("Bo"))
	pages[0].worlds.db, pages[0].worlds.open = nil, func() (kv.DB, error) { return nil, errors.New("refused") }
	pages[0].open(true)
	ts.pass(time.Second)
	pages[0].client.Start()
	ts.pass(2 * time.Second)
	assert.Equal(t, stagePlaying, pages[0].stage)
	assert.Regexp(t, "^Not saved: .*refused", pages[0].status)

	pages[0].worlds.open = func() (kv.DB, error) { return &profiletest.DB{}, nil }
	ts.pass(2 * time.Second)
	assert.Equal(t, []any{"", 1}, []any{pages[0].status, len(idsOf(pages[0]))})
}

// These are the bytes that players' browsers hold.
func TestWhatTheFirstReleaseStoredIsRead(t *testing.T) {
	db := &profiletest.DB{}
	require.NoError(t, db.Transact(t.Context(), true, func(tx kv.Tx) error {
		return tx.Put([]byte("world/0000000000000007"), []byte("\xa8\x01\x07\x02\x05\x03\x04\x04\x09\x05\x14\x06\x611\x07\x81\x63Ada\x08\x18\x2a"))
	}))
	w := worlds{db: db}
	require.NoError(t, w.refresh())
	assert.Equal(t, []world{{ID: 7, Run: 5, First: 4, Step: 9, StepRate: 20, Version: "1", Names: []string{"Ada"}, SavedAt: 42}}, w.listed())
	assert.Equal(t, "save/0000000000000007", string(row(saveRow, 7)))

	// The key is that of RFC 8032's first test.
	key := identityIn(items{"seed": "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"}).Key()
	assert.Equal(t, []byte{0xd7, 0x5a, 0x98, 0x01}, key[:4])
}
