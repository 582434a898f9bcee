package coop

import (
	"slices"

	"github.com/coopkit/coopkit/internal/desync"
	"github.com/coopkit/coopkit/internal/hook"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// owner is a seat as its machines see it. It turns what they tell it into events.
type owner struct{ s *seat }

func (o owner) Dial() sigclient.Conn { return conn{o.s.client.options.Rooms.Dial(), &o.s.client.mail} }
func (o owner) Go(work func())       { o.s.client.options.Ticker.Go(work) }
func (o owner) Party() bool          { return o.s.search.Ever() }
func (o owner) Matched() bool        { return o.s.party != nil }
func (o owner) HasFlow() bool        { return hook.FollowerOf(o.s.client) != nil }
func (o owner) Starved() bool        { return o.s.client.starvation.Starved() }
func (o owner) Viewed() bool         { return o.s.client.viewed }

func (o owner) AppendHeld(dst []byte, player rules.LocalIndex) []byte {
	return o.s.client.mail.appendHeld(dst, player, o.s.clock.Wall)
}

func (o owner) Record() run.File {
	if o.s.client.options.Record == nil {
		return nil
	}
	return &spool{client: o.s.client}
}

func (o owner) Warn(err error)       { o.s.client.lastErr = err }
func (o owner) Fail(err error)       { o.s.fail(failureOf(err)) }
func (o owner) LoadFailed(err error) { o.s.loadFailure = new(failureOf(err)) }

func (o owner) LobbyChanged() {
	if o.s.phase() == PhaseLobby {
		o.s.emit(o.s.lobby(o.s.member.Lobby()))
	}
}

func (o owner) LoadChanged()                { o.s.emit(Loading{o.s.loadingPlayers()}) }
func (o owner) Syncing(received, total int) { o.s.emit(Syncing{received, total}) }

func (o owner) Started(r *run.Run, step rules.Step) {
	if r.From == 0 {
		o.s.autosaved = savePoint{r.ID, step}
	}
	o.s.emit(Started{
		Run: r.ID, From: r.From, Resumed: r.Resumed, Slot: r.Local.Slot, Slots: slices.Clone(r.Local.Slots),
		Step: step, Names: r.Names(), Keys: slices.Clone(r.Keys),
	})
}

func (o owner) GameEvent(e run.Event)          { o.s.emit(Run(e)) }
func (o owner) Reconnecting(lost bool)         { o.s.emit(Reconnecting{lost}) }
func (o owner) Resynced(from, to rules.Step)   { o.s.emit(Resynced{from, to}) }
func (o owner) Desynced(report *desync.Report) { o.s.emit(Desynced{(*Desync)(report)}) }
func (o owner) NoRematch(why string)           { o.s.emit(NoRematch{why}) }

func (o owner) Paced(pace rules.Pace, step rules.Step) { o.s.emit(Paced{pace, step}) }

func (o owner) Predicted(e lockstep.PredictedEvent) {
	if e.Cancelled {
		o.s.emit(Cancelled{e.ID})
	} else {
		o.s.emit(Predicted{e.ID, e.Event, e.Step})
	}
}

func (o owner) Migrated(host rules.Slot, step rules.Step, term Term) {
	o.s.emit(Migrated{host, step, term})
}

func (o owner) Waiting(w run.Waiting) {
	o.s.emit(Waiting{slices.Collect(w.For.All()), slices.Collect(w.Choosing.All()), slices.Collect(w.Slow.All())})
}

func (o owner) Hashed(c lockstep.Checkpoint) {
	o.s.autosaveIfDue(c.Step)
	if o.s.client.options.HashEvents {
		o.s.emit(Hashed(c))
	}
}

func (o owner) Agreed(c lockstep.Checkpoint) {
	if o.s.client.options.HashEvents {
		o.s.emit(Agreed(c))
	}
}

// Retiring keeps a run's end for a flow, which may come for it after a rematch.
func (o owner) Retiring(r *run.Run) {
	if r.Committed() && r.Started() && o.HasFlow() {
		_, event := r.LastStep()
		o.s.ending = Ending{
			Run: r.ID, From: r.From, Resumed: r.Resumed, Slot: r.Local.Slot, Keys: r.Keys,
			Steps: r.Session.Status().Step, Event: event, State: r.Game.Current.Value(),
		}
	}
}
