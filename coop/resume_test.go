package coop_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var presets = map[string]testgame.Rules{"classic": {}, "resilient": resilient, "healing": {Netcode: rules.Resilient | rules.Healing}}

// emptyTable has no room yet.
func emptyTable[G any](t *testing.T, r rules.CoopRules[G]) *cooptest.Table[G] {
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{Players: 1, Conditions: near})
	tb.Players[0].Leave()
	tb.Players = nil
	return tb
}

func open[G any](tb *cooptest.Table[G], host *cooptest.Player[G], options coop.HostOptions) *cooptest.Player[G] {
	host.Host(options)
	tb.Until("the room is open", func() bool { return host.Lobby().Role != "" || host.Phase() == coop.PhaseRunning })
	tb.Code = host.Lobby().Code
	return host
}

// person adds one with the key of a name. A name in capitals has none.
func person(tb *table, r rules.CoopRules[game], name string) *player {
	var options coop.Options
	if name[0] >= 'a' {
		options.Identity = cooptest.NewIdentity(name)
	}
	return tb.Add(r, options)
}

// arrive has a person join, and waits until it is linked or plays.
func arrive(tb *table, r rules.CoopRules[game], name string) *player {
	p := person(tb, r, name)
	p.Join(string(tb.Code), coop.JoinOptions{Name: name, Pick: "blue"})
	tb.Until(name+" is in", func() bool {
		players := p.Lobby().Players
		return len(players) > 0 && players[len(players)-1].Linked || p.Phase() == coop.PhaseRunning
	})
	return p
}

// gather opens a lobby for some people, of whom the first hosts.
func gather(t *testing.T, r rules.CoopRules[game], options coop.HostOptions, names ...string) *table {
	tb := emptyTable(t, r)
	options.Name = names[0]
	open(tb, person(tb, r, names[0]), options)
	for _, name := range names[1:] {
		arrive(tb, r, name)
	}
	tb.Advance(time.Second)
	return tb
}

// campaign is a run in which each has given its own name as a command.
func campaign(t *testing.T, r rules.CoopRules[game], names ...string) *table {
	tb := gather(t, r, coop.HostOptions{Settings: []byte("hard"), KeepSlots: true}, names...)
	tb.Start()
	for i, p := range tb.Players {
		require.NoError(t, p.Command(testgame.Command{Text: names[i]}))
		p.Held = testgame.Held{Walk: 1}
	}
	tb.Play(100)
	return tb
}

func resume(t *testing.T, r rules.CoopRules[game], save *replay.Replay, names ...string) *table {
	tb := gather(t, r, coop.HostOptions{Resume: save}, names...)
	tb.Start()
	return tb
}

// whose names the player who first had a player's slot.
func whose(p *player) string {
	if commands := p.State().Players[p.Debug().Slot].Commands; len(commands) > 0 {
		return commands[0]
	}
	return "new"
}

// playOut shows that everybody's input lands, and that all end alike.
func playOut(t *testing.T, tb *table, players ...*player) {
	t.Helper()
	for _, p := range players {
		slot := p.Debug().Slot
		before := p.State().Players[slot].Presses
		p.Press(testgame.ButtonCount)
		tb.Until("the press lands", func() bool { return p.State().Players[slot].Presses == before+1 })
	}
	players[0].Press(testgame.ButtonFinish)
	for _, p := range players {
		tb.Until("the end", func() bool { return p.Phase() == coop.PhaseEnded })
		assert.Equal(t, players[0].State(), p.State())
		assert.Empty(t, eventsOf[coop.Desynced](p))
	}
}

func TestASaveResumesWithAnyPlayers(t *testing.T) {
	for preset, r := range presets {
		for name, c := range map[string]struct {
			before, now, whose []string
			away               []rules.Slot
		}{
			"the same in another order": {[]string{"ann", "bob", "cy"}, []string{"cy", "ann", "bob"}, []string{"cy", "ann", "bob"}, nil},
			"fewer":                     {[]string{"ann", "bob", "cy"}, []string{"bob"}, []string{"bob"}, []rules.Slot{0, 2}},
			"more":                      {[]string{"ann", "bob"}, []string{"di", "bob", "ed", "ann"}, []string{"new", "bob", "new", "ann"}, nil},
			"others":                    {[]string{"ann", "bob", "cy"}, []string{"di", "ed", "ann"}, []string{"new", "bob", "ann"}, []rules.Slot{2}},
			"with no keys":              {[]string{"A", "B", "C"}, []string{"X", "C", "Y", "Z"}, []string{"B", "C", "A", "new"}, nil},
		} {
			t.Run(preset+" "+name, func(t *testing.T) {
				old := campaign(t, r, c.before...)
				save, saved := saveOf(t, old.Players[1]), old.Players[1].State()
				tb := resume(t, r, save, c.now...)
				first := eventsOf[coop.Started](old.Players[0])[0].Run
				for i, p := range tb.Players {
					started := eventsOf[coop.Started](p)
					require.Len(t, started, 1)
					assert.Equal(t, save.Last, started[0].Step)
					assert.Equal(t, coop.Resumed{Run: first, Step: save.Last, First: first}, started[0].Resumed)
					assert.Equal(t, c.now[i], started[0].Names[started[0].Slot])
					assert.Equal(t, "hard", string(p.Lobby().Settings))
					tb.Play(save.Last + 2)
					assert.Equal(t, c.whose[i], whose(p))
				}
				tb.Advance(3 * time.Minute) // past the grace
				playOut(t, tb, tb.Players...)
				var away []rules.Slot
				for slot, p := range tb.Players[0].State().Players {
					if p.Left != 0 {
						require.True(t, p.Away)
						away = append(away, rules.Slot(slot))
					}
					if slot < len(saved.Players) {
						assert.Equal(t, saved.Players[slot].X, p.X, "what was held is let go")
						assert.Equal(t, saved.Players[slot].Pick, p.Pick)
					}
				}
				assert.Equal(t, c.away, away)
			})
		}
	}
}

func TestASaveResumesOffline(t *testing.T) {
	for preset, r := range presets {
		t.Run(preset, func(t *testing.T) {
			old := lobbyOf(t, 2, r)
			old.Players[0].SetBots(1)
			old.Advance(time.Second)
			old.Start()
			old.Play(70)
			tb := gather(t, r, coop.HostOptions{Resume: saveOf(t, old.Players[1]), Offline: true}, "A")
			tb.Players[0].SetBots(3)
			tb.Start()
			playOut(t, tb, tb.Players...)
			players := tb.Players[0].State().Players
			assert.EqualValues(t, 1, tb.Players[0].Debug().Slot)
			assert.Equal(t, []any{3, true, true}, []any{len(players), players[0].Away, players[2].Bot})
		})
	}
}

func TestTheLobbyShowsASavesSlotsToChooseFrom(t *testing.T) {
	save := saveOf(t, campaign(t, resilient, "ann", "bob", "cy").Players[0])
	tb := gather(t, resilient, coop.HostOptions{Resume: save}, "ann", "di")
	ann, di := tb.Players[0], tb.Players[1]
	takers := func() (ids []coop.MemberID) {
		tb.Advance(time.Second)
		assert.Equal(t, ann.Lobby().Saved, di.Lobby().Saved)
		for _, slot := range di.Lobby().Saved {
			ids = append(ids, slot.Taker)
		}
		return ids
	}
	assert.Equal(t, coop.SavedSlot{Slot: 1, Name: "bob", Pick: "blue", Key: cooptest.NewIdentity("bob").Key()}, di.Lobby().Saved[1])
	assert.Equal(t, save.Last, di.Lobby().Resumed.Step)
	assert.Equal(t, []coop.MemberID{1, 0, 0}, takers())
	di.ChooseSlot(0)
	assert.Equal(t, []coop.MemberID{1, 0, 0}, takers(), "its owner is here")
	di.ChooseSlot(2)
	assert.Equal(t, []coop.MemberID{1, 0, 2}, takers())

	tb.Start()
	tb.Play(save.Last + 10)
	assert.Equal(t, "cy", whose(di))
	assert.Equal(t, []testgame.Joined{{Slot: 2, Returning: true}}, eventsOf[testgame.Joined](ann))
	assert.Equal(t, cooptest.NewIdentity("di").Key(), eventsOf[coop.Started](di)[0].Keys[2])
}

func TestTheAbsentComeInLaterEvenAfterAMigration(t *testing.T) {
	save := saveOf(t, campaign(t, resilient, "ann", "bob", "cy", "D").Players[0])
	tb := resume(t, resilient, save, "ann", "bob")
	tb.Advance(time.Second)
	tb.Players[0].Kill()
	tb.Advance(4 * time.Minute)
	players := []*player{tb.Players[1]}
	for _, name := range []string{"cy", "D", "ann"} {
		p := arrive(tb, resilient, name)
		assert.Equal(t, name, whose(p))
		assert.Equal(t, save.Last, eventsOf[coop.Started](p)[0].Resumed.Step)
		players = append(players, p)
	}
	playOut(t, tb, players...)
}

func TestASaveHoldsAPlayerWhoLeftFirst(t *testing.T) {
	for preset, r := range presets {
		t.Run(preset, func(t *testing.T) {
			old := campaign(t, r, "ann", "bob")
			old.Players[1].Leave()
			old.Advance(3 * time.Minute)
			tb := resume(t, r, saveOf(t, old.Players[0]), "bob", "ann")
			playOut(t, tb, tb.Players...)
			assert.Equal(t, "bob", whose(tb.Players[0]))
		})
	}
}

func TestEachResumeIsANewRunThatKnowsItsSave(t *testing.T) {
	old := campaign(t, resilient, "ann", "bob")
	save, first := saveOf(t, old.Players[0]), eventsOf[coop.Started](old.Players[0])[0]
	assert.Zero(t, first.Resumed.ID())
	tb := emptyTable(t, resilient)
	again := func(save *replay.Replay) (*player, coop.Started) {
		p := open(tb, person(tb, resilient, "ann"), coop.HostOptions{Resume: save})
		p.Start()
		tb.Advance(time.Second)
		return p, eventsOf[coop.Started](p)[0]
	}
	p, once := again(save)
	_, twice := again(save)
	assert.NotContains(t, []coop.RunID{first.Run, twice.Run}, once.Run)
	assert.Equal(t, once.Resumed.ID(), twice.Resumed.ID())
	_, later := again(saveOf(t, p))
	assert.Equal(t, [2]coop.RunID{once.Run, first.Run}, [2]coop.RunID{later.Resumed.Run, later.Resumed.First})
	assert.NotEqual(t, once.Resumed.ID(), later.Resumed.ID())

	playOut(t, tb, p)
	p.Rematch()
	tb.Advance(time.Second)
	assert.Zero(t, p.Lobby().Resumed, "a rematch begins afresh")
}

type memoryFile struct{ bytes.Buffer }

func (*memoryFile) Close() error { return nil }

func TestAnyStepOfAReplayOpensAsARoom(t *testing.T) {
	for preset, r := range presets {
		t.Run(preset, func(t *testing.T) {
			var recorded memoryFile
			old := lobbyOf(t, 1, r)
			join(old, r, coop.Options{Record: func() (io.WriteCloser, error) { return &recorded, nil }}).Held = testgame.Held{Walk: 1}
			old.Start()
			old.Play(1500)
			playOut(t, old, old.Players...)
			file, err := replay.Read(&recorded)
			require.NoError(t, err)
			played, err := replay.NewPlayer(file, r, nil)
			require.NoError(t, err)

			for _, step := range []rules.Step{0, 1, 777, 1200, 1201, file.Last - 1, file.Last} {
				var rerecorded memoryFile
				tb := gather(t, r, coop.HostOptions{Resume: file, ResumeAt: &step}, "A")
				guest := join(tb, r, coop.Options{Record: func() (io.WriteCloser, error) { return &rerecorded, nil }})
				tb.Start()
				playOut(t, tb, tb.Players...)
				require.NoError(t, played.Seek(step))
				assert.Equal(t, played.State().Players[1].X, guest.State().Players[1].X)
				assert.Equal(t, step, eventsOf[coop.Started](guest)[0].Step)

				own, err := replay.Read(&rerecorded)
				require.NoError(t, err)
				again, err := replay.NewPlayer(own, r, nil)
				require.NoError(t, err)
				require.NoError(t, again.Seek(own.Last))
				assert.Equal(t, guest.State(), again.State(), "the resumed run's own replay")
			}
		})
	}
}

func TestARunThatEndsOnItsFirstResumedStepEndsForAll(t *testing.T) {
	for preset, r := range presets {
		t.Run(preset, func(t *testing.T) {
			save := saveOf(t, campaign(t, r, "ann", "bob", "cy").Players[0])
			r.Steps = save.Last + 1
			tb := resume(t, r, save, "bob", "di")
			tb.Finish()
			for _, p := range tb.Players {
				assert.Equal(t, coop.PhaseEnded, p.Phase())
				assert.Len(t, eventsOf[rules.Ended](p), 1)
			}
		})
	}
}

func TestWhatCannotBeResumedOpensNoRoom(t *testing.T) {
	save := saveOf(t, campaign(t, resilient, "ann", "bob", "cy").Players[0])
	changed := func(change func(*rules.Spec)) variant { return variant{Rules: resilient, spec: change} }
	for message, c := range map[string]struct {
		game rules.CoopRules[game]
		at   *rules.Step
		is   error
	}{
		`another game: "testgame", and this is "chess"`: {game: changed(func(s *rules.Spec) { s.Name = "chess" }), is: replay.ErrGame},
		`version of the game: "1", and this is "2"`:     {game: changed(func(s *rules.Spec) { s.Version = "2" }), is: replay.ErrVersion},
		"it has 3 slots, and this game from 1 to 2":     {game: changed(func(s *rules.Spec) { s.MaxPlayers = 2 })},
		"and not step 5": {game: resilient, at: new(rules.Step(5))},
	} {
		tb := emptyTable(t, resilient)
		rooms := &countedRooms{Rooms: tb.Network.NewEndpoint()}
		p := tb.Add(c.game, coop.Options{Rooms: rooms})
		p.Host(coop.HostOptions{Resume: save, ResumeAt: c.at})
		f := fails(t, tb, p, coop.ReasonSave)
		assert.Contains(t, f.Message, message)
		assert.Zero(t, rooms.dials)
		if c.is != nil {
			assert.ErrorIs(t, f.Err, c.is)
		}
	}
}

type countedRooms struct {
	coop.Rooms
	dials int
}

func (r *countedRooms) Dial() coop.Conn {
	r.dials++
	return r.Rooms.Dial()
}

func TestNoStepGoesAheadOfAGuestsDownload(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
		t.Run(fmt.Sprint(netcode), func(t *testing.T) {
			r := landRules{netcode: netcode, size: 2 << 20}
			old := landTable(t, r, near, -1, nil)
			old.Play(10)
			var d drawer
			old.Players[0].Save(&d)
			save := d.newest(t)

			tb := emptyTable(t, r)
			tb.Network.SetConditions(cooptest.Conditions{Delay: 20 * ms, Bandwidth: 1e6})
			host := open(tb, tb.Add(r, coop.Options{}), coop.HostOptions{Resume: save})
			guest, doomed := tb.Add(r, coop.Options{}), tb.Add(r, coop.Options{})
			guest.Join(string(tb.Code), coop.JoinOptions{})
			doomed.Join(string(tb.Code), coop.JoinOptions{})
			tb.Advance(3 * time.Second)
			host.Start()
			tb.Advance(2 * time.Second)
			doomed.Kill()
			took := tb.Until("the guest has the state", func() bool { return guest.Phase() == coop.PhaseRunning })
			assert.Greater(t, took, 15*time.Second, "longer than any wait for a plan")
			assert.Equal(t, save.Last, host.Debug().Step)
			tb.Play(save.Last + 30)
			assert.Equal(t, coop.PhaseRunning, guest.Phase())
		})
	}
}

func TestASuccessorWithoutTheSaveStartsNoOtherGame(t *testing.T) {
	save := saveOf(t, campaign(t, resilient, "ann", "bob").Players[0])
	tb := gather(t, resilient, coop.HostOptions{Resume: save}, "ann", "bob", "cy")
	tb.Players[0].Leave()
	for _, p := range tb.Players[1:] {
		tb.Until("it fails", func() bool { return p.Failed().Reason != "" })
		assert.Equal(t, coop.ReasonHostLost, p.Failed().Reason)
	}
	assert.Contains(t, tb.Players[1].Failed().Message, "only it had the save")
}

func TestAGuestWithAnotherGameCostsNoSavedSlot(t *testing.T) {
	save := saveOf(t, campaign(t, resilient, "A", "B").Players[0])
	tb := gather(t, resilient, coop.HostOptions{Resume: save}, "A")
	stranger := arrive(tb, variant{Rules: resilient, spec: func(s *rules.Spec) { s.Version = "2" }}, "B")
	tb.Players[0].Start()
	tb.Until("it fails", func() bool { return stranger.Failed().Reason != "" })
	tb.Advance(time.Second)
	assert.True(t, tb.Players[0].State().Players[1].Away)
}

func TestAPlayerWithNoKeyTakesNoAbsentFriendsSlot(t *testing.T) {
	tb := resume(t, resilient, saveOf(t, campaign(t, resilient, "ann", "bob").Players[0]), "ann", "C")
	assert.EqualValues(t, 2, tb.Players[1].Debug().Slot)
}

func TestAKeptSlotWithNoKeyGoesToTheNextNewcomer(t *testing.T) {
	tb := campaign(t, resilient, "A", "B", "C")
	tb.Players[1].Leave()
	tb.Players[2].StepAway()
	tb.Advance(time.Second)
	assert.True(t, tb.Players[0].State().Players[1].Away)
	d, e := arrive(tb, resilient, "D"), arrive(tb, resilient, "E")
	assert.Equal(t, []string{"B", "new"}, []string{whose(d), whose(e)}, "the third may be back with its token")
	playOut(t, tb, tb.Players[0], d, e)
}
