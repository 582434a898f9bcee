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

	// PreMatch and PostMatch are the countdowns, 3 s and 5 s by default. Below zero is none. The
	// requests go and report cut them short.
	PreMatch, PostMatch time.Duration
	// SearchTimeout ends a search with timeout, by default 5 s after the playlist's own. LoadTimeout
	// ends a load with loadFailed, by default after 90 s. Keep it above the client's, which starts
	// without a slow guest. MigrationTimeout has a guest give up its seat with migrateFailed, by
	// default after 20 s. That default, and a guest's LoadTimeout, count from the end of any outage
	// that the client waits out, and leave out the time for which the program was suspended.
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

// env is what the parts of a flow share.
type env struct {
	// Options have their defaults, and their services the fallbacks.
	Options
	// missing are the services that the game did not give.
	missing []Service
	// refresh brings the statuses of the client's services up to date, all as of one moment.
	refresh func()
	// now is the time since the flow was made. It stands still during a tick.
	now   time.Duration
	news  feed
	guard guard
}

func (e *env) lacks(s Service) bool { return slices.Contains(e.missing, s) }

// Flow is one player's journey. It holds no goroutine. Its methods are safe from any goroutine, a
// view or the loop over its news, but not from the game's rules or Admit.
type Flow struct {
	origin time.Duration

	// mu guards the parts. Each uses only those above it.
	mu        sync.Mutex
	env       *env
	seat      *seat
	matches   *matches
	machine   *machine
	follower  *follower
	authority *authority
	director  *director
	shown     shown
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
		f.env.refresh = client.Look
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
	options.PreMatch = cmp.Or(options.PreMatch, 3*time.Second)
	options.PostMatch = cmp.Or(options.PostMatch, 5*time.Second)
	options.LoadTimeout = cmp.Or(options.LoadTimeout, 90*time.Second)
	options.GuestsMay = delegable(options.GuestsMay)
	e := &env{Options: options, refresh: func() {}}
	e.missing = e.Services.fallBack()

	f := &Flow{origin: options.Now(), env: e}
	f.seat = &seat{env: e, onReplace: f.seatReplaced}
	f.matches = &matches{env: e, seat: f.seat}
	f.machine = &machine{env: e, seat: f.seat, matches: f.matches, onMove: f.moved, state: StateBoot}
	f.follower = &follower{env: e, seat: f.seat, matches: f.matches, machine: f.machine}
	f.authority = &authority{env: e, seat: f.seat, machine: f.machine, follower: f.follower}
	f.director = &director{env: e, seat: f.seat, matches: f.matches, machine: f.machine, follower: f.follower}
	return f
}

// seatReplaced has the parts forget what held only for the seat before.
func (f *Flow) seatReplaced() {
	f.matches.reset()
	f.follower.reset()
	f.authority.reset()
}

// moved tells the guests and the screens of a new state.
func (f *Flow) moved() {
	f.authority.republish()
	f.authority.publish()
	f.pushSnapshot()
}

// Configure replaces [Options.Setup]. The present room and search are as they were.
func (f *Flow) Configure(setup Setup) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.env.Setup = setup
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

func (f *Flow) nextNews() News {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.env.news.pop()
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
	return f.machine.state
}

// maxReactions bounds one tick's work, whatever the services say.
const maxReactions = 64

// advance reacts to the services and the clock until nothing is left to do.
func (f *Flow) advance() {
	last := f.env.now
	f.env.now = f.env.Now() - f.origin
	f.machine.visit.excuseSleep(f.env.now - last)
	for range maxReactions {
		if f.machine.state == StateShutdown || !f.react() {
			break
		}
	}
	if f.machine.state != StateShutdown {
		f.pushProgress()
	}
}

// react does the most urgent thing, and reports whether there was one. It does only one,
// since that may change what the services say.
func (f *Flow) react() bool {
	f.env.refresh()
	for _, reaction := range [...]func() bool{
		f.watchSeat,
		f.machine.watchRun,
		f.machine.watchCrash,
		f.machine.keepRoom,
		f.hearHost,
		f.director.catchUp,
		f.director.decide,
		f.hearGuests, // last, so that guests cannot hold up their host
	} {
		if reaction() {
			return true
		}
	}
	return false
}

func (f *Flow) hearHost() bool {
	return f.seat.guest() && (f.follower.adoptNext() || f.receive())
}

func (f *Flow) hearGuests() bool {
	f.authority.publish()
	return f.seat.held() && f.receive()
}

// receive handles one message, and reports whether there was one.
func (f *Flow) receive() bool {
	from, data := f.env.Services.Network.Receive()
	if data == nil {
		return false
	}
	m, ok := decodeMessage(data)
	switch {
	case ok && f.seat.hosting() && m.Seq == 0:
		f.authority.receive(from, m.Event)
	case ok && f.seat.guest():
		f.follower.receive(from, m)
	}
	return true
}
