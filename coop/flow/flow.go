package flow

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/hook"
)

// Options set up a flow. The zero value plays private matches.
type Options struct {
	Setup    Setup
	Services Services
	// Passive follows a client that the game drives itself, and never starts or ends anything.
	Passive bool
	// GuestsMay lists the requests by which a guest moves the whole room, while this
	// player hosts: any of play, party, search, cancel, abort, go, report, toLobby and rematch.
	GuestsMay []Event

	// PreMatch and PostMatch are the countdowns, 3 s and 5 s by default. Below zero is none.
	PreMatch, PostMatch time.Duration
	// SearchTimeout is by default 5 s more than the playlist's own. LoadTimeout is 90 s,
	// and should be above the client's. MigrationTimeout is by default 20 s, from the end of
	// any outage that the client waits out.
	SearchTimeout, LoadTimeout, MigrationTimeout time.Duration

	// Describe names the mode and the map of a host's settings, which may be a stranger's.
	// Replay names the replay of the match just played. Both are called as [Services] are.
	Describe func(settings []byte) (mode, mapName string)
	Replay   func() string
	// Now replaces the clock, which is the client's under [Install].
	Now func() time.Duration
}

// Setup is what the player has chosen for the rooms and searches to come.
type Setup struct {
	// Room and Bots are for each room that the flow opens.
	Room coop.HostOptions
	Bots int
	// Search, if set, looks for strangers. Otherwise the room plays by itself.
	Search *coop.SearchOptions
}

// Flow is one player's journey. It holds no goroutine. Its methods are safe from any
// goroutine, a view or the loop over its news, but not from the game's rules.
type Flow struct {
	mu       sync.Mutex
	options  Options
	services Services
	missing  []Service
	// refresh has the client's services look anew.
	refresh     func()
	origin, now time.Duration

	state State
	stay  stay
	seat  seat
	// partySeq is the last number passed in the party, while the seat is a match's.
	partySeq uint64
	loadout  []byte
	// match is nil unless a report is owed.
	match *match
	// awarded is the last run that was paid. A seat that is taken back is shown its ending again.
	awarded coop.RunID
	// crash is a panic of the game's that has yet to become a fault.
	crash *coop.Failed

	unread []News
	fault  *Fault
	report *Report
	pulse  pulse
}

// stay is what a flow forgets on each transition.
type stay struct {
	since time.Duration
	// from is the state before, and by the event that led here.
	from State
	by   Event
	// deadline ends a countdown, and announced is the last second told of it.
	deadline  time.Duration
	announced int
	// excused is how much of the stay passed before the last outage ended.
	excused time.Duration
	// asked says that the state's search or load was asked for, and seen that it was under way.
	asked, seen bool
}

// Install puts a flow on a client, whose ticks then drive it, also in a hidden tab. A client
// that has a seat is adopted where it stands. A second call returns the first flow.
func Install[G any](c *coop.Client[G], options Options) *Flow {
	client := hook.Services(c)
	f := hook.Follow(c, func() hook.Follower {
		s := &options.Services
		s.Network = cmp.Or[Network](s.Network, client)
		s.Lobby = cmp.Or[Lobby](s.Lobby, client)
		s.Matchmaking = cmp.Or[Matchmaking](s.Matchmaking, client)
		s.Loading = cmp.Or[Loading](s.Loading, client)
		s.Match = cmp.Or[Match](s.Match, client)
		if options.Now == nil {
			options.Now = client.Now
		}
		f := New(options)
		f.refresh = client.Look
		return f
	}).(*Flow)
	f.Tick()
	return f
}

// New returns a flow in [StateBoot] on the options' services alone, with no client.
func New(options Options) *Flow {
	if options.Now == nil {
		origin := time.Now()
		options.Now = func() time.Duration { return time.Since(origin) }
	}
	options.PreMatch, options.PostMatch = cmp.Or(options.PreMatch, 3*time.Second), cmp.Or(options.PostMatch, 5*time.Second)
	options.LoadTimeout = cmp.Or(options.LoadTimeout, 90*time.Second)
	options.GuestsMay = delegable(options.GuestsMay)
	f := &Flow{options: options, services: options.Services, refresh: func() {}, origin: options.Now(), state: StateBoot}
	f.missing = f.services.fallBack()
	return f
}

// Configure replaces [Options.Setup]. The present room and search are as they were.
func (f *Flow) Configure(setup Setup) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.options.Setup = setup
}

// News ticks, and yields what has happened so far. Call it once a frame. What the loop does
// not reach waits for the next.
func (f *Flow) News() iter.Seq[News] {
	f.Tick()
	return func(yield func(News) bool) {
		for n := f.nextNews(); n != nil && yield(n); {
			n = f.nextNews()
		}
	}
}

// Tick lets time pass. The client and [Flow.News] call it, so a game need not.
func (f *Flow) Tick() {
	if f.mu.TryLock() { // otherwise its holder is doing the same
		defer f.mu.Unlock()
		f.advance()
	}
}

// State returns the present state, which may be ahead of the news read.
func (f *Flow) State() State {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

// do runs a call of the game's on a flow that is up to date, and follows it through.
func (f *Flow) do(call func() bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advance()
	defer f.advance()
	return call()
}

// maxSteps bounds one tick's work, whatever the services say.
const maxSteps = 64

// advance takes one step at a time, and looks again after each.
func (f *Flow) advance() {
	f.now = f.options.Now() - f.origin
	for range maxSteps {
		if f.state == StateShutdown || !f.step() {
			break
		}
	}
	f.beat()
}

func (f *Flow) step() bool {
	f.refresh()
	// A guest hears its host first. A host hears its guests last, so that they cannot hold it up.
	return f.watchSeat() || f.watchRun() || f.watchCrash() || f.keepRoom() || f.guest() && f.hear() || f.catchUp() || f.decide() || f.hear()
}

// fire follows the table, and does what the new state needs done.
func (f *Flow) fire(e Event) bool {
	to, ok := f.state.Next(e)
	if ok {
		f.move(e, to)
		f.arrive()
	}
	return ok
}

// walk announces the states on the way to one that the client has reached already.
func (f *Flow) walk(to State) bool {
	route, _ := Route(f.state, to)
	for _, e := range route {
		next, _ := f.state.Next(e)
		f.move(e, next)
	}
	return len(route) > 0
}

// move changes the state and tells of it. It starts and ends nothing.
func (f *Flow) move(e Event, to State) {
	from := f.state
	f.state, f.stay = to, stay{since: f.now, from: from, by: e}
	switch to {
	case StateMatchmaking, StateLoading:
		f.fault, f.report = nil, nil
	case StatePreMatch:
		f.stay.deadline = f.now + f.options.PreMatch
	case StatePostMatch:
		f.stay.deadline = f.now + f.options.PostMatch
	}
	if e == EventRecover || e == EventPlay || e == EventParty {
		f.fault = nil
	}
	f.tell(Transition{From: from, To: to, Event: e})
	f.account()
	f.seat.published = false
	f.publish()
	f.tellSnapshot()
}

// arrive does what a state needs done as it is entered.
func (f *Flow) arrive() {
	if f.options.Passive {
		return
	}
	s := &f.seat
	if s.Alone && f.needsRoom() {
		f.giveUpSeat() // it has no room to reopen
	}
	switch e := f.stay.by; f.state {
	case StateMainMenu, StateFault, StateShutdown:
		// A seat that failed keeps its last events for the game.
		if s.Serial != 0 && (s.Failure == nil || s.Matched) {
			f.services.Lobby.Leave()
			f.seat = seat{}
		}
	case StateParty, StateLobby:
		switch {
		case f.stay.from == StateMainMenu, e == EventParty && f.wantsOnline():
			f.openRoom(f.options.Setup.Room.Offline)
		case s.Matched:
			f.giveUpSeat()
		case f.hosting() && f.stay.from == StateMatchmaking:
			f.cancelSearch()
		case f.hosting():
			if e == EventResumeLobby && f.services.Matchmaking.SearchStatus().Active {
				f.cancelSearch() // the search has outlived the host before
			}
			f.services.Loading.Reopen()
		}
	case StateLive:
		if e == EventGo && f.hosting() {
			f.services.Match.Begin()
		}
	}
}

func (f *Flow) lacks(s Service) bool { return slices.Contains(f.missing, s) }
