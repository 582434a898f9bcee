package sigclient

import (
	"cmp"
	"slices"
	"time"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// OpenLimit is how long the server has to let a player in.
	OpenLimit = 20 * time.Second
	// welcomeLimit is how long a Join first waits for its answer. A change of address can
	// swallow that without a sign, and to ask again costs nothing.
	welcomeLimit = 5 * time.Second
	// restoreLimit is how long a program with no record waits for the members to
	// bring their room back to a restarted server.
	restoreLimit = 15 * time.Second
	// guestsLimit is how long a dedicated host waits for that, since it can open a new one.
	guestsLimit = 8 * time.Second
)

// entry is how a seat gets into its room, and what it leaves for a later program to do so.
type entry struct {
	nonce    signal.Nonce
	creating bool
	// secret is a dedicated host's, whose Create can be repeated.
	secret string
	// resumes says that it has a world, which guests may have taken further. The server has
	// kept it waiting for them since heldAt, or zero.
	resumes bool
	heldAt  time.Duration
	// unanswered says that an attempt may have taken a seat and not heard so, and slow that
	// one has outlasted welcomeLimit.
	unanswered, slow bool

	// other is a stored seat in another room, to give up.
	other Stored
	// storedRecord is the one in the app's token, which knows of lastKick and lastEnding.
	storedRecord []byte
	lastKick     uint64
	lastEnding   signal.Ending
}

// Create opens a room. With a secret the member is a dedicated host, and may get its old room back.
// If it resumes a save, it leaves the guests some time to bring that room back to a restarted server.
func (c *Client) Create(secret string, resumes bool) {
	c.entry.resumes = resumes
	c.entry.creating, c.entry.secret = true, secret
	c.Outage.DownAt = c.clock.Now
	if c.Dedicated() {
		c.orders.locked = new(false) // a guest who stood in may have locked the room
	}
	c.create()
}

// Dedicated reports whether the member is such a host.
func (c *Client) Dedicated() bool { return c.entry.secret != "" }

func (c *Client) awaitsGuests() bool {
	return c.entry.resumes && (c.entry.heldAt == 0 || c.clock.Since(c.entry.heldAt) < guestsLimit)
}

func (c *Client) create() {
	create := signal.Create{
		Version: signal.Version, Game: c.spec.Name, GameVersion: c.spec.Version, MaxPlayers: uint8(c.spec.MaxPlayers),
		Name: c.Player.Name, Pick: c.Player.Pick, Password: c.Player.Password,
		Migrate: c.has(rules.Migration), LateJoin: c.has(rules.LateJoin), Vouches: true, WantsNames: true, Secret: c.entry.secret,
		Couch: c.Player.Couch, Ties: c.Player.Ties,
	}
	create.Waits = c.Dedicated() && c.awaitsGuests()
	if listing := c.orders.listing; listing != nil {
		create.Listing = *listing
	}
	if c.has(rules.Rejoin) {
		// The run's grace starts only once the drop rule has applied.
		create.GraceSeconds = uint32((c.spec.Grace + 2*lockstep.SilenceLimit) / time.Second)
	}
	c.dial(create)
}

// Join enters a room. A stored seat there is taken back, and one elsewhere is given up.
func (c *Client) Join(code signal.Code, stored Stored) {
	c.Seat.Code, c.Outage.DownAt = code, c.clock.Now
	if stored.Code == code {
		c.Seat.Token, c.entry.storedRecord = stored.Secret, stored.Record
	} else {
		c.entry.other = stored
	}
	c.join()
}

// JoinMatch takes the seat that matchmaking has found.
func (c *Client) JoinMatch(found signal.Found) {
	c.Room.Record = found.Record
	c.Join(found.Code, Stored{Code: found.Code, Secret: found.Token})
}

// PlayOffline makes a room of one.
func (c *Client) PlayOffline() {
	const self = 1
	c.state, c.Seat.Self = Offline, self
	c.Room = signal.Roster{Host: self, Members: []signal.Member{{ID: self, Name: cmp.Or(c.Player.Name, "Host")}}}
	c.emit(Event{Kind: RosterChanged, Change: Change{First: true, NewTerm: true}})
}

func (c *Client) join() {
	if c.Dedicated() && c.Seat.Token == "" {
		c.create()
		return
	}
	join := signal.Join{
		Version: signal.Version, Game: c.spec.Name, Code: c.Seat.Code, Token: c.Seat.Token, Claim: c.Seat.Claim, Record: c.Room.Record,
		Name: c.Player.Name, Pick: c.Player.Pick, Spectate: c.Player.Spectate, Password: c.Player.Password,
		Vouches: true, WantsNames: true, Couch: c.Player.Couch, Ties: c.Player.Ties,
	}
	if c.Seat.Self == 0 {
		join.Nonce, join.Attempt = c.entry.nonce, uint32(c.dialer.failures)+1
	}
	if join.Record == nil && c.entry.storedRecord != nil {
		join.Record, join.Stored = c.entry.storedRecord, true
	}
	c.dial(join)
}

// limit is how long an attempt to enter has.
func (e *entry) limit() time.Duration {
	if e.creating || e.slow {
		return OpenLimit
	}
	return welcomeLimit
}

// retriesEntry learns what it can from a failed attempt to get into the room, and reports
// whether another may do better.
func (c *Client) retriesEntry(cause signal.Cause) bool {
	e := &c.entry
	timedOut := c.clock.Since(c.dialer.dialedAt) >= welcomeLimit
	e.slow = e.slow || timedOut
	if cause == signal.Lost || cause == signal.Unreachable && timedOut {
		e.unanswered = true
	}
	if cause == signal.Restoring && c.Dedicated() && e.heldAt == 0 {
		e.heldAt, c.Outage.DownAt = c.clock.Now, c.clock.Now
	}
	switch {
	case c.clock.Since(c.Outage.DownAt) >= restoreLimit:
		return false
	case cause == signal.Restoring:
		return true
	case c.Seat.Token != "" || c.Dedicated():
		return slices.Contains(passing, cause)
	case e.creating || !e.unanswered:
		return false
	}
	// If a restart took the answer, the code is unknown until a member is back.
	return slices.Contains(passing, cause) || cause == signal.UnknownCode
}

func (c *Client) hearWelcome(m signal.Welcome) {
	if m.Restored != c.Seat.restored && !c.sawServerGo() {
		c.emit(Event{Kind: Restored})
	}
	first := c.Seat.Self == 0
	c.Seat = Seat{Code: m.Code, Self: m.Self, Token: m.Token, Claim: m.Claim, relaying: m.Relaying, restored: m.Restored}
	c.Player.Password = "" // the token will do from now on
	c.Send(signal.Alive{}) // or a hang-up could be that of an attempt given up
	if first {
		c.dialer.jitter = nil // it was seeded without the token, as every newcomer's is
		c.beginForfeit()
		c.emit(Event{Kind: Seated})
	}
}

// renewToken has the app store a record that knows of the latest kick and the latest ending.
// Should the server and this program both die, nobody else may know of them.
func (c *Client) renewToken(r signal.Roster) {
	e := &c.entry
	newEnding := r.Ending.Run != 0 && !e.lastEnding.Covers(r.Ending.Run)
	if (r.LastKick > e.lastKick || newEnding) && !c.party.parked {
		e.lastKick, e.lastEnding, e.storedRecord = r.LastKick, r.Ending, r.Record
		c.emit(Event{Kind: Seated})
	}
}

// Stored returns what a later program needs to take this seat back.
func (c *Client) Stored() Stored {
	return Stored{Code: c.Seat.Code, Secret: c.Seat.Token, Record: c.entry.storedRecord}
}
