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

func runsOf(p *tab) (runs []coop.RunID) {
	for _, w := range p.worlds.listed() {
		runs = append(runs, w.Run)
	}
	return runs
}

func TestFriendsHaveTheirOwnSlotsAndNamesAnotherEvening(t *testing.T) {
	ts, ada, bo, cy := newTabs(t), machineOf("Ada"), machineOf("Bo"), machineOf("Cy")
	first := ts.evening(ada, bo, cy)
	oldCode := first[0].code
	ts.playAndClose(first)
	require.Len(t, runsOf(first[0]), 1)
	assert.Equal(t, "then: Ada, Bo, Cy", first[0].worlds.listed()[0].label(func(int64) string { return "then" }))

	host := ts.visitFrom(ada, oldCode, "") // by the address that her browser remembers
	assert.Equal(t, []string{"Ada", "Bo (away)", "Cy (away)"}, host.players)
	assert.Equal(t, runsOf(first[0])[0], host.selected())
	host.client.Start()
	third, second := ts.visitFrom(cy, host.code, ""), ts.visitFrom(bo, host.code, "")
	ts.pass(2 * time.Second)
	assert.Equal(t, []rules.Slot{0, 1, 2}, []rules.Slot{host.slot, second.slot, third.slot})
	require.Len(t, runsOf(host), 1)
	assert.NotEqual(t, runsOf(first[0]), runsOf(host), "the evening's save replaces the last")

	second.pressed = testgame.ButtonFinish
	ts.pass(2 * time.Second)
	assert.Empty(t, runsOf(host), "a game that is over cannot go on")
}

func TestNoVisitCostsAPlayerItsProgress(t *testing.T) {
	ts, ada, bo, cy := newTabs(t), machineOf("Ada"), machineOf("Bo"), machineOf("Cy")
	pages := ts.evening(ada, bo)
	pages[0].client.Start()
	ts.pass(2 * time.Second)
	pages[1].client.Leave()
	ts.playAndClose(pages[:1])
	own := pages[0].worlds.listed()[0]

	ts.playAndClose(ts.evening(cy, ada)) // another world
	pages = ts.evening(bo, ada)          // hers, as it was when Bo left
	ts.playAndClose(pages)
	require.Len(t, runsOf(pages[1]), 3)
	assert.Equal(t, own, pages[1].worlds.listed()[2])

	host := ts.evening(ada)[0]
	host.choose(own.Run)
	ts.pass(time.Second)
	assert.Equal(t, own.Run, host.world)
	host.forget(own.Run)
	ts.pass(time.Second)
	assert.Equal(t, []any{stageLobby, coop.RunID(0), runsOf(pages[1])[:2]}, []any{host.stage, host.world, runsOf(host)})
}

func TestASaveThatCannotBeResumedIsKeptAndStopsNoNewGame(t *testing.T) {
	for name, spoil := range map[string]func(*machine, coop.RunID){
		"another version": func(m *machine, _ coop.RunID) { m.version = "2" },
		"damaged": func(m *machine, run coop.RunID) {
			require.NoError(t, m.db.Transact(t.Context(), true, func(tx kv.Tx) error { return tx.Put(row(saveRow, run), []byte("?")) }))
		},
	} {
		ts, ada := newTabs(t), machineOf("Ada")
		pages := ts.evening(ada, machineOf("Bo"))
		ts.playAndClose(pages)
		kept := runsOf(pages[0])
		spoil(ada, kept[0])

		host := ts.evening(ada)[0]
		require.Equal(t, stageFailed, host.stage, name)
		assert.Contains(t, host.status, "the save cannot be", name)
		host.open(false)
		ts.pass(time.Second)
		assert.Equal(t, []any{stageLobby, coop.RunID(0), kept}, []any{host.stage, host.world, runsOf(host)}, name)
	}
}

func TestABrowserThatStoresNothingPlaysAndSaysSo(t *testing.T) {
	ts := newTabs(t)
	pages := ts.evening(machineOf("Ada"), machineOf("Bo"))
	pages[0].worlds.db = func() (kv.DB, error) { return nil, errors.New("refused") }
	pages[0].open(true)
	ts.pass(time.Second)
	pages[0].client.Start()
	ts.pass(2 * time.Second)
	assert.Equal(t, stagePlaying, pages[0].stage)
	assert.Regexp(t, "^Not saved: .*refused", pages[0].status)
}

// These are the bytes that players' browsers hold.
func TestWhatTheFirstReleaseStoredIsRead(t *testing.T) {
	db := &profiletest.DB{}
	require.NoError(t, db.Transact(t.Context(), true, func(tx kv.Tx) error {
		return tx.Put([]byte("world/0000000000000007"), []byte("\xa5\x01\x07\x02\x09\x03\x611\x04\x81\x63Ada\x05\x18\x2a"))
	}))
	w := worlds{db: func() (kv.DB, error) { return db, nil }}
	require.NoError(t, w.refresh())
	assert.Equal(t, []world{{Run: 7, Step: 9, Version: "1", Names: []string{"Ada"}, SavedAt: 42}}, w.listed())
	assert.Equal(t, "save/0000000000000007", string(row(saveRow, 7)))

	// The key is that of RFC 8032's first test.
	key := identityIn(items{"seed": "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"}).Key()
	assert.Equal(t, []byte{0xd7, 0x5a, 0x98, 0x01}, key[:4])
}
