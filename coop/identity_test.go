package coop_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var (
	ada, bo, cy, di = cooptest.NewIdentity("Ada"), cooptest.NewIdentity("Bo"), cooptest.NewIdentity("Cy"), cooptest.NewIdentity("Di")
	nobody          coop.Identity
)

func keysOf(identities ...coop.Identity) []coop.PlayerKey {
	keys := make([]coop.PlayerKey, len(identities))
	for i, identity := range identities {
		if identity != nil {
			keys[i] = identity.Key()
		}
	}
	return keys
}

func lobbyKeys(p *player) (keys []coop.PlayerKey) {
	for _, other := range p.Lobby().Players {
		keys = append(keys, other.Key)
	}
	return keys
}

// signer claims an identity's key, and signs as a test likes.
type signer struct {
	coop.Identity
	sign func(text []byte) []byte
}

func (s signer) Sign(text []byte) []byte { return s.sign(text) }

// door is an admission check that keeps whom it was asked about.
type door struct {
	blocked coop.Identity
	asked   []coop.Applicant
}

func (d *door) admit(a coop.Applicant) error {
	if d.asked = append(d.asked, a); d.blocked != nil && a.Key == d.blocked.Key() {
		return errors.New("you are blocked")
	}
	return nil
}

// club is a room whose players all use one door, whichever of them hosts.
type club struct {
	*table
	door
}

func newClub(t *testing.T, host coop.Identity, guests ...coop.Identity) *club {
	c := &club{table: cooptest.NewTable(t, resilient, cooptest.TableOptions{Players: 1, Conditions: near, Identities: []coop.Identity{host}})}
	first := c.Players[0]
	first.Host(coop.HostOptions{Admit: c.admit, Seed: 1})
	c.Until("the room is open", func() bool { return first.Lobby().Code != c.Code })
	c.Code = first.Lobby().Code
	for _, guest := range guests {
		c.come(guest, "")
	}
	return c
}

func (c *club) come(identity coop.Identity, token coop.Token) *player {
	p := c.Add(resilient, coop.Options{Identity: identity})
	p.Join(string(c.Code), coop.JoinOptions{Token: token, Admit: c.admit})
	c.Advance(2 * time.Second)
	return p
}

// migrate kills a host, and waits for the next.
func (c *club) migrate(host *player) {
	host.Kill()
	c.Advance(5 * time.Second)
}

func turnedAway(t *testing.T, p *player, why string) {
	t.Helper()
	assert.Equal(t, coop.ReasonRemoved, p.Failed().Reason)
	assert.Contains(t, p.Failed().Message, why)
}

func TestEveryPlayerSeesEveryKey(t *testing.T) {
	c := newClub(t, ada, bo, nobody)
	for _, p := range c.Players {
		assert.Equal(t, keysOf(ada, bo, nobody), lobbyKeys(p))
	}
	assert.Equal(t, []coop.Applicant{{ID: 2, Key: bo.Key(), Name: "Guest 2", Compatible: true, Players: 1}, {ID: 3, Name: "Guest 3", Compatible: true, Players: 1}}, c.asked)
	c.Start()
	for _, p := range c.Players {
		assert.Equal(t, keysOf(ada, bo, nobody), latest[coop.Started](p).Keys)
	}

	c.Players[1].Leave()
	late := c.come(cy, "")
	assert.Equal(t, cy.Key(), c.asked[2].Key)
	assert.Equal(t, keysOf(ada, bo, nobody, cy), latest[coop.Started](late).Keys, "with one who had left before it came")
	c.migrate(c.Players[0])
	heir := c.come(di, "")
	stayed := []*player{c.Players[2], late, heir}
	for _, p := range stayed {
		assert.Equal(t, keysOf(ada, di, nobody, cy), look(t, p).Keys, "a slot that is used again has its new player's")
		servicesOf(p)
	}

	late.Press(testgame.ButtonFinish)
	c.Finish()
	for _, p := range stayed {
		services := servicesOf(p)
		services.Look()
		assert.Equal(t, keysOf(ada, di, nobody, cy), services.RunStatus().Last.Keys)
		assert.Equal(t, latest[coop.Started](c.Players[0]).Run, services.RunStatus().Last.Run)
	}
}

func TestOnlyASignatureOfThisChallengeProvesAKey(t *testing.T) {
	var texts [][]byte
	c := newClub(t, ada, signer{bo, func(text []byte) []byte { texts = append(texts, text); return bo.Sign(text) }})
	require.Len(t, texts, 1)
	nonceOf := func(text []byte) lobby.Challenge { return lobby.Challenge{Nonce: [32]byte(text[len(text)-32:])} }
	game, room := resilient.Spec().Name, string(c.Code)
	assert.Equal(t, nonceOf(texts[0]).Text("", game, room, 2), texts[0])

	var self coop.MemberID = 2
	for name, sign := range map[string]func([]byte) []byte{
		"another key":    cy.Sign,
		"nothing":        func([]byte) []byte { return nil },
		"an old proof":   func([]byte) []byte { return bo.Sign(nonceOf(texts[0]).Text("", game, room, self)) },
		"another game":   func(text []byte) []byte { return bo.Sign(nonceOf(text).Text("", "chess", room, self)) },
		"another room":   func(text []byte) []byte { return bo.Sign(nonceOf(text).Text("", game, "AAAAAA", self)) },
		"another server": func(text []byte) []byte { return bo.Sign(nonceOf(text).Text("other.example:443", game, room, self)) },
		"another member": func(text []byte) []byte { return bo.Sign(nonceOf(text).Text("", game, room, 2)) },
	} {
		self++
		turnedAway(t, c.come(signer{bo, sign}, ""), "could not prove its key")
		assert.Len(t, c.asked, 1, name)
	}
	assert.Equal(t, keysOf(ada, bo), lobbyKeys(c.Players[1]))

	c.Start()
	c.Players[1].Endpoint.Move()
	c.Advance(10 * time.Second)
	stillPlaying(t, c.table, c.Players[:2]...)
	require.Len(t, texts, 2, "a new link has a new challenge")
	assert.NotEqual(t, texts[0], texts[1])
}

func TestASeatComesBackOnlyWithItsKey(t *testing.T) {
	for when, prepare := range map[string]func(*club){
		"in the lobby":              func(*club) {},
		"in a lobby that has moved": func(c *club) { c.migrate(c.Players[0]) },
		"in a run":                  (*club).Start,
		"in a run that has moved":   func(c *club) { c.Start(); c.migrate(c.Players[0]) },
	} {
		for who, identity := range map[string]coop.Identity{"the same": cy, "another": di, "none": nobody} {
			t.Run(when+"/"+who, func(t *testing.T) {
				c := newClub(t, ada, bo, cy)
				prepare(c)
				c.Players[2].Kill()
				back := c.come(identity, c.Players[2].Token())
				if who != "the same" {
					turnedAway(t, back, "another key")
					return
				}
				require.Empty(t, back.Failed().Message)
				assert.Equal(t, c.Players[1].Phase(), back.Phase())
				assert.Equal(t, latest[coop.Started](c.Players[1]).Run, latest[coop.Started](back).Run)
			})
		}
	}
}

func TestANewHostHoldsAnAbsentHostToItsKey(t *testing.T) {
	c := newClub(t, ada, bo)
	c.Start()
	c.migrate(c.Players[0])
	turnedAway(t, c.come(nobody, c.Players[0].Token()), "another key")
}

func TestAHostThatHasLostTheRunLearnsItsIDAndKeysFromASurvivor(t *testing.T) {
	c := newClub(t, ada, bo, cy, di)
	host, heir, survivor, absent := c.Players[0], c.Players[1], c.Players[2], c.Players[3]
	c.Network.SetPartitioned(host.Endpoint, heir.Endpoint, true)
	host.Start()
	c.Until("the plan has come", func() bool { return survivor.Phase() == coop.PhaseRunning && absent.Phase() == coop.PhaseRunning })
	require.NotEqual(t, coop.PhaseRunning, heir.Phase())
	absent.Kill()
	c.migrate(host)
	c.Advance(5 * time.Second)
	require.EqualValues(t, 1, survivor.Stats().Host)
	assert.Equal(t, latest[coop.Started](survivor).Run, latest[coop.Started](heir).Run)
	assert.Equal(t, keysOf(ada, bo, cy, di), look(t, heir).Keys)
	turnedAway(t, c.come(nobody, absent.Token()), "another key")
}

func TestABlockedPlayerFindsNoWayIn(t *testing.T) {
	for name, way := range map[string]func(*club) coop.Token{
		"the lobby":   func(*club) coop.Token { return "" },
		"a late join": func(c *club) coop.Token { c.Start(); return "" },
		"a new host":  func(c *club) coop.Token { c.Start(); c.migrate(c.Players[0]); return "" },
		"the slot of a player with no key": func(c *club) coop.Token {
			c.Start()
			c.Players[2].Kill()
			return c.Players[2].Token()
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClub(t, ada, bo, nobody)
			c.blocked = cy
			p := c.come(cy, way(c))
			turnedAway(t, p, "you are blocked")
			assert.Empty(t, eventsOf[coop.Started](p))
			assert.NotContains(t, lobbyKeys(c.Players[1]), cy.Key())
		})
	}
}

func TestABlockInMidRunHoldsAtTheRematch(t *testing.T) {
	c := newClub(t, ada, bo, cy, di)
	heir, blocked, other := c.Players[1], c.Players[2], c.Players[3]
	c.Start()
	first := latest[coop.Started](heir).Run
	c.blocked = cy
	c.migrate(c.Players[0])
	servicesOf(blocked).SetLoadout([]byte("for the next run"))
	c.Advance(time.Second)
	stillPlaying(t, c.table, heir, blocked, other)

	heir.Press(testgame.ButtonFinish)
	c.Finish()
	heir.Rematch()
	c.Advance(time.Second)
	turnedAway(t, blocked, "you are blocked")
	heir.Start()
	c.Advance(5 * time.Second)
	second := latest[coop.Started](other)
	assert.Equal(t, keysOf(bo, di), second.Keys)
	assert.Equal(t, latest[coop.Started](heir).Run, second.Run)
	assert.NotContains(t, []coop.RunID{0, first}, second.Run)
}

func TestAMatchmadeRoomProvesKeysAndAsksThePartysAdmit(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		d := door{blocked: cy}
		var players []*player
		for _, identity := range []coop.Identity{ada, bo, cy} {
			p := a.Add(a.rules, coop.Options{Identity: identity})
			p.Host(coop.HostOptions{Admit: d.admit})
			a.search(coop.Playlist{Players: 3}, party{p})
			players = append(players, p)
		}
		a.playing(players[:2]...)
		turnedAway(t, players[2], "you are blocked")
		assert.Equal(t, keysOf(ada, bo), latest[coop.Started](players[1]).Keys)
		assert.False(t, slices.ContainsFunc(d.asked, func(a coop.Applicant) bool { return !a.Matched }))
	})
}

func TestALoadoutThatOvertakesTheProofIsKept(t *testing.T) {
	c := newClub(t, ada)
	proving := false
	p := c.Add(resilient, coop.Options{Identity: bo, Rooms: &tapped{Rooms: c.Network.NewEndpoint(), send: func(_ coop.Channel, data []byte) []byte {
		m, _ := lobby.Decode(data)
		_, hello := m.(lobby.Hello)
		proving = proving || hello
		return data
	}}})
	p.Join(string(c.Code), coop.JoinOptions{})
	c.Until("its hello is out", func() bool { return proving })
	servicesOf(p).SetLoadout([]byte("cannon"))
	c.Advance(time.Second)
	require.Len(t, c.asked, 1)
	assert.Equal(t, "cannon", string(c.asked[0].Loadout))
}

func TestAGameWithoutIdentitiesSaysNothingOfKeys(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	var said []lobby.Message
	host := tb.Add(testgame.Rules{}, coop.Options{Rooms: &tapped{Rooms: tb.Network.NewEndpoint(), send: func(ch coop.Channel, data []byte) []byte {
		if m, err := lobby.Decode(data); err == nil && ch == coop.Reliable {
			said = append(said, m)
		}
		return data
	}}})
	host.Host(coop.HostOptions{})
	tb.Until("the room is open", func() bool { return host.Lobby().Code != "" })
	tb.Code = host.Lobby().Code
	join(tb, testgame.Rules{}, coop.Options{})
	require.Len(t, said, 1)
	assert.IsType(t, lobby.Status{}, said[0])
}

func TestARunsIDFollowsTheRandomSourceAndNotTheSeed(t *testing.T) {
	onATable := func() coop.RunID { return latest[coop.Started](runOf(t, 2, resilient).Players[1]).Run }
	first := onATable()
	assert.Equal(t, first, onATable())

	alone := func() (id coop.RunID) {
		ticker := &cooptest.Ticker{}
		c, err := coop.NewClient(resilient, coop.Options{Ticker: ticker})
		require.NoError(t, err)
		defer c.Leave()
		c.Host(coop.HostOptions{Seed: 7})
		ticker.Advance(time.Second)
		c.Start()
		ticker.Advance(time.Second)
		for e := range c.Update(coop.Controls{}) {
			if started, ok := e.(coop.Started); ok {
				id = started.Run
			}
		}
		return id
	}
	assert.NotContains(t, []coop.RunID{0, alone()}, alone())
	assert.Equal(t, "00000000000000ff", coop.RunID(255).String())
}

func TestAPlayerWhoIsKickedAfterTheEndIsTold(t *testing.T) {
	for _, r := range []testgame.Rules{{}, resilient} {
		tb := runOf(t, 2, r)
		host, guest := tb.Players[0], tb.Players[1]
		services := servicesOf(guest)
		host.Press(testgame.ButtonFinish)
		tb.Finish()
		host.Kick(guest.Lobby().Self)
		tb.Advance(time.Second)
		turnedAway(t, guest, "removed this player")
		services.Look()
		assert.Equal(t, latest[coop.Started](host).Run, services.RunStatus().Last.Run, "and keeps what it has earned")
	}
}

func TestStepKnowsEachKeyAndWhoHosts(t *testing.T) {
	var hosts []rules.Slot
	var joined []coop.PlayerKey
	watcher := variant{Rules: resilient, onStep: func(_ *game, in rules.PlayerInputs, _ *rules.Events) {
		hosts = slices.Compact(append(hosts, in.Host))
		for _, p := range in.Joined {
			joined = append(joined, p.Key)
		}
	}}
	tb := cooptest.NewTable(t, keyed{resilient}, cooptest.TableOptions{Players: 3, Conditions: near, Identities: []coop.Identity{ada, bo}})
	var tape file
	tb.Start()
	tb.Play(30)
	assert.Equal(t, fmt.Sprint(keysOf(ada, bo, nil)), tb.Players[2].State().Settings, "New has them")

	spectator := tb.Add(watcher, coop.Options{PredictionBudget: -1})
	spectator.Join(string(tb.Code), coop.JoinOptions{Spectate: true})
	tb.Play(120)
	tb.Players[0].Kill()
	tb.Until("a new host", func() bool { return len(eventsOf[coop.Migrated](spectator)) > 0 })
	successor := eventsOf[coop.Migrated](spectator)[0].Host
	late := tb.Add(resilient, coop.Options{Identity: cy, Record: tape.options().Record})
	late.Join(string(tb.Code), coop.JoinOptions{})
	tb.Play(spectator.Stats().Step + 120)
	assert.Equal(t, []rules.Slot{0, successor}, hosts)
	assert.Equal(t, keysOf(cy), joined)

	// The late joiner's replay begins on a snapshot, after the migration.
	late.Leave()
	tb.Advance(time.Second)
	hosts, joined = nil, nil
	require.NoError(t, playAll(t, tape.read(t), watcher))
	assert.Equal(t, []rules.Slot{successor}, hosts)
	assert.Equal(t, keysOf(cy), joined)
}

// keyed keeps its first players' keys in the state.
type keyed struct{ testgame.Rules }

func (k keyed) New(s rules.Setup, out *rules.Events) (*game, error) {
	var keys []rules.Key
	for _, p := range s.Players {
		keys = append(keys, p.Key)
	}
	s.Settings = fmt.Append(nil, keys)
	return k.Rules.New(s, out)
}
