// Package bot plays the demo game through a real client, as a person would, and
// says what happens in lines that people and scripts can read.
package bot

import (
	"cmp"
	"context"
	"errors"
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

	// Code is the room to join, unless Players is above zero. Then the bot
	// hosts, and starts a run of Steps steps when that many are linked.
	Code    string
	Players int
	Steps   rules.Step
	Mode    demo.GameMode
	Race    demo.Race
	Map     string

	// Search, unless nil, has the bot find a match in place of either. Steps, Mode and
	// Race then become its playlist's settings.
	Search *coop.SearchOptions

	// GuestRooms is the network of a party's guests, if it is not the host's.
	GuestRooms coop.Rooms

	// Say is given each line, on the goroutine of Play.
	Say func(Line)

	// awaitPicks has a host wait for every pick as well, since a link can open
	// before its guest has picked. Only bots are sure to pick at all.
	awaitPicks bool
}

// ErrFailed is the error of a bot whose seat failed, which a line has told.
var ErrFailed = errors.New("the seat failed")

const frameInterval = time.Second / 60

type player struct {
	Config
	client *coop.Client[demo.Game]
	mind   *demo.Bot
	// journey is nil unless the bot searches.
	journey *flow.Flow

	controls coop.Controls
	run      coop.RunID
	slot     rules.Slot
	names    []string
	outcome  string
	meter    meter
}

// Play plays one run, and returns once the seat is released.
func Play(ctx context.Context, config Config) error {
	if err := errors.Join(config.Source.Check(config.Map), checkWritable(config.Record), checkWritable(config.Report)); err != nil {
		return err
	}
	file := &recordFile{path: config.Record}
	err := play(ctx, config, file)
	return cmp.Or(file.err, err)
}

func play(ctx context.Context, config Config, file *recordFile) error {
	own := cmp.Or(config.Progress, progress.New(time.Now))
	client, err := coop.NewClient(withFault(config.Game, config.DesyncAt), coop.Options{
		Rooms: config.Rooms, Content: checked(config.Source.Common), Match: load.New(config.Source.Options()),
		HashEvents: true, Record: file.opener(), Identity: own,
		PredictionBudget: -1, // it has no screen to hide the delay on
	})
	if err != nil {
		return err
	}
	token, err := readSeat(config.SeatFile)
	if err != nil {
		return err
	}
	defer func() {
		if config.SeatFile != "" && ctx.Err() != nil {
			<-client.StepAway()
		} else {
			<-client.Leave()
		}
	}()
	p := &player{Config: config, client: client, mind: demo.NewBot(rand.Uint64())}
	settings := demo.Settings{Steps: config.Steps, Mode: config.Mode, Race: config.Race, Map: config.Map}
	room := coop.HostOptions{
		Name: config.Name, Pick: config.Pick, Loadout: own.Loadout(), Admit: own.Admit,
		Settings: settings.Encode(), Password: config.Password, Public: config.Public,
	}
	switch {
	case config.Search != nil:
		p.journey = queue(client, room, *config.Search)
	case config.Players > 0:
		client.Host(room)
	default:
		client.Join(config.Code, coop.JoinOptions{
			Name: config.Name, Pick: config.Pick, Loadout: own.Loadout(), Admit: own.Admit,
			Token: token, Spectate: config.Spectate, Password: config.Password,
		})
	}

	frames := time.NewTicker(frameInterval)
	defer frames.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-frames.C:
		}
		if done, err := p.frame(); done {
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

func (p *player) frame() (done bool, err error) {
	// This is read first and said last, since the client's own account says more.
	fault := setback(p.journey)
	for e := range p.client.Update(p.controls) {
		switch e := e.(type) {
		case coop.Failed:
			return true, p.fail(e)
		case coop.SearchEnded:
			p.Say(Failed{Reason: coop.Reason(e.Reason), Message: e.Message, Cause: e.Cause})
			return true, ErrFailed
		case coop.Desynced:
			p.Say(Desynced{desyncOf(&e.Report)})
			if err := writeReport(p.Report, e.Desync); err != nil {
				return true, err
			}
		case coop.Seated:
			if err := writeSeat(p.SeatFile, e.Token); err != nil {
				return true, err
			}
		case coop.Agreed:
			ended := p.endedLine(e)
			err := p.bank()
			p.Say(ended)
			return true, err
		}
		p.handle(e)
	}
	if fault != nil {
		return true, p.fail(*fault)
	}

	p.meter.watch(p.client)
	if p.slot == rules.NoSlot {
		return false, nil
	}
	var move demo.Move
	p.client.View(func(f coop.Frame[demo.Game]) { move = p.mind.Play(f.Current, f.Local.Slot) })
	p.controls = coop.Controls{Held: move.Held, Pressed: move.Pressed}
	if move.Answer != nil {
		err = p.client.Answer(move.Answer)
	}
	return err != nil, err
}

func (p *player) fail(e coop.Failed) (err error) {
	p.Say(failedLine(e))
	if e.Cause == signal.UnknownSeat || e.Cause == signal.RoomEnded {
		// The next try is then a newcomer's.
		err = writeSeat(p.SeatFile, "")
	}
	return cmp.Or(err, writeReport(p.Report, e.Desync), ErrFailed)
}

func (p *player) handle(e coop.Event) {
	switch e := e.(type) {
	case coop.Lobby:
		p.Say(lobbyLine(e))
		p.inLobby(e)
	case coop.Loading:
		p.Say(loadingLine(e))
	case coop.Started:
		p.run, p.slot, p.names = e.Run, e.Slot, e.Names
		if e.From == 0 {
			p.meter = meter{started: true, first: e.Step}
		}
		p.Say(Started{Slot: slotNumber(e.Slot), Step: e.Step})
	case coop.Searching:
		p.Say(Searching{Seconds: int(e.Waited / time.Second), Found: e.Found, Players: e.Players})
	case coop.Matched:
		p.Say(Matched{Team: e.Team, Running: e.Running})
	case coop.Migrated:
		p.Say(Migrated{Host: slotNumber(e.Host), Step: e.Step})
	case coop.Reconnecting:
		p.Say(Reconnecting(e))
	case coop.Resynced:
		p.Say(Resynced(e))
	case coop.Syncing:
		p.Say(Syncing(e))
	case coop.Hashed:
		p.Say(Hash{Step: e.Step, Hash: e.Hash.String()})
	case coop.Waiting:
		p.Say(Waiting{WaitingFor: listed(e.For), Choosing: listed(e.Choosing)})
	case coop.Run:
		switch event := e.Event.(type) {
		case demo.Left:
			p.Say(Left{Slot: event.Slot, Step: e.Step, Name: event.Name, Final: event.Final})
		case demo.Joined:
			p.Say(Joined{Slot: event.Slot, Step: e.Step, Name: event.Name, Returning: event.Returning})
		case demo.RoundChanged:
			p.Say(roundLine(event, e.Step))
		case rules.Ended:
			p.outcome, p.meter.endedAt = event.Outcome, time.Now()
		}
	}
}

func (p *player) inLobby(l coop.Lobby) {
	ready := 0
	for i, other := range l.Players {
		if other.Linked && !other.Spectator && (other.Pick != "" || !p.awaitPicks) {
			ready++
		}
		if other.ID == l.Self && p.Pick == "" && other.Pick == "" {
			p.Pick = l.Picks[i%len(l.Picks)]
			p.client.Choose(p.Pick)
		}
	}
	// A guest that has taken over the lobby does not know how many were awaited.
	if p.Search == nil && l.CanStart && ready >= cmp.Or(p.Players, len(l.Players)) {
		p.client.Start()
	}
}

func (p *player) endedLine(final coop.Agreed) Ended {
	name := p.Name
	if p.slot != rules.NoSlot {
		name = p.names[p.slot]
	}
	return Ended{
		Slot: slotNumber(p.slot), Name: name, Step: final.Step, Hash: final.Hash.String(), Outcome: p.outcome,
		Stats: p.meter.stats(p.client.Stats(), p.slot),
	}
}
