// Package bot plays the demo game through a real client, as a person would, and
// says what happens in lines that people and scripts can read.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/maps"
	"github.com/coopkit/coopkit/internal/demo/progress"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Config describes one bot.
type Config struct {
	Rooms  coop.Rooms
	Source maps.Source
	// Name and Pick may be empty. A bot without a pick makes one.
	Name, Pick string
	Game       demo.Rules
	Spectate   bool
	// Password is the room's, and Public lists a host's room.
	Password string
	Public   bool
	// Couch is the number of further bots on this seat.
	Couch int
	// Words, unless empty, are said once in the lobby and once in the run.
	Words string
	// Fetch takes the host's content where it differs. Pace, unless zero, is that of a host's run.
	Fetch bool
	Pace  rules.Pace
	// DesyncAt, unless nil, is the step whose state gets one bit flipped.
	DesyncAt *rules.Step
	// Record and Report, unless empty, are the files for a replay of the run, and for
	// that of a desync.
	Record, Report string
	// SeatFile, unless empty, keeps the seat's token, and gives a guest the one
	// that it holds.
	SeatFile string
	// Progress, unless nil, gives the player a key, a loadout and blocks, and is paid.
	Progress *progress.Progress
	// Save, unless empty, is the file that the run is saved to. Resume is one that a host goes on
	// from, at its last step or at ResumeAt.
	Save, Resume string
	ResumeAt     *rules.Step

	// Code is the room to join, unless Players is above zero or Dedicated is set. Then the bot
	// hosts, and starts when that many are linked.
	Code      string
	Players   int
	Dedicated bool
	// Search, unless nil, has the bot find a match in place of either.
	Search *coop.SearchOptions
	// Settings are those of a host's run, or of a search's playlist.
	Settings demo.Settings

	// Say is given each line, on the goroutine of Play.
	Say func(Line)

	// awaitPicks has a host wait for every pick as well, since a link can open
	// before its guest has picked. Only bots are sure to pick at all.
	awaitPicks bool
}

// ErrFailed is the error of a bot whose seat failed, which a line has told.
var ErrFailed = errors.New("the seat failed")

const (
	frameInterval = time.Second / 60
	saveTimeout   = 10 * time.Second
)

// player drives one client, a frame at a time.
type player struct {
	Config
	client *coop.Client[demo.Game]
	// minds are by local player.
	minds []*demo.Bot
	// journey is nil unless the bot searches.
	journey  *flow.Flow
	controls coop.Controls
	run      run
	greeted  bool
	// unsaved is the error of the last save.
	unsaved error
}

// Play plays one run, and returns once the seat is released.
func Play(ctx context.Context, config Config) error {
	if err := errors.Join(config.Source.Check(config.Settings.Map), checkWritable(config.Record), checkWritable(config.Report)); err != nil {
		return err
	}
	file := &recordFile{path: config.Record}
	err := play(ctx, config, file)
	return cmp.Or(file.err, err)
}

func play(ctx context.Context, config Config, file *recordFile) (err error) {
	own := cmp.Or(config.Progress, progress.New(time.Now))
	room := coop.HostOptions{
		Name: config.Name, Pick: config.Pick, Loadout: own.Loadout(), Admit: own.Admit, Couch: config.couch(nil),
		Settings: config.Settings.Encode(), Password: config.Password, Public: config.Public,
	}
	if err := config.lasting(&room); err != nil {
		return err
	}
	autosave, err := config.autosave()
	if err != nil {
		return err
	}
	token, err := readSeat(config.SeatFile)
	if err != nil {
		return err
	}
	config.Game.ResumeTo = config.Settings.Steps
	var fetch *coop.FetchOptions
	if config.Fetch {
		fetch = &coop.FetchOptions{Cache: config.Source.Cache}
	}
	client, err := coop.NewClient(withFault(config.Game, config.DesyncAt), coop.Options{
		Rooms: config.Rooms, Content: checked(config.Source.Common), Match: load.New(config.Source.Options()),
		HashEvents: true, Record: file.opener(), Identity: own, Autosave: autosave, AutosaveInterval: saveInterval,
		ShareContent: true, Fetch: fetch,
		PredictionBudget: -1, // it has no screen to hide the delay on
	})
	if err != nil {
		return err
	}
	p := &player{Config: config, client: client}
	for range 1 + config.Couch {
		p.minds = append(p.minds, demo.NewBot(rand.Uint64()))
	}
	defer func() {
		p.leave(ctx.Err() != nil)
		err = cmp.Or(p.unsaved, err)
	}()
	switch {
	case config.Search != nil:
		p.journey = queue(client, room, *config.Search)
	case config.Players > 0 || config.Dedicated:
		client.Host(room)
	default:
		client.Join(config.Code, coop.JoinOptions{
			Name: config.Name, Pick: config.Pick, Loadout: own.Loadout(), Admit: own.Admit, Couch: room.Couch,
			Token: token, Spectate: config.Spectate, Password: config.Password,
		})
	}
	return p.playFrames(ctx)
}

// leave keeps the seat of an interrupted bot that can come back, and tells of the last saves.
func (p *player) leave(interrupted bool) {
	if interrupted && (p.SeatFile != "" || p.Dedicated) {
		<-p.client.StepAway()
	} else {
		<-p.client.Leave()
	}
	for e := range p.client.Update(coop.Controls{}) {
		p.observe(e)
	}
}

func (p *player) observe(e coop.Event) {
	if line, ok := lineOf(e); ok {
		p.Say(line)
	}
	p.run.observe(e)
	switch e := e.(type) {
	case coop.Message:
		p.hear(e)
	case coop.Saved:
		p.unsaved = nil
	case coop.SaveFailed:
		p.unsaved = e.Err
	}
}

func (p *player) playFrames(ctx context.Context) error {
	frames := time.NewTicker(frameInterval)
	defer frames.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-frames.C:
		}
		if err := p.frame(); errors.Is(err, errEnded) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// checked refuses content that the game could not start from, before a room
// opens on it.
func checked(read coop.ContentLoader) coop.ContentLoader {
	return func(ctx context.Context) (*content.Set, error) {
		set, err := read(ctx)
		if err != nil {
			return nil, err
		}
		return set, demo.Check(set)
	}
}

// errEnded stops the frames of a run that has ended well.
var errEnded = errors.New("the run has ended")

func (p *player) frame() error {
	// The flow's failure is read first and said last, since the client's own says more.
	failure := flowFailure(p.journey)
	for e := range p.client.Update(p.controls) {
		p.observe(e)
		if err := p.handle(e); err != nil {
			return err
		}
	}
	if failure != nil {
		return p.fail(*failure)
	}

	p.run.watchWarmUp(p.client)
	return p.steer()
}

func (p *player) fail(e coop.Failed) (err error) {
	p.Say(failedLine(e))
	if e.Cause == signal.UnknownSeat || e.Cause == signal.RoomEnded {
		// The next try is then a newcomer's.
		err = writeSeat(p.SeatFile, "")
	}
	return cmp.Or(err, writeReport(p.Report, e.Desync), ErrFailed)
}

func (p *player) handle(e coop.Event) error {
	switch e := e.(type) {
	case coop.Lobby:
		return p.inLobby(e)
	case coop.ContentOffered:
		p.client.AcceptContent()
	case coop.Started:
		return p.onStart(e)
	case coop.Seated:
		return writeSeat(p.SeatFile, e.Token)
	case coop.Desynced:
		return writeReport(p.Report, e.Desync)
	case coop.Failed:
		return p.fail(e)
	case coop.SearchEnded:
		return p.fail(coop.Failed{Reason: coop.Reason(e.Reason), Message: e.Message, Cause: e.Cause})
	case coop.Agreed:
		ended := p.run.ended(e, p.client.Stats(), p.Name)
		err := p.reward()
		p.Say(ended.line())
		return cmp.Or(err, errEnded)
	}
	return nil
}

func (p *player) onStart(e coop.Started) (err error) {
	if e.From != 0 {
		return nil
	}
	if p.Pace != 0 {
		err = p.client.SetPace(p.Pace)
	}
	return cmp.Or(err, p.speak(int64(e.Step)))
}

func (p *player) inLobby(l coop.Lobby) error {
	if err := cmp.Or(p.pickForCouch(l), p.greet(l)); err != nil {
		return err
	}
	ready := 0
	for i, other := range l.Players {
		picked := other.Pick != "" || !p.awaitPicks
		if other.Linked && !other.Spectator && picked {
			ready++
		}
		own := other.ID == l.Self && other.LocalIndex == 0
		if own && p.Pick == "" && other.Pick == "" {
			p.Pick = l.Picks[i%len(l.Picks)]
			p.client.Choose(p.Pick)
		}
	}
	// A guest that has taken over the lobby does not know how many were awaited.
	awaited := p.Players
	if awaited == 0 && !p.Dedicated {
		awaited = len(l.Players)
	}
	if p.Search == nil && l.CanStart && ready >= awaited {
		p.client.Start()
	}
	return nil
}

// reward pays for the run that has ended, and returns once that is durable.
func (p *player) reward() error {
	if p.Progress == nil {
		return nil
	}
	var others []progress.Other
	p.client.View(func(f coop.Frame[demo.Game]) {
		p.Progress.Award(flow.Result{Ending: coop.Ending{Run: p.run.Run, Resumed: p.run.Resumed, Slot: p.run.Slot, State: f.Confirmed}})
		others = p.Progress.Others(f.Keys, f.Local.Names)
	})
	// An interrupt does not cut this short, since the run is earned.
	ctx, cancel := context.WithTimeout(context.Background(), saveTimeout)
	defer cancel()
	err := p.Progress.Await(ctx)
	payout, paid := p.Progress.Payout(p.run.Run)
	if !paid {
		return err
	}
	p.Say(earnedLine(payout, p.Progress.Summary(), others))
	if err == nil && payout.Status == progress.NotKept {
		return fmt.Errorf("the profile refused the reward: %s", payout.Problem)
	}
	return err
}
