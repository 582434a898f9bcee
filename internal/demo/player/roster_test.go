package player

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/rules"
)

func (w *world) untilTold(p *page, text string) {
	w.until(text, func() bool {
		return slices.ContainsFunc(p.notices, func(n scene.Notice) bool { return n.Text == text })
	})
}

func TestATicketBringsAPlayerBackWhoThenTakesOver(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Name: "Ada"}, demo.Rules{})
	host.Start()
	w.until("the run", func() bool { return guest.hud != nil })

	guest.Client.StepAway()
	w.untilTold(host, "Grace is away")
	back := w.open(demo.Rules{}, Request{Code: string(guest.ticket.Code), Token: guest.ticket.Token})
	w.untilTold(host, "Grace is back")
	w.until("the way to be clear", func() bool { return back.hud != nil && back.connections[len(back.connections)-1] == "" })
	assert.Equal(t, Company{Slot: 1, Names: []string{"Ada", "Grace"}, Pace: 100, Couch: []rules.Slot{}, Guests: []Guest{{ID: 1, Name: "Ada"}}}, back.company)

	host.Client.Leave()
	w.untilTold(back, "You are the host now")
	assert.True(t, back.company.Hosting)
}

func TestASpectatorHasNoHeroEvenWithABot(t *testing.T) {
	w := newWorld(t)
	host, _ := w.pair(Request{}, demo.Rules{})
	host.Start()
	w.until("the run", func() bool { return host.hud != nil })
	watcher := w.open(demo.Rules{}, Request{Code: string(host.lobby.Code), Watch: true, Bot: true})
	w.until("a view", func() bool { return watcher.hud != nil && len(host.company.Guests) == 2 })

	assert.Equal(t, rules.NoSlot, watcher.Status().Slot)
	assert.Len(t, watcher.hud.Heroes, 2)
	assert.NotEmpty(t, watcher.Draw(0))
}

func TestALonePlayersRematchSkipsTheLobby(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Alone: true, Bots: 1, Steps: 30})
	w.until("the lobby", func() bool { return p.lobby.CanStart })
	p.Start()
	w.until("a result", func() bool { return len(p.results) == 1 })

	p.Ask(flow.EventRematch)

	w.until("another", func() bool { return len(p.results) == 2 })
	assert.Len(t, p.results[1].Scores, 2, "the bot stays")
}

func TestAGuestWhoseHostLeavesAtTheEndKeepsItsReportAndTheRoom(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Steps: 30}, demo.Rules{})
	host.Start()
	w.until("the results", func() bool { return len(host.results) > 0 && len(guest.results) > 0 })

	host.Client.Leave()

	w.until("the room to pass on", func() bool { return guest.stage.Hosting })
	assert.Equal(t, "report", guest.stage.Screen)
	guest.Ask(flow.EventToLobby)
	w.until("its lobby", func() bool { return guest.lobby.Hosting && guest.stage.Screen == "lobby" })
	assert.Nil(t, guest.failure)
}
