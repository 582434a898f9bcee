// Package player is the Go half of the demo's page. It drives a real
// coop.Client on the page's frames, and answers each with a list to draw and
// with news, in types that become JSON. It knows no browser, so it is tested
// natively.
package player

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/maps"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/web/scene"
)

// Player is one person at a page. Use it from one goroutine.
type Player struct {
	// Client takes the commands that need no translation, such as Start.
	Client *coop.Client[demo.Game]
	Looks  scene.Looks

	game     rules.CoopRules[demo.Game]
	source   maps.Source
	spec     rules.Spec
	recorder *recorder
	seat     seat
	list     scene.List
	browser  browser
	rounds   roundScope
}

// seat is what a player forgets between rooms.
type seat struct {
	// bot, if set, plays in place of the person, and move is its latest.
	bot  *demo.Bot
	move demo.Move
	// pressed holds the round's buttons until the next frame.
	pressed uint32
	// startAtOnce skips the lobby.
	startAtOnce bool
	alone       bool

	syncing  coop.Syncing
	lostHost bool
	// connection is the last one that was told.
	connection Connection
	desyncFile []byte

	run run
}

// run is what a player forgets for a rematch.
type run struct {
	started  bool
	smoother scene.Smoother
	cues     scene.Cues
	// These are the last that were told, and toldResult says that the end was.
	company    Company
	hud        scene.HUD
	toldResult bool
}

// New returns a player with no seat, who plays with the built-in content. The
// rules are [demo.Rules] or [CrowdRules].
func New(game rules.CoopRules[demo.Game], options coop.Options) (*Player, error) {
	set, err := demo.Content()
	if err != nil {
		return nil, err
	}
	catalog, err := demo.ReadCatalog(set)
	if err != nil {
		return nil, err
	}
	spec, err := game.Spec().Resolve()
	if err != nil {
		return nil, err
	}
	options.Content = func(context.Context) (*content.Set, error) { return set, nil }
	recorder := &recorder{limit: maxTape}
	options.Record = recorder.open
	p := &Player{Looks: scene.LooksOf(catalog), game: game, spec: spec, recorder: recorder}
	p.source.Cache = load.MemoryCache(0)
	loading := p.source.Options()
	loading.Announce = p.rounds.enter
	if options.Ticker != nil {
		loading.Go = options.Ticker.Go
	}
	options.Match = load.New(loading)
	// A replay is opened in a call from the page, which must not wait for another goroutine.
	p.source.Go = func(work func()) { work() }
	if p.Client, err = coop.NewClient(game, options); err != nil {
		return nil, err
	}
	return p, nil
}

// Request asks for a seat.
type Request struct {
	Name string `json:"name"`
	Pick string `json:"pick"`
	// Bot has the bot play this seat.
	Bot bool `json:"bot"`

	// Code is the room to join, as it was typed. Without one the player hosts.
	Code string `json:"code"`
	// Token takes a seat back, and Watch asks for one without a hero.
	Token coop.Token `json:"token"`
	Watch bool       `json:"watch"`
	// Password is the room's, to give or to set.
	Password string `json:"password"`

	// The rest is for a host.
	Public      bool       `json:"public"`
	Title       string     `json:"title"`
	Alone       bool       `json:"alone"`
	Bots        int        `json:"bots"`
	Steps       rules.Step `json:"steps"`
	StartAtOnce bool       `json:"startAtOnce"`

	Mode demo.GameMode `json:"mode"`
	Race demo.Race     `json:"race"`
	Map  string        `json:"map"`
}

// Sit leaves any seat and takes a new one.
func (p *Player) Sit(r Request) {
	p.seat = seat{startAtOnce: r.StartAtOnce, alone: r.Alone}
	p.recorder.forget()
	if r.Bot {
		p.seat.bot = demo.NewBot(rand.Uint64())
	}
	if r.Code != "" {
		p.Client.Join(r.Code, coop.JoinOptions{Name: r.Name, Pick: r.Pick, Token: r.Token, Spectate: r.Watch, Password: r.Password})
		return
	}
	settings := demo.Settings{Steps: r.Steps, Mode: r.Mode, Race: r.Race, Map: r.Map}
	p.Client.Host(coop.HostOptions{
		Name: r.Name, Pick: r.Pick, Offline: r.Alone, Settings: settings.Encode(),
		Password: r.Password, Public: r.Public, Info: []byte(signal.CleanName(r.Title)),
	})
	p.Client.SetBots(r.Bots)
}

// Rematch brings a host's room back to its lobby, which a lone player skips.
func (p *Player) Rematch() {
	p.seat.startAtOnce = p.seat.alone
	p.Client.Rematch()
}

// Input is a person's controls on one frame.
type Input struct {
	// X and Y run from -1 to 1.
	X, Y float64
	Dash bool
}

func (in Input) controls() coop.Controls {
	axis := func(push float64) int8 { return int8(min(max(push, -1), 1) * demo.StickMax) }
	controls := coop.Controls{Held: demo.Held{X: axis(in.X), Y: axis(in.Y)}}
	if in.Dash {
		controls.Pressed = demo.ButtonDash
	}
	return controls
}

// Update gives a frame's input, and returns what has changed since the last.
func (p *Player) Update(in Input) News {
	controls := in.controls()
	if p.seat.bot != nil {
		controls = coop.Controls{Held: p.seat.move.Held, Pressed: p.seat.move.Pressed}
	}
	controls.Pressed, p.seat.pressed = controls.Pressed|p.seat.pressed, 0
	news := News{Rooms: p.browser.poll()}
	var events []coop.Run
	for e := range p.Client.Update(controls) {
		if run, ok := e.(coop.Run); ok {
			events = append(events, run)
		} else {
			p.note(&news, e)
		}
	}
	phase := p.Client.Phase()
	news.Connection = p.seat.changedConnection(phase)
	// The run may begin between the events and the view, and Started goes first.
	if !p.seat.run.started {
		return news
	}
	stats := p.Client.Stats()
	p.Client.View(func(f coop.Frame[demo.Game]) {
		news.Company = cmp.Or(p.changedCompany(f, stats), news.Company)
		news.Notices = append(news.Notices, notices(events, f)...)
		news.FreshRound = p.followRound(f.Confirmed)
		news.HUD = p.changedHUD(f)
		// Only then are the final hashes compared, and the player free to go.
		if phase == coop.PhaseEnded && !p.seat.run.toldResult {
			news.Result, p.seat.run.toldResult = new(scene.ResultOf(f.Confirmed)), true
		}
		p.playBot(f)
	})
	return news
}

func (p *Player) playBot(f coop.Frame[demo.Game]) {
	if p.seat.bot == nil || f.Confirmed.Hero(f.Local.Slot) == nil {
		return
	}
	p.seat.move = p.seat.bot.Play(f.Confirmed, f.Local.Slot)
	if answer := p.seat.move.Answer; answer != nil {
		_ = p.Client.Answer(answer) // the bot names only options that exist
	}
}

// Draw returns the frame's things and cues, which are valid until the next
// call. Outside a run there are none. The time is the screen's.
func (p *Player) Draw(now time.Duration) scene.List {
	p.list = p.list[:0]
	p.Client.View(func(f coop.Frame[demo.Game]) {
		p.list = p.seat.run.smoother.AppendThings(p.list, f, now)
		p.list = p.seat.run.cues.Append(p.list, f.Confirmed, f.Local.Slot)
	})
	return p.list
}
