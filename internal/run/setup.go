package run

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Origin is what a run began with.
type Origin struct {
	ID       lobby.RunID
	Serial   lockstep.Serial
	Settings []byte
	Resumed  lobby.Resumed
	// Loaded is this peer's game, with the run's match.
	Loaded lobby.Game
	// Members were in the room as this peer came into the run.
	Members []signal.MemberID
}

func newRun(env *Env, plan lobby.Plan) *Run {
	player := env.Player
	r := &Run{env: env, host: player.Roster.Host}
	r.Origin = Origin{ID: plan.ID, Serial: plan.Run, Settings: plan.Settings, Resumed: plan.Resumed, Loaded: player.LoadedGame()}
	r.told.term, r.told.pace = plan.Term, rules.NormalPace
	for _, m := range player.Roster.Members {
		r.Members = append(r.Members, m.ID)
	}
	r.Game = env.Games(r.Loaded.Content())
	r.stepper.run, r.checker.run = r, r
	r.recording.run = r
	return r
}

// complete adds to a session's config what only the seat knows.
func (r *Run) complete(config lockstep.Config) lockstep.Config {
	config.Host, config.CPU = r.host, &r.stepper
	config.Claim, config.Watch = r.env.Claim, r.env.Spectate
	return config
}

// ErrStart says that the game's New has returned an error.
var ErrStart = errors.New("the game could not start")

// New makes the game's state and its session from a plan. [Run.Begin] follows.
func New(env *Env, plan lobby.Plan) (*Run, error) {
	r := newRun(env, plan)
	state, err := r.Game.Rules.New(plan.GameSetup(r.Game.Content), &r.stepper.events)
	if err != nil {
		return nil, fault.Content.Wrap(fmt.Errorf("%w: %w", ErrStart, err))
	}
	r.Game.Current = state
	r.Session, err = lockstep.New(r.complete(plan.Session(env.Spec, env.Player.Self)), &r.stepper, env.Clock.Wall)
	if err != nil {
		return nil, fault.BadInput.Wrap(fmt.Errorf("the host's plan: %w", err))
	}
	r.viewer = newViewer(r)
	return r, nil
}

// Begin tells the app of a new run, once that is its seat's.
func (r *Run) Begin(plan lobby.Plan) {
	r.notePlayers(0)
	r.mark()
	r.recording.setup(plan)
	for _, e := range r.stepper.events.Take() {
		if r.Visible() {
			r.show(Event{Event: e})
		}
	}
	r.env.Owner.Hashed(r.stepper.hashes[0])
	r.tellWaiting(Waiting{Choosing: r.choosers()})
}

// Plan describes the run as it is now, for a peer that lacks it to check.
func (r *Run) Plan() lobby.Plan {
	term := lockstep.Term(r.env.Player.Roster.Term)
	plan := lobby.Plan{Run: r.Serial, ID: r.ID, Term: term, Running: true, Settings: r.Settings, Resumed: r.Resumed, Fingerprint: r.Loaded.Fingerprint}
	roster := r.Session.Roster()
	for slot := range roster.Len() {
		plan.Seats = append(plan.Seats, lockstep.Seat{Pick: roster.At(slot).Pick})
	}
	return plan
}

// notePlayers reads who has which slot, and starts the run for the app if this
// player has just come into it.
func (r *Run) notePlayers(step rules.Step) {
	r.Local = rules.Local{Slot: r.SlotOf(r.env.Player.Self), Slots: r.Session.Roster().SlotsOf(r.env.Player.Self), Names: r.Names()}
	r.Keys = r.Session.Roster().Keys()
	if !r.Started() && (r.env.Spectate || r.plays()) {
		r.start(step)
	}
}

// plays reports whether the steps so far have this program in the run, and not the seat's last.
func (r *Run) plays() bool {
	if r.Local.Slot == rules.NoSlot {
		return false
	}
	own := r.Session.Roster().At(r.Local.Slot)
	return own.Claim == r.env.Claim && own.Standing == lockstep.Playing
}

func (r *Run) start(step rules.Step) {
	r.phase = Running
	r.env.Owner.Started(r, step)
}

// Names returns the players' names by slot, in a new slice.
func (r *Run) Names() []string {
	names := r.Session.Roster().Names()
	for slot, name := range names {
		names[slot] = signal.CleanName(name)
	}
	return names
}

// mark keeps the state that was just hashed, in case another peer's differs.
func (r *Run) mark() {
	if !r.env.Offline {
		r.Game.Mark(r.Session)
	}
}
