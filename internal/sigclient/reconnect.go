package sigclient

import (
	"cmp"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// redialLimit is how long the first attempt to reconnect has. TCP's own
	// retries would notice a network that is back only after many seconds.
	redialLimit = 3 * time.Second
	// dialPatience is how long that attempt may take before the server counts as unheard.
	dialPatience = time.Second

	// These bound the wait between attempts.
	firstBackOff, longestBackOff = 200 * time.Millisecond, 3 * time.Second
	// urgentBackOff is the longest while a run stands still for the server.
	urgentBackOff = time.Second
	// crowdSpread is the time over which a server's clients come back, when it may
	// have lost them all at once.
	crowdSpread = 2 * time.Second
	// lobbyOutage is how long a lobby waits for the server to come back.
	lobbyOutage = 30 * time.Second
)

// passing lists the causes after which the seat may still be there.
var passing = []signal.Cause{
	signal.Lost, signal.Unreachable, signal.TooSlow, signal.ShuttingDown, signal.Unavailable, signal.Restoring,
	signal.ServerFull, signal.AddressFull, signal.TooManyGuesses, signal.SignInUnavailable,
}

// final lists the causes that end a run too, though its links could go on.
var final = []signal.Cause{signal.Replaced, signal.Closed, signal.Banned}

// dialer holds a client's connections.
type dialer struct {
	// conn is nil between attempts. Retired ones are kept for as long as links of theirs are.
	conn    Conn
	retired []Conn

	dialedAt, redialAt time.Duration
	// failures counts the attempts since the last roster.
	failures int
	jitter   *rand.Rand
}

// Outage is the history of the client's last connections. Only the client changes it.
type Outage struct {
	// HeardAt is when the server last spoke. DownAt is when the client was last without
	// it, and BackAt when it then had a roster again.
	HeardAt, DownAt, BackAt time.Duration
	// DroppedBy is what ended the last connection that had brought a roster, at DroppedAt.
	// The client may have given up a later one by itself.
	DroppedBy error
	DroppedAt time.Duration
	// LostBy is why the state is Lost, or nil if the member gave the room up itself.
	LostBy error

	// returnedAt is when the server last answered again after a run's long outage, or zero.
	returnedAt time.Duration
	// removal is the host's own word that it has put this guest out, in this term.
	removal *signal.Error
}

func (c *Client) dial(first signal.Message) {
	c.dialer.conn, c.dialer.dialedAt = c.owner.Dial(), c.clock.Now
	c.dialer.conn.Send(first)
}

func (c *Client) dialLimit() time.Duration {
	if c.state == Entering {
		return c.entry.limit()
	}
	return redialLimit + min(2*redialLimit, time.Duration(c.dialer.failures)*time.Second)
}

// retire lets go of the present connection.
func (c *Client) retire(next State) {
	if d := &c.dialer; d.conn != nil {
		d.retired, d.conn = append(d.retired, d.conn), nil
	}
	c.state = next
}

func (c *Client) closeRetired() {
	d := &c.dialer
	if len(d.retired) == 0 {
		return
	}
	// A polite close would mark the seat away before its new connection is in.
	var suspected Conn
	if c.state == Reconnecting && d.failures == 0 {
		suspected = d.retired[len(d.retired)-1]
	}
	d.retired = slices.DeleteFunc(d.retired, func(conn Conn) bool {
		needed := !c.closed && (conn == suspected || c.owner.Uses(conn))
		if !needed {
			conn.Close()
		}
		return !needed
	})
}

// Suspect makes a new connection in place of one that may be dead. When the links fall
// silent this machine's address may have changed, which the keep-alive would take half a
// minute to show.
func (c *Client) Suspect() {
	if c.Connected() {
		c.retire(Reconnecting)
		c.Outage.DownAt, c.dialer.redialAt = c.clock.Now, c.clock.Now
	}
}

// Heard reports whether the server is there, or has only just been dialled again on suspicion.
func (c *Client) Heard() bool {
	firstAttempt := c.state == Reconnecting && c.dialer.failures == 0
	return c.Connected() || firstAttempt && c.clock.Since(c.Outage.DownAt) < dialPatience
}

// GraceOver reports whether the server has been away for longer than a run waits, counted
// from no earlier than the last sign of life from another member.
func (c *Client) GraceOver(peerHeardAt time.Duration) bool {
	return !c.Connected() && c.clock.Since(max(c.Outage.DownAt, peerHeardAt)) >= c.OutageLimit()
}

// JustReturned reports whether others who shared this member's outage may still be on their way.
func (c *Client) JustReturned() bool {
	at := c.Outage.returnedAt
	return !c.Lost() && at != 0 && c.clock.Since(at) < clock.ReturnLimit
}

// sawServerGo reports whether the last connection ended before this member's eyes. One that
// was cut off or asleep may have missed the server's last rosters.
func (c *Client) sawServerGo() bool {
	o, woke := &c.Outage, c.clock.WokeAt
	slept := woke != 0 && o.DroppedAt < woke+clock.DeafAfter
	return o.DroppedAt == o.DownAt && !slept
}

// reconnected follows the first roster on each connection.
func (c *Client) reconnected() {
	c.state, c.dialer.failures = Connected, 0
	c.Outage.BackAt = c.clock.Now
	if c.clock.Since(c.Outage.DownAt) >= clock.SuspectAfter && c.owner.Needs().Playing {
		c.Outage.returnedAt = c.clock.Now
	}
	c.orders.repeated = false
	c.repeatChoices()
}

// drop follows the end of a connection, and decides whether and when to try again.
func (c *Client) drop(err error) {
	c.emit(Event{Kind: Dropped, Err: err})
	wasConnected := c.Connected()
	if wasConnected {
		c.Outage.DownAt = c.clock.Now
		c.Outage.DroppedBy, c.Outage.DroppedAt = err, c.clock.Now
		c.state = Reconnecting
	}
	c.retire(c.state)
	cause, needs := CauseOf(err), c.owner.Needs()
	// All of a server's clients may have lost it at once, and this one is in no hurry.
	crowd := cause == signal.ShuttingDown || cause == signal.Lost && needs.HearsAll
	switch {
	case c.state == Entering && c.retriesEntry(cause):
		c.redialIn(c.backOff(needs))
	case c.state == Entering || slices.Contains(final, cause) || reopened(err):
		c.emit(Event{Kind: Refused, Err: err})
	case !slices.Contains(passing, cause) || c.lobbyGivesUp(needs):
		c.lose(cause, err)
	case wasConnected && crowd:
		c.redialIn(c.draw(crowdSpread))
	default:
		c.redialIn(c.backOff(needs))
	}
}

// CauseOf returns the cause of an error from the server or its connection, or "".
func CauseOf(err error) signal.Cause {
	if e, ok := errors.AsType[*signal.Error](err); ok {
		return e.Cause
	}
	return ""
}

// reopened says that the room's world goes on elsewhere, so that to play on here would be for nothing.
func reopened(err error) bool {
	e, ok := errors.AsType[*signal.Error](err)
	return ok && e.Cause == signal.HostLeft && e.Detail == signal.Reopened
}

func (c *Client) lobbyGivesUp(needs Needs) bool {
	limit := lobbyOutage
	if c.has(rules.Rejoin) {
		limit = max(lobbyOutage, c.OutageLimit())
	}
	return !needs.Playing && !c.party.parked && c.clock.Since(c.Outage.DownAt) >= limit
}

// NoteRemoval keeps the host's reason for putting this guest out, in case the server cannot
// give it. It ends nothing, since only the server knows whether that host is still one.
func (c *Client) NoteRemoval(why *signal.Error) { c.Outage.removal = why }

// lose gives the room up, for the best reason that is known.
func (c *Client) lose(cause signal.Cause, err error) {
	o := &c.Outage
	removal := cmp.Or(o.removal, removalIn(err))
	// The last connection may have been given up, and an earlier one's end says nothing now.
	broke := o.DroppedBy != nil && o.DroppedAt >= o.BackAt
	forgotten := cause == signal.UnknownSeat || cause == signal.UnknownCode
	switch {
	case cause == signal.UnknownSeat && removal != nil:
		err = removal
	case broke && forgotten && !c.has(rules.Rejoin):
		err = o.DroppedBy // only a restart keeps such a seat, so it ended with its connection
	}
	c.state, o.LostBy = Lost, err
	c.emit(Event{Kind: RoomLost, Err: err})
}

// removalIn returns the removal that the server gives as the reason why a seat is gone, or nil.
func removalIn(err error) *signal.Error {
	e, ok := errors.AsType[*signal.Error](err)
	if !ok || e.Dismissal != signal.Removed && e.Dismissal != signal.LeftOut {
		return nil
	}
	return &signal.Error{Cause: e.Dismissal, Text: e.Text, Detail: e.Detail}
}

func (c *Client) redialIn(wait time.Duration) {
	c.dialer.redialAt = c.clock.Now + wait
	c.dialer.failures++
}

func (c *Client) backOff(needs Needs) time.Duration {
	longest := longestBackOff
	if needs.Playing && needs.Relayed {
		longest = urgentBackOff
	}
	half := min(longest, firstBackOff<<min(c.dialer.failures, 8)) / 2
	return half + c.draw(half)
}

// draw returns a time below a limit. Its seed is the token, which is as random as
// the server is: so real seats differ, and those of a test repeat.
func (c *Client) draw(limit time.Duration) time.Duration {
	d := &c.dialer
	if d.jitter == nil {
		seed := fnv.New64a()
		seed.Write([]byte(c.Seat.Token))
		d.jitter = rand.New(rand.NewPCG(seed.Sum64(), 0))
	}
	return time.Duration(d.jitter.Int64N(int64(limit)))
}
