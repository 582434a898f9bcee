package player

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
)

func (w *world) untilScreen(screen string, pages ...*page) {
	for _, p := range pages {
		w.until("the "+screen+" screen", func() bool { return p.stage.Screen == screen })
	}
}

func TestTwoPartiesMeetByQuickPlayAndReturnToTheirLobbies(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Steps: 30}, demo.Rules{})
	otherHost, otherGuest := w.pair(Request{Steps: 30}, demo.Rules{})
	code := host.lobby.Code
	assert.Contains(t, host.stage.Events, flow.EventSearch)
	assert.NotContains(t, guest.stage.Events, flow.EventSearch)

	host.QuickPlay()
	w.until("the search", func() bool { return guest.stage.Found == 2 && guest.stage.Players == 4 && guest.stage.Seconds == 1 })
	otherHost.QuickPlay()
	w.untilScreen("report", host, guest, otherHost, otherGuest)
	assert.Equal(t, []string{"opening", "lobby", "search", "loading", "countdown", "match", "report"}, guest.screens)
	assert.Len(t, guest.results[0].Scores, 4)

	assert.True(t, host.Ask(flow.EventToLobby))
	assert.True(t, guest.Ask(flow.EventToLobby))
	w.untilScreen("lobby", host, guest)
	assert.Equal(t, code, guest.lobby.Code)
	assert.Len(t, guest.lobby.Members, 2)
	assert.Nil(t, guest.failure)
}

func TestASearchThatFindsNobodyLeavesTheLobbyOpen(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Quick: true})
	w.until("the search", func() bool { return p.stage.Found == 1 })
	for range 115 {
		w.clock.Advance(time.Second)
	}
	w.untilScreen("lobby", p)

	require.NotNil(t, p.failure)
	assert.Equal(t, "No match was found", p.failure.Title)
	assert.True(t, p.keepsSeat)
	assert.True(t, p.stage.Online)
}

func TestOneWhoAbandonsARunHasAReportAndCanJoinItAgain(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{}, demo.Rules{})
	guest.Client.Choose("monk")
	w.until("the pick", func() bool { return host.lobby.Members[1].Pick == "monk" })
	host.Start()
	w.untilScreen("match", guest)

	assert.True(t, guest.Ask(flow.EventAbandon), "it is still of the party")
	w.untilScreen("report", guest)
	require.Len(t, guest.results, 1)
	assert.Equal(t, "abandoned", guest.results[0].Outcome)

	guest.Ask(flow.EventToLobby)
	w.until("the wait", func() bool { return guest.stage.Screen == "lobby" && guest.lobby.Waits })
	guest.Client.JoinRun()
	w.untilScreen("match", guest)
	assert.Equal(t, "monk", guest.Looks.Heroes[guest.hud.Heroes[guest.company.Slot].Kind].ID)
}

func TestLeavingReachesTheMenuFromEveryScreen(t *testing.T) {
	for _, screen := range []string{"search", "loading", "countdown", "match", "report"} {
		t.Run(screen, func(t *testing.T) {
			w := newWorld(t)
			p := w.open(demo.Rules{}, Request{Quick: true, Steps: 30})
			w.open(demo.Rules{}, Request{Quick: true, Steps: 30})
			w.untilScreen(screen, p)
			told := len(p.results)

			p.Leave()

			w.clock.Advance(time.Second)
			p.take(p.Update(Input{}))
			assert.Equal(t, "menu", p.stage.Screen)
			assert.False(t, p.stage.Online)
			assert.Len(t, p.results, told)
		})
	}
}

func TestATicketLeadsBackIntoAMatchAmongStrangers(t *testing.T) {
	w := newWorld(t)
	first := w.open(demo.Rules{}, Request{Name: "Ada", Quick: true})
	second := w.open(demo.Rules{}, Request{Name: "Grace", Quick: true})
	w.untilScreen("match", first, second)

	second.Client.StepAway()
	back := w.open(demo.Rules{}, Request{Code: string(second.ticket.Code), Token: second.ticket.Token})

	w.untilScreen("match", back)
	assert.Equal(t, second.company.Slot, back.company.Slot)
	assert.True(t, back.stage.Matched)
}

func TestAHostsRematchTakesItsGuestAlong(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Steps: 30}, demo.Rules{})
	host.Start()
	w.untilScreen("report", host, guest)
	assert.Equal(t, []flow.Event{flow.EventToMenu}, guest.stage.Events)
	guest.screens = nil

	host.Ask(flow.EventRematch)

	w.until("another report", func() bool { return len(guest.results) == 2 })
	assert.Equal(t, []string{"loading", "countdown", "match", "report"}, guest.screens)
}
