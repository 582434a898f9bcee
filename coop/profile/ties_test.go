package profile_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestTiesToTheAbsentAreCarriedThrough(t *testing.T) {
	simulate(t, func(w world) {
		friend, foe := profile.Tie{Player: bob.Key(), Kind: profile.Friend, Name: "Bob"}, profile.Tie{Player: cat.Key(), Kind: profile.Blocked}
		p := w.open(ann)
		p.ok(p.SetTie(friend))
		p.close()

		p = w.cold(ann)
		assert.ErrorIs(w, errOf(p.SetTie(foe)), profile.ErrCold, "the whole is not known")
		assert.ErrorIs(w, p.Admit(coop.Applicant{Key: bob.Key()}), profile.ErrCold)
		p.store.SetFaults(nil)
		p.warm()
		p.ok(p.SetTie(foe))
		for _, bad := range []profile.Tie{{Kind: profile.Blocked}, {Player: ann.Key()}, {Player: bob.Key(), Kind: 3}, {Player: bob.Key(), Name: "\x1b[2J"}} {
			assert.ErrorIs(w, errOf(p.SetTie(bad)), profile.ErrInvalid)
		}
		p.close()

		p = w.open(ann)
		assert.ElementsMatch(w, []profile.Tie{friend, foe}, p.Ties())
		assert.ErrorIs(w, p.Admit(coop.Applicant{}), profile.ErrNoKey)
		assert.ErrorIs(w, p.Admit(coop.Applicant{Key: cat.Key()}), profile.ErrBlocked)
		p.ok(p.SetTie(profile.Tie{Player: cat.Key()}))
		assert.NoError(w, p.Admit(coop.Applicant{Key: cat.Key()}))
		assert.NoError(w, p.Admit(coop.Applicant{}), "nobody is blocked, so it need not be known")

		for i := range profile.MaxTies - 1 {
			p.ok(p.SetTie(profile.Tie{Player: coop.PlayerKey{1, byte(i), byte(i >> 8)}, Kind: profile.Blocked}))
		}
		assert.ErrorIs(w, errOf(p.SetTie(foe)), profile.ErrFull)
		p.close()
		assert.Len(w, w.open(ann).Ties(), profile.MaxTies)
	})
}

func TestTiesThatCannotBeReadAreNotReplaced(t *testing.T) {
	simulate(t, func(w world) {
		w.behindItsBack(ann, profile.Write{Edits: []profile.Edit{put("coop.ties", "all", "\x01\x02ab")}})
		_, err := profile.Open(w.Context(), w.store(), profile.Options{Secret: ann})
		assert.ErrorIs(w, err, profile.ErrDamaged)
	})
}

func TestABlockHoldsWhenThePlayerArrives(t *testing.T) {
	simulate(t, func(w world) {
		host := w.open(ann)
		host.ok(host.SetTie(profile.Tie{Player: cat.Key(), Kind: profile.Blocked}))
		host.close()
		host = w.open(ann)

		table := cooptest.NewTable(w, testgame.Rules{}, cooptest.TableOptions{Players: 1, Identities: []coop.Identity{host}})
		room := table.Players[0]
		room.Host(coop.HostOptions{Admit: host.Admit})
		table.Until("the room is open", func() bool { return room.Lobby().Code != table.Code })
		come := func(identity coop.Identity) coop.Failed {
			guest := table.Add(testgame.Rules{}, coop.Options{Identity: identity})
			guest.Join(string(room.Lobby().Code), coop.JoinOptions{})
			table.Advance(2 * time.Second)
			return guest.Failed()
		}
		assert.Equal(w, coop.ReasonRemoved, come(w.open(cat)).Reason)
		assert.Contains(w, come(nil).Message, profile.ErrNoKey.Error(), "the same player, without its profile")
		assert.Empty(w, come(w.open(bob)).Reason)
		require.Len(w, room.Lobby().Players, 2)
		assert.Equal(w, bob.Key(), room.Lobby().Players[1].Key)
	})
}

func crewOf(p player) profile.Crew {
	crew, warm := p.Crew()
	require.True(p.t, warm)
	return crew
}

func TestACrewChangesByOperations(t *testing.T) {
	simulate(t, func(w world) {
		a, b, c := w.open(ann), w.open(bob), w.cold(cat)
		_, warm := c.Crew()
		assert.False(w, warm)
		assert.ErrorIs(w, errOf(c.FoundCrew("Early")), profile.ErrCold)
		c.store.SetFaults(nil)
		assert.Zero(w, crewOf(a), "having no crew is warm")
		assert.ErrorIs(w, errOf(a.Invite(bob.Key())), profile.ErrInvalid)
		assert.ErrorIs(w, errOf(a.FoundCrew("")), profile.ErrInvalid)

		a.ok(a.FoundCrew("Owls"))
		a.ok(a.Invite(bob.Key()))
		a.durably(a.Invite(cat.Key()))
		owls := crewOf(a).ID
		for _, p := range []player{b, c} {
			p.warm()
			assert.Equal(w, []profile.Crew{{ID: owls, Name: "Owls"}}, p.Invitations())
			p.durably(p.JoinCrew(owls))
			assert.Empty(w, p.Invitations())
			assert.Equal(w, []profile.CrewMember{{Player: p.Key(), Rank: profile.RankMember}}, crewOf(p).Roster)
		}

		// Ann still sees two who are only invited, and that view must not reach the store.
		a.durably(a.RenameCrew("Larks"))
		a.durably(a.Promote(bob.Key(), profile.RankOfficer))
		b.durably(b.Kick(cat.Key())) // though Bob sees neither Cat nor his own rank
		c.Refresh()
		pass(0)
		assert.Zero(w, crewOf(c))
		a.durably(a.LeaveCrew(owls))
		assert.Zero(w, crewOf(a))
		b.warm()
		assert.Equal(w, profile.Crew{ID: owls, Name: "Larks", Roster: []profile.CrewMember{{Player: bob.Key(), Rank: profile.RankLeader}}}, crewOf(b))
	})
}

func TestARefusedOperationIsToldAndTheViewStays(t *testing.T) {
	simulate(t, func(w world) {
		a, b := w.open(ann), w.open(bob)
		a.ok(a.FoundCrew("Owls"))
		a.durably(a.Invite(bob.Key()))
		b.ok(b.JoinCrew(crewOf(a).ID))
		b.flush()
		b.warm()
		b.events()

		ticket := b.ok(b.RenameCrew("Mine"))
		assert.Equal(w, []profile.Event{{Kind: profile.CrewRefused, Ticket: ticket, Err: profile.Outranked}}, b.events())
		assert.Equal(w, []uint64{1, 0}, []uint64{b.Stats().CrewRefused, b.Stats().Refused})
		pass(time.Hour)
		assert.Equal(w, "Mine", crewOf(b).Name)
		b.warm()
		assert.Equal(w, "Owls", crewOf(b).Name)
	})
}

func TestRostersAndInvitationsAreBounded(t *testing.T) {
	simulate(t, func(w world) {
		a := w.open(ann)
		a.ok(a.FoundCrew("Owls"))
		for i := range byte(profile.MaxCrew - 1) {
			a.durably(a.Invite(coop.PlayerKey{1, i}))
		}
		assert.ErrorIs(w, a.Wait(w.Context(), a.ok(a.Invite(bob.Key()))), profile.OverLimit)

		for i := range byte(33) {
			p := w.open(profile.Secret{9, i})
			p.ok(p.FoundCrew("Many"))
			assert.Equal(w, i == 32, p.Wait(w.Context(), p.ok(p.Invite(bob.Key()))) != nil)
		}
		assert.Len(w, w.open(bob).Invitations(), 32)
	})
}
