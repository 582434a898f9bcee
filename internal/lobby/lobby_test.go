package lobby_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
)

func newGame(t *testing.T, spec rules.Spec, c *content.Set, picks ...string) lobby.Game {
	t.Helper()
	spec.Name = "g"
	spec, err := spec.Resolve()
	require.NoError(t, err)
	game, err := lobby.NewGame(spec, c, picks)
	require.NoError(t, err)
	return game
}

// linkedHost has members 1 to n, all linked, with these picks.
func linkedHost(game lobby.Game, picks ...string) *lobby.Host {
	h := lobby.NewHost(game, 1, nil)
	var roster []lobby.Member
	for i, pick := range picks {
		roster = append(roster, lobby.Member{ID: lobby.MemberID(i + 1), Pick: pick})
		h.Link(roster[i].ID, lobby.Hello{Fingerprint: game.Fingerprint})
	}
	h.SetRoster(roster)
	return h
}

func TestThePlanCutsToMaxPlayersAndSettlesPicks(t *testing.T) {
	h := linkedHost(newGame(t, rules.Spec{MaxPlayers: 3}, nil, "a", "b"), "b", "", "b", "nonsense", "b")
	h.Unlink(3)
	h.SetBots(2)
	require.True(t, h.Close())
	assert.False(t, h.Close(), "only once")
	assert.Equal(t, []lobby.Seat{{Member: 1, Pick: "b"}, {Member: 2, Pick: "a"}, {Member: 4, Pick: "a"}}, h.Plan(1, 1, nil).Seats)
}

func TestMinPlayersCountsLinksAndBots(t *testing.T) {
	h := linkedHost(newGame(t, rules.Spec{MinPlayers: 3}, nil, "a", "b"), "", "", "")
	h.Unlink(2)
	assert.False(t, h.Close())
	h.Link(9, lobby.Hello{})
	assert.False(t, h.Status().CanStart, "a link from outside the roster does not count")
	h.SetBots(1)
	require.True(t, h.Close())
	assert.Equal(t, lobby.Seat{Name: "Bot 1", Pick: "a", Bot: true}, h.Plan(1, 1, nil).Seats[2])
}

func TestAGameIsNeverSetUpShortOfPlayers(t *testing.T) {
	h := linkedHost(newGame(t, rules.Spec{}, nil, "a"), "", "", "")
	require.True(t, h.Close())
	h.Unlink(2)
	h.Unlink(3)
	assert.Equal(t, []lobby.Seat{{Member: 1, Pick: "a"}, {Member: 2, Pick: "a"}}, h.Plan(1, 1, nil).Seats)
}

func TestTheStatusShowsLinksAndFingerprints(t *testing.T) {
	game := newGame(t, rules.Spec{}, nil, "a")
	h := linkedHost(game, "", "", "")
	h.Unlink(2)
	h.Link(3, lobby.Hello{Fingerprint: newGame(t, rules.Spec{StepRate: 30}, nil, "a").Fingerprint})
	assert.Equal(t, []lobby.Linked{{ID: 1, Compatible: true}, {ID: 3}}, h.Status().Linked)
}

func TestAGuestChecksInOrder(t *testing.T) {
	set, err := content.FromValues(map[string]any{"a": 1})
	require.NoError(t, err)
	game := newGame(t, rules.Spec{Version: "2"}, set, "a", "b")
	plan := linkedHost(game, "a", "b", "a").Plan(1, 1, nil)

	worst := newGame(t, rules.Spec{MaxPlayers: 2}, nil, "a")
	_, err = plan.Check(worst, 9)
	assert.ErrorIs(t, err, lobby.ErrLeftOut)
	_, err = plan.Check(worst, 3)
	assert.ErrorIs(t, err, lobby.ErrTooManyPlayers)
	_, err = plan.Check(newGame(t, rules.Spec{}, nil, "a"), 3)
	assert.ErrorIs(t, err, lobby.ErrUnknownPick)
	_, err = plan.Check(newGame(t, rules.Spec{}, nil, "a", "b"), 3)
	assert.ErrorIs(t, err, lobby.ErrMismatch)
	assert.ErrorContains(t, err, `the version is "2" on the host and "" here; the content is `+set.Hash().String()[:12]+" on")

	slot, err := plan.Check(game, 3)
	require.NoError(t, err)
	assert.EqualValues(t, 2, slot)
}

func TestEmptyBytesReachEveryPeerAlike(t *testing.T) {
	plan := lobby.Plan{Settings: []byte{}, Seats: []lobby.Seat{{Loadout: []byte{}}}}
	assert.Nil(t, plan.GameSettings())
	assert.Nil(t, plan.Players()[0].Loadout)
}

func TestPicksThatCannotBeOffered(t *testing.T) {
	for _, picks := range [][]string{nil, {strings.Repeat("x", 65)}, {"\xff"}} {
		_, err := lobby.NewGame(rules.Spec{}, nil, picks)
		assert.Error(t, err)
	}
}

func TestTheBarrier(t *testing.T) {
	plan := lobby.Plan{Run: 5, Seats: []lobby.Seat{{}, {}, {}, {}, {Bot: true}}}
	b := lobby.NewBarrier(plan, time.Second)
	assert.False(t, b.Answer(1, lobby.Verdict{Run: 5, Accepted: true}))
	assert.False(t, b.Answer(1, lobby.Verdict{Run: 5}), "only the first verdict counts")
	assert.True(t, b.Answer(2, lobby.Verdict{Run: 5}))
	assert.False(t, b.Answer(3, lobby.Verdict{Run: 4, Accepted: true}), "that was another plan")

	assert.False(t, b.Open(11*time.Second-1))
	assert.True(t, b.Open(11*time.Second))
	assert.Equal(t, []rules.Slot{3}, slices.Clone(b.Pending()))
	b.Forget(3)
	assert.True(t, b.Open(0))
}
