package player

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

func TestChatTakesALineUpToItsLimit(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Name: "Ada"}, demo.Rules{})
	longest := strings.Repeat("é", demo.MaxChat/2)
	require.EqualError(t, host.Say(longest+"!!"), "that is 2 characters too long")
	require.NoError(t, host.Say(" "))
	require.NoError(t, host.Say(longest))
	w.until("the line", func() bool { return len(guest.chat) > 0 })
	assert.Equal(t, []Line{{"Ada", longest, false}}, guest.chat)
	assert.Equal(t, []Line{{"Ada", longest, true}}, host.chat)
}

func TestTheCountdownShowsTheWorld(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Name: "Ada", Mode: demo.Timed, Map: "keep"}, demo.Rules{})
	w.until("the settings", func() bool { return guest.lobby.Game == "Timed · keep" })
	host.Start()
	w.until("the world", func() bool { return guest.spawned != nil })
	assert.Equal(t, []string{"Ada", "Grace"}, guest.spawned)
	assert.Equal(t, "countdown", guest.stage.Screen)
	assert.NotEmpty(t, guest.Draw(0))
}

func TestALateGuestPicksAHeroAndBringsItsCouch(t *testing.T) {
	w := newWorld(t)
	host := w.open(demo.Rules{}, Request{StartAtOnce: true})
	w.untilScreen("match", host)
	late := w.open(demo.Rules{}, Request{Code: string(host.ticket.Code)})
	w.until("the wait", func() bool { return late.stage.Screen == "lobby" && late.lobby.Waits })
	require.Nil(t, late.SetName("Grace"))
	late.Client.Choose("witch")
	require.NoError(t, late.Client.SetCouch(coop.LocalPlayer{Name: "Bo", Pick: "monk"}))
	late.Client.JoinRun()
	w.until("both heroes", func() bool { return late.hud != nil && len(late.hud.Offers) == 2 && len(host.hud.Heroes) == 3 })
	assert.Equal(t, []string{"Grace", "Bo"}, host.company.Names[1:])
	assert.Equal(t, "witch", host.Looks.Heroes[host.hud.Heroes[1].Kind].ID)
	assert.Equal(t, "monk", host.Looks.Heroes[host.hud.Heroes[2].Kind].ID)
}

func TestTheHostEndsAGuestsPause(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{}, demo.Rules{})
	host.Start()
	w.untilScreen("match", host, guest)
	for range 2 {
		guest.Client.SetPaused(true)
		w.until("the pause", func() bool { return host.hud.Paused })
		assert.Equal(t, []rules.Slot{1}, host.hud.PausedBy)
		guest.Press("resume")
		from := guest.Status().Step
		w.until("a second", func() bool { return guest.Status().Step > from+60 })
		require.True(t, guest.hud.Paused, "only the host's press counts")

		host.Press("resume")
		w.until("its end", func() bool { return guest.hud.Overruled })
		assert.False(t, guest.hud.Paused)
		guest.Client.SetPaused(false)
		w.until("the release", func() bool { return !guest.hud.Overruled })
	}
}

func TestNoRematchIsOfferedOnceTheOthersHaveLeft(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Steps: 60}, demo.Rules{})
	host.Start()
	w.untilScreen("report", host, guest)
	require.False(t, host.stage.Deserted)
	guest.Client.StepAway() // as a tab that closes
	leftAt := w.clock.Now()
	w.until("the host is alone", func() bool { return host.stage.Deserted })
	assert.Less(t, w.clock.Now()-leftAt, 2*time.Second)
}

func TestAListedRoomThatHasClosedIsNoWrongCode(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Code: "AAAAAA", Listed: true})
	w.until("the failure", func() bool { return p.failure != nil })
	assert.Equal(t, "That room has closed", p.failure.Title)
}

func TestTheLastTimedRoundStaysAsItEnded(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Alone: true, Bots: 1, StartAtOnce: true, Mode: demo.Timed, Race: demo.Race{Rounds: 1, Seconds: 1}})
	w.untilScreen("match", p)
	p.Press("ready")
	w.untilScreen("report", p)
	assert.Empty(t, p.hud.Round.Remark)
	assert.Equal(t, "0:00", p.hud.Time)
}

func TestASearchSaysThatTheServerIsLost(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Quick: true})
	w.until("the search", func() bool { return p.stage.Found == 1 })
	w.network.SetServerDown(true)
	lostAt := w.clock.Now()
	w.until("a word of it", func() bool { return strings.Contains(p.stage.Status, "server is lost") })
	assert.Less(t, w.clock.Now()-lostAt, time.Second)
}
