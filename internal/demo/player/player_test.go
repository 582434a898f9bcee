package player

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// world is pages on a network in memory.
type world struct {
	t       *testing.T
	clock   cooptest.Ticker
	network *cooptest.Network
	pages   []*page
}

// page keeps the latest of each kind of news.
type page struct {
	*Player
	input  Input
	hidden bool

	stage       Stage
	screens     []string
	keepsSeat   bool
	ticket      Ticket
	company     Company
	connections []string
	lobby       Lobby
	hud         *scene.HUD
	notices     []scene.Notice
	results     []scene.Result
	failure     *scene.Failure
	freshRounds int
	standing    Standing
	chat        []Line
	spawned     []string
}

func newWorld(t *testing.T) *world {
	w := &world{t: t}
	w.network = cooptest.NewNetwork(&w.clock, cooptest.NetworkOptions{Conditions: cooptest.Conditions{Delay: 20 * time.Millisecond}})
	return w
}

func (w *world) open(game rules.CoopRules[demo.Game], request Request) *page {
	player, err := New(game, coop.Options{Rooms: w.network.NewEndpoint(), Ticker: &w.clock})
	require.NoError(w.t, err)
	player.Sit(request)
	p := &page{Player: player}
	w.pages = append(w.pages, p)
	return p
}

func (w *world) until(what string, done func() bool) {
	for start := w.clock.Now(); !done(); w.clock.Advance(cooptest.FrameInterval) {
		require.Less(w.t, w.clock.Now()-start, time.Minute, "waiting for %s", what)
		for _, p := range w.pages {
			if !p.hidden {
				p.take(p.Update(p.input))
			}
		}
	}
}

func (p *page) take(news News) {
	if news.Stage != nil {
		p.stage, p.screens = *news.Stage, slices.Compact(append(p.screens, news.Stage.Screen))
	}
	if news.Standing != nil {
		p.standing = *news.Standing
	}
	if news.Ticket != nil {
		p.ticket = *news.Ticket
	}
	if news.Company != nil {
		p.company = *news.Company
	}
	if news.Connection != nil {
		p.connections = append(p.connections, news.Connection.Text)
	}
	if news.Lobby != nil {
		p.lobby = *news.Lobby
	}
	if news.HUD != nil {
		p.hud = news.HUD
	}
	if news.FreshRound {
		p.freshRounds++
	}
	if news.Result != nil {
		p.results = append(p.results, *news.Result)
	}
	if news.Failure != nil {
		p.failure, p.keepsSeat = news.Failure, news.KeepsSeat
	}
	if news.Spawned != nil {
		p.spawned = news.Spawned
	}
	p.chat = append(p.chat, news.Chat...)
	p.notices = append(p.notices, news.Notices...)
}

func (w *world) pair(hosting Request, guestGame rules.CoopRules[demo.Game]) (host, guest *page) {
	host = w.open(demo.Rules{}, hosting)
	w.until("a code", func() bool { return host.lobby.Code != "" })
	guest = w.open(guestGame, Request{Name: "Grace", Code: string(host.lobby.Code)})
	w.until("a link", func() bool { return len(host.lobby.Members) == 2 && host.lobby.Members[1].Linked })
	return host, guest
}

func TestFriendsAndABotPlayToTheEnd(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Name: "Ada", Bots: 1, Steps: 120}, demo.Rules{})
	host.Start()
	w.until("the run", func() bool { return guest.hud != nil })
	from := guest.Status().Hero
	guest.input = Input{X: 3}
	w.until("the results", func() bool { return len(host.results) > 0 && len(guest.results) > 0 })

	status := guest.Status()
	assert.Equal(t, coop.PhaseEnded, status.Phase)
	assert.Equal(t, host.Status().Hashes, status.Hashes)
	assert.Equal(t, coop.PathDirect, status.Path)
	assert.InDelta(t, 45, status.RTTMs, 15)
	assert.Greater(t, status.Hero.X, from.X+200, "a stick pushed too far counts as pushed fully")
	assert.Equal(t, host.results, guest.results)
	assert.Len(t, guest.results[0].Scores, 3)
	assert.True(t, new(guest.Update(Input{})).Empty(), "the result is told once")
}

func TestAnotherVersionShowsInTheLobbyAndThenFails(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{}, CrowdRules{})
	assert.False(t, host.lobby.Members[1].Compatible)

	host.Start()
	w.until("the failure", func() bool { return guest.failure != nil })
	assert.Equal(t, coop.ReasonContentMismatch, guest.failure.Reason)
}

func TestTheBotPlaysTheSeat(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Alone: true, Bot: true, StartAtOnce: true})
	w.until("an upgrade", func() bool { return len(p.notices) > 0 && p.notices[len(p.notices)-1].Kind == "upgrade" })

	assert.Contains(t, p.notices[len(p.notices)-1].Text, "You took", "the offer did not just run out")
	assert.NotContains(t, p.screens, "lobby")
}

func TestAHiddenPageComesBackToNoOldNotices(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Alone: true, Bots: 1, StartAtOnce: true})
	w.until("the first wave", func() bool { return len(p.notices) > 0 })
	p.hidden = true
	w.until("a level", func() bool { return p.Client.Debug().State.Attempt.Level > 1 })
	w.clock.Advance(2 * time.Second)

	news := p.Update(Input{})

	assert.NotContains(t, news.Notices, scene.Notice{Kind: "level", Text: "Level 2"})
	require.NotNil(t, news.HUD)
	assert.NotNil(t, news.HUD.Offers[0], "the open offer still shows")
}

func TestTheCrowdIsFourHeroesAndThreeHundredEnemies(t *testing.T) {
	w := newWorld(t)
	p := w.open(CrowdRules{}, Request{Alone: true, Bot: true, Bots: 3, StartAtOnce: true})
	w.until("ten seconds", func() bool { return p.hud != nil && p.hud.Time == "0:10" })

	drawn := map[scene.Shape]int{}
	for _, item := range p.Draw(0) {
		drawn[item.Shape]++
	}
	assert.Equal(t, 4, drawn[scene.Hero])
	assert.Equal(t, 300, drawn[scene.Enemy])
}

func TestOnesOwnDashIsCuedOnTheKeyPressAndOnce(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{}, demo.Rules{})
	host.Start()
	w.until("the run", func() bool { return guest.Client.Stats().Step > 120 })

	cuedOn := map[*page][]int{}
	frame := 0
	w.until("a second", func() bool {
		for _, p := range w.pages {
			if slices.ContainsFunc(p.Draw(w.clock.Now()), func(item scene.Item) bool { return item.Shape == scene.Dashed }) {
				cuedOn[p] = append(cuedOn[p], frame)
			}
		}
		guest.input.Dash = frame == 10
		frame++
		return frame == 60
	})
	assert.Equal(t, []int{11}, cuedOn[guest])
	assert.Len(t, cuedOn[host], 1)
}
