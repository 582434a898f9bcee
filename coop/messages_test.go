package coop_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/profiletest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func say(t *testing.T, p *player, to coop.Audience, text string) {
	t.Helper()
	require.NoError(t, p.Send(to, testgame.Chat{Text: text}))
}

// chatOf lists what a player has heard, as "name: text".
func chatOf(p *player) (lines []string) {
	for _, m := range eventsOf[coop.Message](p) {
		if !m.Lossy {
			lines = append(lines, m.Name+": "+testgame.ChatCodec.Read(m.Data).Text)
		}
	}
	return lines
}

func newProfile(t *testing.T, seed byte) *profile.Profile {
	t.Helper()
	p, err := profile.Open(context.Background(), profiletest.NewStore(), profile.Options{Secret: profile.Secret{seed}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

func tie(t *testing.T, p, other *profile.Profile, kind profile.TieKind) {
	t.Helper()
	_, err := p.SetTie(profile.Tie{Player: other.Key(), Kind: kind})
	require.NoError(t, err)
}

func TestMessagesPassInTheLobbyInARunAndAfterIt(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		r.Steps = 120
		tb := lobbyOf(t, 3, r)
		say(t, tb.Players[1], coop.ToAll(), "<b>lobby</b>")
		tb.Advance(200 * ms)
		tb.Start()
		say(t, tb.Players[0], coop.ToAll(), "run")
		tb.Finish()
		say(t, tb.Players[2], coop.ToAll(), "after")
		tb.Advance(time.Second)
		for i, p := range tb.Players {
			assert.Equal(t, []string{"Guest 2: <b>lobby</b>", "Host: run", "Guest 3: after"}, chatOf(p))
			heard := eventsOf[coop.Message](p)
			assert.Equal(t, []rules.Slot{rules.NoSlot, 0, 2}, []rules.Slot{heard[0].Slot, heard[1].Slot, heard[2].Slot})
			assert.Equal(t, i == 1, heard[0].Own)
		}
	})
}

func TestAMessageReachesOnlyItsAudience(t *testing.T) {
	a := newArena(t, rules.Resilient)
	red, blue := a.party(2), a.party(2)
	a.search(coop.Playlist{Players: 4, Teams: 2}, red, blue)
	a.playing(red[0], red[1], blue[0], blue[1])
	say(t, red[1], coop.ToTeam(), "flank")
	say(t, blue[0], coop.To(red[1].Lobby().Self), "truce?")
	say(t, blue[1], coop.To(0), "to a bot")
	a.Advance(time.Second)
	texts := func(p *player) (texts []string) {
		for _, line := range chatOf(p) {
			texts = append(texts, strings.SplitN(line, ": ", 2)[1])
		}
		return texts
	}
	assert.Equal(t, []string{"flank"}, texts(red[0]))
	assert.ElementsMatch(t, []string{"flank", "truce?"}, texts(red[1]))
	assert.Equal(t, []string{"truce?"}, texts(blue[0]))
	assert.Equal(t, []string{"to a bot"}, texts(blue[1]))
}

func TestMessagesArriveOnceThroughAnOutageAndAMigration(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient}
	tb := runOf(t, 4, r)
	host, talker, absent := tb.Players[0], tb.Players[2], tb.Players[3]
	var want []string
	for i := range 24 {
		switch i {
		case 3:
			absent.Endpoint.SetCut(true)
		case 8:
			host.Kill()
		case 20:
			absent.Endpoint.SetCut(false)
		}
		say(t, talker, coop.ToAll(), fmt.Sprint(i))
		want = append(want, fmt.Sprint("Guest 3: ", i))
		tb.Advance(time.Duration(i%3) * 400 * ms)
	}
	late := enter(tb, r, coop.JoinOptions{})
	tb.Advance(20 * time.Second)
	tb.Players[1].Leave()
	tb.Advance(10 * time.Second)
	for _, p := range tb.Players[1:4] {
		assert.Equal(t, want, chatOf(p), "player %d", p.Index)
	}
	assert.Empty(t, chatOf(late), "what was said before it came is repeated to each new host, and not to it")
}

func TestTheLimitsOfMessagesAreStated(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	guest := tb.Players[1]
	require.ErrorContains(t, guest.Send(coop.ToAll(), testgame.Chat{Text: strings.Repeat("x", 300)}), "allows 200")
	for range coop.MessageBurst {
		say(t, guest, coop.ToAll(), "spam")
	}
	require.ErrorIs(t, guest.Send(coop.ToAll(), testgame.Chat{}), coop.ErrTooManyMessages)
	say(t, tb.Players[0], coop.ToAll(), "mine still go")
	tb.Advance(time.Second / coop.MessageRate)
	say(t, guest, coop.ToAll(), "and one more")
	tb.Advance(time.Second)
	assert.Len(t, chatOf(tb.Players[0]), coop.MessageBurst+2)

	guest.Leave()
	require.ErrorIs(t, guest.Send(coop.ToAll(), testgame.Chat{}), coop.ErrNoSeat)
	_, err := coop.NewClient(variant{spec: func(s *rules.Spec) { s.LossyMessage = testgame.ChatCodec }}, coop.Options{})
	require.ErrorContains(t, err, "Spec.LossyMessage allows 200 bytes, and the limit is 100")
}

func TestOnlyTheLatestLossyMessageCounts(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Players: 3, Conditions: cooptest.Conditions{Delay: 20 * ms, Jitter: 15 * ms, Duplication: 0.3}})
	mover, hidden := tb.Players[1], tb.Players[2]
	hidden.Hidden = true
	for x := range int16(125) {
		require.NoError(t, mover.SendLossy(coop.ToAll(), testgame.Cursor{X: x}))
		tb.Advance(cooptest.FrameInterval)
	}
	tb.Advance(time.Second)
	last, heard := int16(-1), eventsOf[coop.Message](tb.Players[0])
	for _, m := range heard {
		x := testgame.CursorCodec.Read(m.Data).X
		require.Greater(t, x, last)
		last = x
	}
	assert.EqualValues(t, 124, last)
	assert.InDelta(t, 33, len(heard), 8, "2 s at 20 a second at most")
	assert.Empty(t, eventsOf[coop.Message](mover))

	hidden.Hidden = false
	tb.Advance(100 * ms)
	assert.Len(t, eventsOf[coop.Message](hidden), 1, "a slow reader's queue holds one for each sender")
}

func TestABlockedPlayersMessagesAreNotShown(t *testing.T) {
	ada, bo := newProfile(t, 1), newProfile(t, 2)
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Players: 3, Identities: []coop.Identity{nil, ada, bo}})
	tie(t, ada, bo, profile.Blocked)
	say(t, tb.Players[2], coop.ToAll(), "rude")
	require.NoError(t, tb.Players[2].SendLossy(coop.ToAll(), testgame.Cursor{}))
	say(t, tb.Players[0], coop.ToAll(), "kind")
	tb.Advance(time.Second)
	assert.Len(t, eventsOf[coop.Message](tb.Players[0]), 3)
	assert.Equal(t, []string{"Host: kind"}, chatOf(tb.Players[1]))
	assert.Len(t, eventsOf[coop.Message](tb.Players[1]), 1)
}

func TestAWordJustBeforeLeavingIsHeard(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		for leaver, name := range []string{"Host", "Guest 2"} {
			tb := lobbyOf(t, 3, r)
			say(t, tb.Players[leaver], coop.ToAll(), "bye")
			tb.Players[leaver].Leave()
			tb.Advance(time.Second)
			assert.Equal(t, []string{name + ": bye"}, chatOf(tb.Players[2]))
		}
	})
}
