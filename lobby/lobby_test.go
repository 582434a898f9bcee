package lobby_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

func newGame(t *testing.T, spec rules.Spec, c *content.Set, picks ...string) lobby.Game {
	t.Helper()
	spec.Name = "g"
	game, err := lobby.NewGame(spec, c, picks)
	require.NoError(t, err)
	return game
}

// room is an open lobby whose host is member 1.
type room struct {
	*lobby.Host
	player *lobby.Player
}

// newRoom has members 1 to n, all linked, with these picks.
func newRoom(game lobby.Game, picks ...string) room {
	p := &lobby.Player{Game: game, Self: 1, Random: rand.NewPCG(1, 2)}
	r := room{lobby.NewHost(p, 0), p}
	r.Open(0)
	for i, pick := range picks {
		id := lobby.MemberID(i + 1)
		p.Roster.Members = append(p.Roster.Members, signal.Member{ID: id, Pick: pick})
		if id != p.Self {
			r.link(id, game)
		}
	}
	return r
}

func (r room) link(id lobby.MemberID, game lobby.Game) {
	r.Receive(id, lobby.Hello{Fingerprint: game.Fingerprint})
	r.Welcome(id)
}

// outputs drains a machine, and returns what it had of one type.
func outputs[O lobby.Output](machine interface{ Next() lobby.Output }) (found []O) {
	for out := machine.Next(); out != nil; out = machine.Next() {
		if o, ok := out.(O); ok {
			found = append(found, o)
		}
	}
	return found
}

func (r room) plan(t *testing.T) lobby.Plan {
	t.Helper()
	r.Start(0)
	r.Tick(0, false)
	planned := outputs[lobby.Planned](r)
	require.Len(t, planned, 1)
	return planned[0].Plan
}

func TestThePlanCutsToMaxPlayersAndSettlesPicks(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{MaxPlayers: 3}, nil, "a", "b"), "b", "", "b", "nonsense", "b")
	r.Disconnect(3)
	require.True(t, r.SetSetup(lobby.Setup{Bots: 2}))
	assert.Equal(t, []lockstep.Seat{{Peer: 1, Pick: "b"}, {Peer: 2, Pick: "a"}, {Peer: 4, Pick: "a"}}, r.plan(t).Seats)
	assert.True(t, r.IsRemoved(5), "it has no slot")

	r.Start(0)
	assert.Equal(t, lobby.Confirming, r.State(), "it starts only once")
	assert.False(t, r.SetSetup(lobby.Setup{}))
}

func TestMinPlayersCountsLinksAndBots(t *testing.T) {
	game := newGame(t, rules.Spec{MinPlayers: 3}, nil, "a", "b")
	r := newRoom(game, "", "", "")
	r.Disconnect(2)
	r.link(9, game)
	assert.Equal(t, []lobby.Removed{{9}}, outputs[lobby.Removed](r))
	r.Start(0)
	r.Tick(0, false)
	assert.Equal(t, lobby.Open, r.State())
	assert.False(t, r.Status().CanStart, "a link from outside the roster does not count")
	r.SetSetup(lobby.Setup{Bots: 1})
	assert.Equal(t, lockstep.Seat{Name: "Bot 1", Pick: "a", Bot: true}, r.plan(t).Seats[2])
}

func TestAGameIsNeverSetUpShortOfPlayers(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{}, nil, "a"), "", "", "")
	r.Start(0)
	r.Disconnect(2)
	r.Disconnect(3)
	assert.Equal(t, []lockstep.Seat{{Peer: 1, Pick: "a"}, {Peer: 2, Pick: "a"}}, r.plan(t).Seats)
}

func TestAGuestThatIsKeptToMakeUpTheNumberKeepsItsCouch(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{MaxPlayers: 6}, nil, "a"), "", "", "")
	r.Receive(2, lobby.CouchChange{Couch: lobby.Couch{{Name: "B"}, {Name: "C"}}})
	r.Receive(3, lobby.CouchChange{Couch: lobby.Couch{{Name: "D"}}})
	r.Start(0)
	r.Disconnect(2)
	r.Disconnect(3)
	assert.Equal(t, []lockstep.Seat{
		{Peer: 1, Pick: "a"},
		{Peer: 2, Pick: "a"},
		{Peer: 2, Pick: "a", Name: "B", LocalIndex: 1},
		{Peer: 2, Pick: "a", Name: "C", LocalIndex: 2},
	}, r.plan(t).Seats)
}

func TestTheStatusShowsLinksAndFingerprints(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{}, nil, "a"), "", "", "")
	r.Disconnect(2)
	r.Disconnect(3)
	r.link(3, newGame(t, rules.Spec{StepRate: 30}, nil, "a"))
	r.Tick(0, false)
	assert.Equal(t, []lobby.Linked{{ID: 1, Compatible: true}, {ID: 3}}, r.Status().Linked)
}

func TestAStartWaitsForTheServersFinalRoster(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{}, nil, "a"), "", "")
	r.Start(0)
	r.Tick(time.Second, true)
	assert.Equal(t, []lobby.Tell{{signal.Start{}}}, outputs[lobby.Tell](r))
	r.RosterChanged(true)
	assert.Equal(t, []lobby.Tell{{signal.Start{}}}, outputs[lobby.Tell](r), "the first may have been lost")

	r.player.Roster.Started = true
	r.RosterChanged(false)
	r.Tick(time.Second, true)
	assert.Len(t, outputs[lobby.Planned](r), 1)
}

func TestARematchWaitsForTheRoomAndAsksAboutEachGuestAgain(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{}, nil, "a"), "", "", "")
	first := r.plan(t)
	r.player.Roster.Started = true
	r.player.Admit = func(a lobby.Applicant) error {
		if a.ID == 3 {
			return errors.New("not again")
		}
		return nil
	}
	r.Reopen(0)
	r.Welcome(2)
	r.Welcome(3)
	r.Start(0)
	r.Tick(0, true)
	assert.Equal(t, lobby.Reopening, r.State())
	assert.Equal(t, []lobby.Refused{{3}}, outputs[lobby.Refused](r))

	r.player.Roster.Started = false
	r.RosterChanged(false)
	second := r.plan(t)
	assert.Len(t, second.Seats, 2)
	assert.Greater(t, second.Run, first.Run)
	assert.NotEqual(t, first.ID, second.ID)
}

// slowLoader is ready once a test says so.
type slowLoader struct {
	asked []string
	ready bool
}

func (l *slowLoader) Load(settings []byte)     { l.asked = append(l.asked, string(settings)) }
func (l *slowLoader) Progress() lobby.Progress { return lobby.Progress{Ready: l.ready} }
func (l *slowLoader) Content() *content.Set    { return nil }
func (l *slowLoader) Unload()                  {}

func TestAPreloadWaitsForItsRelease(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{}, nil, "a"), "", "")
	loader := &slowLoader{}
	r.player.Loader = loader
	r.SetSetup(lobby.Setup{Settings: []byte("keep")})
	require.True(t, r.Preload(0))
	for range 3 {
		r.Tick(0, false)
	}
	assert.Equal(t, []string{"keep"}, loader.asked)
	loader.ready = true
	r.Tick(0, false)
	assert.False(t, r.Loaded(), "the guest is not")

	r.Receive(2, lobby.Progress{Ready: true})
	r.Tick(0, false)
	assert.True(t, r.Loaded())
	assert.Empty(t, outputs[lobby.Planned](r))
	r.Release()
	r.Tick(0, false)
	assert.Len(t, outputs[lobby.Planned](r), 1)
}

func TestAGuestAcceptsAPlanOnlyOnceItHasLoaded(t *testing.T) {
	game := newGame(t, rules.Spec{}, nil, "a")
	r := newRoom(game, "", "")
	r.player.Loader = &slowLoader{ready: true}
	r.Start(0)
	r.Receive(2, lobby.Progress{Ready: true})
	plan := r.plan(t)

	loader := &slowLoader{}
	guest := lobby.NewGuest(&lobby.Player{Game: game, Self: 2, Loader: loader}, 1)
	guest.Receive(0, plan)
	guest.Tick(time.Minute)
	assert.Equal(t, []lobby.LoadFailed{{lobby.ErrLoadTimeout}}, outputs[lobby.LoadFailed](guest))
	loader.ready = true
	guest.Tick(time.Minute)
	assert.Contains(t, outputs[lobby.Send](guest), lobby.Send{To: 1, Message: lobby.Verdict{Run: plan.Run, Accepted: true}})
}

func TestAGuestChecksInOrder(t *testing.T) {
	set, err := content.FromValues(map[string]any{"a": 1})
	require.NoError(t, err)
	game := newGame(t, rules.Spec{Version: "2"}, set, "a", "b")
	plan := newRoom(game, "a", "b", "a").plan(t)

	worst := newGame(t, rules.Spec{MaxPlayers: 2}, nil, "a")
	err = plan.Check(worst, 9)
	assert.ErrorIs(t, err, lobby.ErrLeftOut)
	err = plan.Check(worst, 3)
	assert.ErrorIs(t, err, lobby.ErrTooManyPlayers)
	err = plan.Check(newGame(t, rules.Spec{}, nil, "a"), 3)
	assert.ErrorIs(t, err, lobby.ErrUnknownPick)
	err = plan.Check(newGame(t, rules.Spec{}, nil, "a", "b"), 3)
	assert.ErrorIs(t, err, lobby.ErrMismatch)
	assert.ErrorContains(t, err, `the version is "2" on the host and "" here; the content is `+set.Hash().String()[:12]+" on")

	assert.NoError(t, plan.Check(game, 3))
	assert.EqualValues(t, 2, plan.Slot(3))
}

func TestEmptyBytesReachEveryPeerAlike(t *testing.T) {
	plan := lobby.Plan{Settings: []byte{}, Seats: []lockstep.Seat{{Loadout: []byte{}}}}
	assert.Nil(t, plan.GameSetup(nil).Settings)
	assert.Nil(t, plan.GameSetup(nil).Players[0].Loadout)
}

func TestPicksThatCannotBeOffered(t *testing.T) {
	for _, picks := range [][]string{nil, {strings.Repeat("x", 65)}, {"\xff"}} {
		_, err := lobby.NewGame(rules.Spec{Name: "g"}, nil, picks)
		assert.ErrorContains(t, err, "pick")
	}
}

func TestStepZeroWaitsForEachGuestsFirstVerdict(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{MaxPlayers: 6}, nil, "a"), "", "", "", "", "")
	r.SetSetup(lobby.Setup{Bots: 1})
	run := r.plan(t).Run
	r.Receive(2, lobby.Verdict{Run: run, Accepted: true})
	r.Receive(2, lobby.Verdict{Run: run})
	r.Receive(3, lobby.Verdict{Run: run})
	r.Receive(4, lobby.Verdict{Run: run - 1, Accepted: true}) // that was another plan
	r.Disconnect(5)
	assert.Equal(t, []lobby.Declined{{3}}, outputs[lobby.Declined](r))

	r.Tick(10*time.Second-1, false)
	assert.Equal(t, []lobby.MemberID{4}, r.Awaited())
	assert.Empty(t, outputs[lobby.Begin](r))
	r.Tick(10*time.Second, false)
	assert.Equal(t, []lobby.Begin{{Late: []lobby.MemberID{4}}}, outputs[lobby.Begin](r))
}

func TestAdmitSeesTheSubjectThatTheServerGives(t *testing.T) {
	r := newRoom(newGame(t, rules.Spec{}, nil, "a"), "", "")
	r.player.Roster.Members[1].Subject = "bob"
	var asked []signal.Subject
	r.player.Admit = func(a lobby.Applicant) error {
		asked = append(asked, a.Subject)
		return nil
	}
	r.plan(t)
	r.Reopen(0)
	r.Welcome(2)
	r.Start(0)
	r.Tick(0, true)
	assert.Equal(t, []signal.Subject{"bob"}, asked)
}
