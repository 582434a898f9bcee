package coop

import (
	"context"
	"io"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Options set up a client. The zero value plays offline, with no content.
type Options struct {
	// Rooms reaches other players. Without it the client can only host, alone.
	Rooms Rooms
	// Content loads the game's content.
	Content ContentLoader
	// Match, if set, has every peer load what the host's settings ask for before a run,
	// and that content takes the place of Content in New and Bind. Each client needs its own.
	Match MatchLoader
	// LoadTimeout is how long a host waits for all to load. The default is a minute.
	LoadTimeout time.Duration
	// ShareContent lets this player's guests fetch its content and the layers of its matches. With
	// Fetch it does so itself as a guest, in place of failing with [ReasonContentMismatch].
	ShareContent bool
	Fetch        *FetchOptions
	// Identity, if set, is proven to each host, and its key is shown to the other players. It may have [Ties].
	Identity Identity
	// Random replaces the source of challenges, seeds and [RunID]s, for tests. The default is
	// crypto/rand. Each client needs its own.
	Random rand.Source
	// Ticker replaces the clock, for tests.
	Ticker Ticker
	// Worker sets up the ticker of a client in a browser.
	Worker WorkerOptions
	// PredictionBudget is the time that a rollback may take of one frame, if the game's spec has
	// prediction. The default is 5 ms. Below zero turns prediction off, as for a bot or a server.
	//
	// While the guesses hold, a view costs one Step and one Copy. A rollback that is over the budget
	// is spread over several frames. A game whose Copy and two and a half steps take over twice the
	// budget is not predicted, and is tried again every 5 s. Prediction runs at most 500 ms ahead.
	PredictionBudget time.Duration
	// PredictEvent, if set, chooses the game's events that come at once, as [Predicted], from
	// predicted steps. It is given each as Step emitted it, and runs like the game's rules.
	PredictEvent func(e rules.Event, me rules.Local) bool
	// HashEvents turns on the [Hashed] and [Agreed] events.
	HashEvents bool
	// Record, if set, opens the file that a run's replay goes to, once for each run.
	// It and the file are called in the background. The file is closed when the run
	// is over, and before [Client.Leave] is done. Package replay reads it.
	Record func() (io.WriteCloser, error)
	// Autosave, if set, is given a save at the first hash of each AutosaveInterval of game time,
	// at the run's end, and on leaving. The default interval is a minute. A match that a search
	// found is not saved. Package saves has stores.
	Autosave         SaveStore
	AutosaveInterval time.Duration
}

const defaultPredictionBudget = 5 * time.Millisecond

// ContentLoader loads a game's content. It runs in the background for each new
// seat, before the room opens, and must return soon after ctx ends.
type ContentLoader func(ctx context.Context) (*content.Set, error)

// ContentFS returns a loader of the content in a file system.
func ContentFS(fsys fs.FS) ContentLoader {
	return func(context.Context) (*content.Set, error) { return content.FromFS(fsys) }
}

// HostOptions describe the host and its room.
type HostOptions struct {
	// These five are as in [JoinOptions].
	Name, Pick    string
	Loadout       []byte
	Couch         []LocalPlayer
	ShowToFriends bool

	// Offline plays alone, or with bots, and opens no room.
	Offline bool
	// Password, unless empty, is asked of every newcomer and spectator for the life of the room. It
	// has at most [signal.MaxPassword] bytes. Case and spaces count, but not how an accent is
	// composed. It travels to the server as it is, so use wss. The server keeps only a keyed digest,
	// and limits the wrong passwords that an address may try.
	Password string
	// Public lists the room for [Client.Browse] while its host is connected, it is not locked, and it
	// has not started or has late join. A full room stays listed. Info describes it there, in at most
	// [signal.MaxInfo] bytes that anyone can read. The listing, its attributes and the password
	// outlive a migration and a restart of the server.
	Public bool
	Info   []byte
	// Attributes are what [Client.BrowseWhere] finds the room by, such as its mode and its map.
	Attributes signal.Attributes
	// Settings are shown in every player's [Lobby], and reach [rules.Setup]. At
	// most [MaxSettings] bytes.
	Settings []byte
	// Seed is the run's seed. Zero draws one at random.
	Seed uint64
	// Admit, if set, is asked about each guest as it links, unless that is back to
	// its own slot in a run, and again at a rematch. An error turns the guest away,
	// with [ReasonRemoved], [signal.NotAdmitted] and the error's text. It runs in the
	// client's tick, like the game's rules.
	Admit func(Applicant) error

	// Resume, if set, opens the room on a save, or on a replay's last step, or on its step
	// ResumeAt. The settings are then the save's. What cannot be resumed fails the seat with
	// [ReasonSave] before the room opens. A rematch begins afresh.
	Resume   *replay.Replay
	ResumeAt *rules.Step
	// KeepSlots has a player's slot outlast its grace and its goodbye, so that saves still hold it. It waits
	// for that player's [Identity], or with none for the next newcomer, or for [Client.FreeSlot].
	// Resume, Dedicated and [Options.Autosave] each turn this on.
	KeepSlots bool
	// Dedicated hosts with no slot. Such a host simulates nothing while it is alone, and a guest
	// who takes over hands back when it returns. Package dedicated runs one.
	Dedicated bool
	// Secret, of 16 to [signal.MaxPassword] bytes, gets a dedicated host the same code each time, and
	// its room back if that is still open. Without it the code is new.
	Secret string
}

// JoinOptions describe a guest.
type JoinOptions struct {
	// Name is shown to the others. Without one, the room gives one.
	Name string
	// Pick is the first choice, which [Client.Choose] changes.
	Pick string
	// Loadout reaches every peer's [rules.Setup]. At most [MaxLoadout]
	// bytes.
	Loadout []byte
	// Couch is the further players at this machine, which [Client.SetCouch] changes.
	Couch []LocalPlayer
	// ShowToFriends lets those who are friends both ways find this player by [Client.BrowseFriends], while the room is public.
	ShowToFriends bool

	// Password is the room's, if it has one. A Token needs none.
	Password string
	// Token, from a [Seated] event, takes that seat back. With no code, the
	// token's room is joined. With another room's code, the token's seat is given
	// up once that room has let the player in.
	Token Token
	// Spectate watches without a slot, from the lobby or in mid-run, if the game has [rules.LateJoin].
	// A spectator's stall or desync ends only its own seat.
	Spectate bool
	// SitOut waits in the lobby if a load or a run is under way, until [Client.JoinRun] or the next. It is ignored with a Token.
	SitOut bool
	// Admit is as in [HostOptions], for when this player takes over as host.
	Admit func(Applicant) error
}

// Applicant is a guest that asks to play.
//
// The present host's Admit is asked about a guest that is new, joins late, links to a lobby's new
// host, brings a key to a seat that had none, or stays for a rematch. It is not asked about one
// that returns to its slot in a run with the same key, so a block never costs a run a player. To
// keep out players with no [Identity], refuse the zero key.
type Applicant = lobby.Applicant

// Controls are the player's input in one frame.
type Controls struct {
	// Held is the state of sticks and held keys: a value of the type of the
	// spec's Held codec, a pointer to one, or nil for nothing. It lapses 250 ms
	// after the last Update. One that fails its codec ends a run with
	// [ReasonBadInput].
	Held any
	// Pressed has a bit for each button that went down since the last Update.
	Pressed uint32
}
