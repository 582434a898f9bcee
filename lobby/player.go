package lobby

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Player is one member's standing in a room. It outlasts any host, so a successor starts
// from all that it knew as a guest. Game, Self and Roster are needed, and a host needs Random.
type Player struct {
	Game Game
	Self MemberID
	// Roster is the room's, with the host first and no name over 64 bytes. The driver keeps it fresh.
	Roster signal.Roster
	// Setup is the host's to set. A guest holds the latest that it has heard.
	Setup Setup
	// Loadout is this player's, within [MaxLoadout]. A guest changes it by [Guest.SetLoadout].
	Loadout []byte
	// Couch changes likewise, by SetCouch, and SitsOut by [Guest.SitOut].
	Couch   Couch
	SitsOut bool

	// Save, if set, is what a host's next run goes on from. Setup has its settings.
	Save *Save

	// Identity proves this player's key, and holds the others' proofs to this room.
	Identity Identity
	// Admit, if set, is asked about each guest. An error turns the guest away.
	Admit func(Applicant) error
	// Random gives a host its challenges, seeds and run ids.
	Random rand.Source

	// Loader, if set, loads what the host's settings ask for before each run. LoadTimeout is
	// how long that may take, and is a minute by default.
	Loader      Loader
	LoadTimeout time.Duration
	// Fetcher, if set, gets a guest the host's content. Shares says that a host gives its own to such a guest.
	Fetcher Fetcher
	Shares  bool
	// Runs, if set, tells of the room's runs.
	Runs Runs

	stage Stage
	keys  map[MemberID]Key
	// choice is nil unless the player has asked for a slot of a save.
	choice *SlotChoice
	// match holds the settings that the loader was last asked for, if loading.
	match   []byte
	loading bool
	// preview is nil unless the load has one.
	preview *Plan
	// lastRun is the last run that this player has heard of.
	lastRun lockstep.Serial
}

// Stage is how far a player has come toward a run.
type Stage uint8

const (
	// Waiting is in the lobby.
	Waiting Stage = iota
	// Loading loads the host's match, and waits for the others to.
	Loading
	// Playing has accepted a plan, or has come by a run in another way.
	Playing
)

// Loader loads the content of a match, such as a map, in the background.
type Loader interface {
	// Load starts on the match of some settings, in place of any other.
	Load(settings []byte)
	Progress() Progress
	// Content returns the match's once it is ready. Nil stands for the game's own.
	Content() *content.Set
	Unload()
}

// Fetcher is the driver's part that replaces [Player.Game], or the loaded match, with the host's.
type Fetcher interface {
	// Fetching reports whether it has yet to, and how far it has come. The player has not loaded until then.
	Fetching() (Progress, bool)
}

// Runs is what a lobby asks about the room's runs, in a game that players can come back to.
type Runs interface {
	// HasSlot reports whether a member has, or had, a slot in the present run.
	HasSlot(id MemberID) bool
	// Played reports whether it has a slot in an earlier run that is still kept.
	Played(id MemberID) bool
	// Owes reports whether it has yet to come back for an earlier run's ending.
	Owes(id MemberID) bool
}

// ErrLoadTimeout is a load that has outlasted [Player.LoadTimeout].
var ErrLoadTimeout = errors.New("the match did not load in time")

// progressInterval paces what is told of a load.
const progressInterval = 100 * time.Millisecond

// Stage says how far the player has come.
func (p *Player) Stage() Stage { return p.stage }

// EnterRun notes that the player has a run. A later run's serial will be above this one's.
func (p *Player) EnterRun(serial lockstep.Serial) {
	p.stage, p.Save = Playing, nil
	p.preview = nil
	p.NoteRun(serial)
}

// NoteRun keeps the next run's serial above that of a run which the player has heard of.
func (p *Player) NoteRun(serial lockstep.Serial) {
	last := signal.Ending{Run: uint32(p.lastRun)}
	if serial != 0 && !last.Covers(uint32(serial)) {
		p.lastRun = serial
	}
}

// ReturnToLobby lets go of any match that was loaded, unless it is that of the save.
func (p *Player) ReturnToLobby() {
	p.stage, p.preview = Waiting, nil
	if p.loading && p.Save == nil {
		p.loading = false
		p.Loader.Unload()
	}
}

// Load asks for the match of some settings, unless that is the one in hand, and
// reports whether it is ready. A game with no loader is always ready.
func (p *Player) Load(settings []byte) bool {
	if p.Loader != nil && (!p.loading || !bytes.Equal(p.match, settings)) {
		p.loading, p.match = true, settings
		p.Loader.Load(bytes.Clone(settings))
	}
	return p.Progress().Ready
}

// Progress returns how far this player's load has come.
func (p *Player) Progress() Progress {
	if progress, fetching := p.fetching(); fetching {
		return progress
	}
	if p.Loader == nil {
		return Progress{Permille: 1000, Ready: true}
	}
	return p.Loader.Progress()
}

func (p *Player) fetching() (Progress, bool) {
	if p.Fetcher == nil {
		return Progress{}, false
	}
	return p.Fetcher.Fetching()
}

// LoadedGame returns the game as a run that starts now would have it, with the match's content.
func (p *Player) LoadedGame() Game {
	if !p.loading {
		return p.Game
	}
	return p.Game.withMatch(cmp.Or(p.Loader.Content(), p.Game.content))
}

// LoadOverdue reports whether a load has had its time.
func (p *Player) LoadOverdue(waited time.Duration) bool {
	return waited >= cmp.Or(p.LoadTimeout, time.Minute)
}

// NewRunID draws the id of a run.
func (p *Player) NewRunID() RunID { return RunID(p.draw()) }

// draw returns a random number other than zero, which stands for none.
func (p *Player) draw() (n uint64) {
	for n == 0 {
		n = p.Random.Uint64()
	}
	return n
}

// MinPlayers returns how many a host needs to start. A save's world is set up already.
func (p *Player) MinPlayers() int {
	switch {
	case p.Save == nil:
		return p.Game.MinPlayers
	case p.dedicated() && p.takesLateJoiners():
		return 0
	}
	return 1
}

func (p *Player) dedicated() bool {
	self := p.member(p.Self)
	return self != nil && self.Dedicated
}

func (p *Player) takesLateJoiners() bool { return p.Game.Fingerprint.Netcode.Has(rules.LateJoin) }

func (p *Player) member(id MemberID) *signal.Member {
	if i := slices.IndexFunc(p.Roster.Members, func(m signal.Member) bool { return m.ID == id }); i >= 0 {
		return &p.Roster.Members[i]
	}
	return nil
}

func (p *Player) hasSlot(id MemberID) bool { return p.Runs != nil && p.Runs.HasSlot(id) }

func (p *Player) isOwed(id MemberID) bool { return p.Runs != nil && p.Runs.Owes(id) }
