// Package player is the Go half of the demo's page. It drives a flow over a real
// coop.Client on the page's frames, and answers each with a list to draw and
// with news, in types that become JSON. It knows no browser, so it is tested
// natively.
package player

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/maps"
	"github.com/coopkit/coopkit/internal/demo/progress"
	"github.com/coopkit/coopkit/internal/demo/quickplay"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/rules"
)

// Player is the people at one page. Use it from one goroutine.
type Player struct {
	// Client takes the commands that need no translation, such as Choose.
	Client *coop.Client[demo.Game]
	Looks  scene.Looks
	// Progress keeps nothing until it is given a profile. Change that only with no seat.
	Progress *progress.Progress

	flow     *flow.Flow
	game     rules.CoopRules[demo.Game]
	source   maps.Source
	recorder *tape.Memory
	keeper   keeper
	offer    offer
	// continues is what the menu was last told of the newest save.
	continues string
	seat      seat
	list      scene.List
	browser   browser
	ofFriends browser
	wardrobe  wardrobe
	// played is the content of the latest match.
	played atomic.Pointer[content.Set]
	// freshRound says that a round's resources have gone in, and the page has not heard.
	freshRound atomic.Bool
	reported   reported
	// names are those of the last run, by slot. Its report may come after the next lobby.
	names []string
}

// seat is what a player forgets between rooms.
type seat struct {
	// bot, if set, plays in place of the person, and move is its latest.
	bot  *demo.Bot
	move demo.Move
	// pressed holds the round's buttons until the next frame.
	pressed uint32

	setup flow.Setup
	door  *door
	// listed says that the room was taken from the list.
	listed bool
	// snapshot is the flow's latest, and stage the last that was told.
	snapshot flow.Snapshot
	stage    Stage
	hasLobby bool
	// hadCompany says that another machine played in the latest run.
	hadCompany bool

	outage outage
	// connection is the last one that was told.
	connection Connection
	desyncFile []byte
	// unsaved says that the player has been told of a save that failed.
	unsaved bool

	run run
}

// run is what a player forgets for a rematch.
type run struct {
	started bool
	// previewed says that the page has the names of the world that waits.
	previewed bool
	smoother  scene.Smoother
	cues      scene.Cues
	// These are the last that were told.
	company Company
	hud     scene.HUD
}

// cutPicture keeps the next frame from being smoothed or cued against the last.
func (r *run) cutPicture() { r.smoother, r.cues = scene.Smoother{}, scene.Cues{} }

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
	options.Content = func(context.Context) (*content.Set, error) { return set, nil }
	recorder := &tape.Memory{}
	options.Record = recorder.Open
	p := &Player{Looks: scene.LooksOf(catalog), Progress: progress.New(time.Now), game: game, recorder: recorder}
	p.wardrobe = wardrobe{own: catalog, catalog: catalog, told: catalog}
	options.ShareContent, options.Fetch = true, cmp.Or(options.Fetch, &coop.FetchOptions{})
	options.Identity, options.PredictEvent = p.Progress, isOwnDash
	if options.Autosave != nil {
		p.keeper.store = options.Autosave
		options.Autosave, options.AutosaveInterval = &p.keeper, autosaveInterval
	}
	p.source.Cache = load.MemoryCache(0)
	loading := p.source.Options()
	loading.Announce = func(w load.World) { p.played.Store(w.Content) }
	loading.Round = p.roundResources
	if options.Ticker != nil {
		loading.Go = options.Ticker.Go
	}
	options.Match = load.New(loading)
	// A replay is opened in a call from the page, which must not wait for another goroutine.
	p.source.Go = func(work func()) { work() }
	if p.Client, err = coop.NewClient(game, options); err != nil {
		return nil, err
	}
	p.flow = flow.Install(p.Client, flow.Options{
		Services: flow.Services{Loadout: p.Progress, Progression: p.Progress},
		PreMatch: quickplay.Countdown, PostMatch: quickplay.Countdown,
	})
	p.flow.Request(flow.EventReady)
	return p, nil
}

func isOwnDash(e rules.Event, me rules.Local) bool {
	dash, ok := e.(demo.Dashed)
	return ok && slices.Contains(me.Slots, dash.Slot)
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

// Control gives a further player's input, before the frame's Update.
func (p *Player) Control(player rules.LocalIndex, in Input) {
	controls := in.controls()
	controls.Pressed |= p.seat.pressed
	p.Client.Local(player).Control(controls)
}

// Update gives a frame's input, and returns what has changed since the last.
func (p *Player) Update(in Input) News {
	controls := in.controls()
	if p.seat.bot != nil {
		controls = coop.Controls{Held: p.seat.move.Held, Pressed: p.seat.move.Pressed}
	}
	controls.Pressed, p.seat.pressed = controls.Pressed|p.seat.pressed, 0
	news := News{Rooms: p.browser.poll(p.Progress), FriendsRooms: p.ofFriends.poll(p.Progress)}
	var events []coop.Run
	for e := range p.Client.Update(controls) {
		if run, ok := e.(coop.Run); ok {
			events = append(events, run)
		} else {
			p.observe(&news, e)
		}
	}
	p.followFlow(&news)
	news.Continue = changed(&p.continues, p.continuable())
	news.Standing = p.changedStanding(news.Result != nil)
	news.Connection = changed(&p.seat.connection, p.seat.outage.connection(p.Client.Phase()))
	if p.seat.run.started { // it may begin between the events and the view, and Started goes first
		p.followRun(&news, events)
	} else if !p.seat.run.previewed && p.seat.snapshot.State == flow.StatePreMatch {
		p.Client.View(func(f coop.Frame[demo.Game]) {
			p.seat.run.previewed = true
			p.wardrobe.catalog = f.Confirmed.Catalog
			news.Spawned = f.Local.Names
		})
	}
	news.Looks = p.changedLooks()
	return news
}

func (p *Player) followRun(news *News, events []coop.Run) {
	stats := p.Client.Stats()
	news.FreshRound = p.freshRound.Swap(false)
	if news.FreshRound {
		p.seat.run.cutPicture()
	}
	p.Client.View(func(f coop.Frame[demo.Game]) {
		news.Company = cmp.Or(changed(&p.seat.run.company, companyOf(f, stats, p.seat.snapshot)), news.Company)
		p.names, p.wardrobe.catalog = p.seat.run.company.Names, f.Confirmed.Catalog
		news.Notices = append(news.Notices, notices(events, f)...)
		for _, e := range events {
			if e.Prediction == 0 && !stale(e, f.Step) {
				p.seat.run.cues.Hear(e.Event)
			}
		}
		news.HUD = changed(&p.seat.run.hud, scene.HUDOf(f.Confirmed, f.Local.Slot, p.seat.run.company.Couch...))
		p.playBot(f)
	})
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
// call. Outside a run and its countdown there are none. The time is the screen's.
func (p *Player) Draw(now time.Duration) scene.List {
	p.list = p.list[:0]
	p.Client.View(func(f coop.Frame[demo.Game]) {
		p.list = p.seat.run.smoother.AppendThings(p.list, f, now)
		p.list = p.seat.run.cues.Append(p.list, f.Confirmed, f.Local.Slot)
		p.list = p.seat.run.cues.AppendHeard(p.list, f.Current, f.Local.Slot)
	})
	return p.list
}
