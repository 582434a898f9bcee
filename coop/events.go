package coop

import (
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Event is something that happened to a seat. A seat's events have the shape
//
//	(Lobby* Started (Run | Waiting)*)+ Failed?
//
// or stop earlier; more than one Started takes a rematch, or a run that goes on
// alone. [NoRematch] can follow a run's end. The other kinds come only to a game
// that turns on the feature behind them.
//
// [Predicted], [Cancelled] and [Paced] come among the Run events, and [Message] and [Notice] at any
// time.
//
// A slow reader never stalls a run. Unread Lobby and Waiting events coalesce, and each sender's
// latest 128 messages are kept. The rest queue up to 65,536, past which the seat fails with
// [ReasonBug]. While [Controls.Held] has lapsed, the oldest Run and Hashed events beyond 32,768 are
// dropped instead, but never the run's end. [Debug] counts those.
type Event interface{ event() }

// Role is a player's part in a room.
type Role string

// The roles.
const (
	RoleHost  Role = "host"
	RoleGuest Role = "guest"
)

// Lobby is the whole state of the room before a run, sent on each change.
type Lobby struct {
	// Role can change under [rules.Migration], also for a host that was only silent.
	Role Role
	// Code is what friends join by. It is empty offline, and the party's in a match.
	Code signal.Code
	// Self is this player's ID among Players.
	Self MemberID
	// Players are in lobby order, the host first, and each member's further players after it. Those past MaxPlayers are
	// left out of the run.
	Players    []LobbyPlayer
	Bots       int
	MaxPlayers int
	// Picks is what [Client.Choose] can choose from.
	Picks []string
	// Settings are the host's, once this player is linked.
	Settings []byte
	// Locked says that the room takes no newcomers.
	Locked bool
	// Public, Info and Attributes are what the room shows to [Client.Browse].
	Public     bool
	Info       []byte
	Attributes signal.Attributes
	// Matched says that this is the room of a match that a search found, and not
	// the party's.
	Matched bool
	// CanStart says that the host can start.
	CanStart bool
	// Waits says that the room has a load or a run in which this guest has no part: it sits out, or came too late.
	Waits bool
	// Dedicated says that the host has no slot, and is not among Players.
	Dedicated bool
	// Resumed is the save that the run will go on from, if any, and Saved are its slots.
	Resumed Resumed
	Saved   []SavedSlot
}

// Loading is everybody's progress with the host's match, under [Options.Match]. It
// comes between Lobby and Started. A late joiner sees only its own.
type Loading struct {
	// Players are in lobby order.
	Players []LoadingPlayer
}

// LoadingPlayer is one member's progress.
type LoadingPlayer struct {
	ID   MemberID
	Name string
	// Progress rises from 0 to 1. Ready follows once the services are too.
	Progress float64
	Ready    bool
	// Stage names what its load is at, or is "fetching". Show it as plain text.
	Stage string
}

// RunID names a run for good, so it can key a reward. It is 64 bits that the host draws from
// [Options.Random], whatever the seed; in a test it follows the table's seed. It is the same for
// all players through rejoins, late joins and migrations. A rematch has another, and so has a run
// that is resumed or goes on alone. Zero is no run.
type RunID = lobby.RunID

// Started says that the run's state exists. The events of the game's New follow. A player who comes
// in late sees no [Run] event from before its entry.
type Started struct {
	Run RunID
	// From is zero, unless the run in hand goes on from here as another: see
	// [Client.GoOnAlone]. It is then the id that the run had.
	From RunID
	// Resumed is the save that the run was opened on, if any.
	Resumed Resumed
	// Slot is [rules.NoSlot] for a spectator and a dedicated host, and for a late joiner
	// whose run goes on as another that it never entered.
	Slot rules.Slot
	// Slots are those of all the players at this machine, with Slot first.
	Slots []rules.Slot
	// Step is 0, or that of a save, or the step on which this player came into a run under way.
	Step rules.Step
	// Names are the players' names by slot. Show them as plain text.
	Names []string
	// Keys are their keys by slot. [Frame] has those who join later too.
	Keys []PlayerKey
}

// Run is an event of the game, as its LocalEvent put it.
type Run struct {
	Event rules.Event
	// Step is the number of the step that emitted it, or 0 if New did.
	Step rules.Step
	// CatchingUp says that the step was simulated in a rush, at least 100 ms
	// behind the newest, so that its sounds are best skipped.
	CatchingUp bool
	// Ended says that the event ended the run. It comes once, and only when no
	// other host can end the run in another way. The final hashes are compared
	// next: stay until [PhaseEnded] or [Agreed] to take part in that.
	Ended bool
	// Prediction is zero, unless this confirms the [Predicted] event with that ID.
	Prediction PredictionID
}

// Predicted is an event that a predicted step has emitted, under [Options.PredictEvent]. Exactly
// one [Run] that confirms it, or one [Cancelled], follows. A rollback does not repeat it.
//
// An equal event confirms it, or failing that one of its type. It is cancelled if none has come 100
// ms past its step, or past the landing of the press or command that led to it. At most 256 are
// open at a time, and any more come only once they are confirmed.
type Predicted struct {
	ID PredictionID
	// Event is as LocalEvent put it. The one that confirms it has its type, and may differ in its fields.
	Event rules.Event
	Step  rules.Step
}

// Cancelled says that a [Predicted] event did not happen.
type Cancelled struct {
	ID PredictionID
}

// PredictionID numbers a run's predicted events, from 1.
type PredictionID = lockstep.PredictionID

// Waiting says whom the player waits for, each time that changes.
type Waiting struct {
	// For lists who has held up one step for 300 ms. A guest names the host.
	For []rules.Slot
	// Choosing lists the other players whose answers the game awaits.
	Choosing []rules.Slot
	// Slow lists the players, this one too, whose processors have not kept pace
	// for a second. A slow host slows the run, and so does a slow guest unless
	// the game carries on.
	Slow []rules.Slot
}

// Paced says that the steps from Step on come at another pace, by [Client.SetPace] or by a
// [rules.Pacer]. A player who comes into a run that is not at the normal pace is told so at once.
type Paced struct {
	Pace rules.Pace
	Step rules.Step
}

// Hashed is the run's hash after some steps: at the start, at each hash
// interval and at the end. [Options.HashEvents] turns it on.
type Hashed struct {
	Step rules.Step
	Hash rules.Hash
}

// Agreed says that the run has ended and its final hashes showed no desync, so
// that the player can leave. [Options.HashEvents] turns it on.
type Agreed Hashed

// Seated gives the seat's token, under [rules.Rejoin]. It is a seat's first event, and
// comes again when a run ends, and when a player is kicked or turned away. Store the latest.
type Seated struct {
	Token Token
}

// Syncing is the progress of a snapshot on its way here, in bytes, under
// [rules.Rejoin] or [rules.LateJoin].
type Syncing struct {
	Received, Total int
}

// Reconnecting says that the run stands still, or goes on again, under [rules.Rejoin].
// A guest has lost its host, or a host both its guests and the server.
type Reconnecting struct {
	Lost bool
}

// Resynced says that a snapshot has replaced the run's state, under
// [rules.Rejoin] or [rules.Healing]. The events of the steps between are missed.
// After healing From is To, and the events since the desync may have been wrong.
type Resynced struct {
	// From and To are the steps simulated before and after. Some of the earlier
	// ones may have been simulated here alone, and are then undone.
	From, To rules.Step
}

// Migrated says that the run has a new host, under [rules.Migration]. It also comes after the run's
// end, since the host calls the rematch.
type Migrated struct {
	// Host is [rules.NoSlot] when a dedicated host is back.
	Host rules.Slot
	// Step is the first that the new host confirmed.
	Step rules.Step
	Term Term
}

// Term numbers a room's hosts, from 0. It rises with each migration: by one,
// or by a leap if the server has restarted since the last.
type Term = lockstep.Term

// Desynced explains a desync that the run goes on from, under [rules.Healing]. An
// odd player then gets [Resynced], or [Failed].
type Desynced struct {
	*Desync
}

// Desync explains states that differ. Printing it gives the whole report.
type Desync struct {
	// Report is the same for every player that still heard the host.
	replay.Report
	// File is a replay of this player's own steps up to the desync, with the report.
	// Save it for coopkit inspect, and to play the fault again.
	File []byte
}

// NoRematch says that the room is gone, after a run's end. The seat stays in [PhaseEnded],
// with its result, until Leave.
type NoRematch struct {
	// Message says why, in English.
	Message string
}

// Notice is a line from the signalling server's operator, such as word of a restart. It can come
// at any time. Show it as plain text.
type Notice struct {
	Text string
}

// RecordingFailed says that the replay ends here, under [Options.Record]. The run
// goes on. An error in closing the file may come after [Client.Leave], or in the next seat.
type RecordingFailed struct {
	Err error
}

func (NoRematch) event()       {}
func (Notice) event()          {}
func (Loading) event()         {}
func (Desynced) event()        {}
func (RecordingFailed) event() {}
func (Seated) event()          {}
func (Syncing) event()         {}
func (Reconnecting) event()    {}
func (Resynced) event()        {}
func (Migrated) event()        {}
func (Agreed) event()          {}
func (Lobby) event()           {}
func (Started) event()         {}
func (Predicted) event()       {}
func (Cancelled) event()       {}
func (Run) event()             {}
func (Waiting) event()         {}
func (Paced) event()           {}
func (Hashed) event()          {}
func (Failed) event()          {}

// Phase is how far a client's seat has come.
type Phase string

const (
	// PhaseIdle has no seat.
	PhaseIdle Phase = "idle"
	// PhaseOpening loads the content and opens or joins the room.
	PhaseOpening Phase = "opening"
	// PhaseLobby waits for the run.
	PhaseLobby Phase = "lobby"
	// PhaseLoading loads the host's match, and waits for the others to.
	PhaseLoading Phase = "loading"
	// PhaseJoining catches up with a run that is under way.
	PhaseJoining Phase = "joining"
	// PhaseRunning simulates steps.
	PhaseRunning Phase = "running"
	// PhaseComparing has simulated its last step. It waits for the ending to be
	// final, compares hashes, or looks into a desync.
	PhaseComparing Phase = "comparing"
	// PhaseEnded has ended the run and found no desync. It lasts until Leave or a rematch. A late
	// desync or a kick can still fail the seat, and a host that leaves brings [NoRematch] unless
	// another takes over. A host should stay for this phase: once it has left, each guest can compare
	// hashes only with it.
	PhaseEnded Phase = "ended"
	// PhaseFailing releases the seat. [Failed] follows.
	PhaseFailing Phase = "failing"
)
