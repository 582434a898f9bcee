package coop

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// longestTick is the most that one tick moves a seat's clock, so that a peer
// which slept does not wake to find every deadline passed.
const longestTick = 250 * time.Millisecond

// seat is one stay in a room. The client's core lock guards it.
type seat struct {
	client *client
	id     seatID
	// side is nil until the room is open.
	side        side
	phase       Phase
	stopTicking func()
	// now is the seat's own clock, and wall the ticker's.
	now, wall time.Duration
	// wokeAt is when the program last ran again after a sleep, or zero.
	wokeAt time.Duration

	player JoinOptions
	// key is this player's, and keys the others'.
	key  PlayerKey
	keys keyTable
	// creating says that the seat opens a room. Otherwise it joins typed.
	creating, offline bool
	typed             string
	isReady           bool

	// setup is the host's to set, and passes to its successor.
	setup lobby.Setup
	// wantListing is nil unless this player has set one as the present host.
	wantListing *signal.Listing
	// lastRun is the id of the last run that this seat has heard of.
	lastRun uint32

	loading *loading
	content *content.Set
	game    lobby.Game
	ready   bool
	match   match

	server
	room
	piloted
	peers  []*peer
	run    *run
	past   pastRuns
	finale finale
	// recording is nil unless the run is being recorded.
	recording *recording

	search search
	outing
	// party is nil unless this seat is in a match that it found.
	party *seat

	released bool
	failure  Failed
}

// side is what a host and a guest do differently.
type side interface {
	// tick follows the tick's messages, and comes before the run's steps.
	tick()
	rosterChanged()
	signalled(from MemberID, attempt uint8, data []byte)
	// roomBack follows the first roster on each connection.
	roomBack()
	roomLost(err error)

	linkOpened(p *peer)
	linkMessage(p *peer, m lobby.Message)
	linkUnreadable(p *peer)
	linkClosed(p *peer)
}

func newSeat(c *client, player JoinOptions) *seat {
	player.Name, player.Pick, player.Loadout = signal.CleanName(player.Name), sendablePick(player.Pick), bytes.Clone(player.Loadout)
	return &seat{client: c, phase: PhaseOpening, player: player, keys: keyTable{}}
}

func (s *seat) tick(wall time.Duration) {
	s.now += min(longestTick, wall-s.wall)
	if wall-s.wall >= deafAfter {
		s.wokeAt = s.now
	}
	s.wall = wall
	s.obey((*seat).advance)
	switch {
	case s.phase != PhaseFailing || s.parked || !s.client.mail.allClosed():
	case s.party != nil:
		s.emit(s.failure)
		s.returnToParty()
	default:
		s.phase = PhaseIdle
		s.emit(s.failure)
		s.stopTicking()
	}
	s.publish()
}

// obey runs anything that acts on a live seat. A panic in it fails the seat.
func (s *seat) obey(order func(*seat)) {
	if s.released {
		return
	}
	defer func() {
		if value := recover(); value != nil {
			s.fail(panicked(value))
		}
	}()
	order(s)
}

// publish tells the app's calls where the seat stands. No order that has been
// taken may be waiting, or its command would go uncounted.
func (s *seat) publish() {
	if s != s.client.seat {
		return
	}
	backlog := 0
	if s.phase == PhaseRunning {
		backlog = s.run.session.Backlog()
	}
	s.client.mail.publish(s.id, s.phase, backlog)
}

func (s *seat) advance() {
	if !s.ready {
		if s.prepare(); !s.ready {
			return
		}
		s.open()
	}
	// Links come first: what they say of the host is more exact than the room.
	s.pollLinks()
	if s.pollRoom(); !s.released && !s.parked {
		s.tickMatch()
	}
	if !s.released && !s.parked && s.side != nil {
		s.side.tick()
	}
	s.tickSearch()
	if !s.released && s.run != nil {
		s.run.tick()
	}
	s.forgetPastRuns()
}

// prepare waits for older seats to close, and then for the content.
func (s *seat) prepare() {
	if s.loading == nil {
		if !s.client.mail.allClosed() {
			return
		}
		if !s.optionsFit() {
			return
		}
		s.loading = startLoading(s.client.options)
	}
	if !s.loading.finished() {
		return
	}
	if s.loading.failure != nil {
		s.fail(*s.loading.failure)
		return
	}
	s.content = s.loading.content
	game, err := lobby.NewGame(s.client.spec, s.content, slices.Clone(s.client.picks(s.content)))
	if err != nil {
		s.fail(failure(ReasonContent, err))
		return
	}
	s.game, s.ready = game, true
}

func (s *seat) optionsFit() bool {
	return s.fits("loadout", s.player.Loadout, MaxLoadout) && s.fits("settings", s.setup.Settings, MaxSettings) &&
		s.fits("password", []byte(s.player.Password), signal.MaxPassword) && (!s.creating || s.fits("info", s.wantListing.Info, signal.MaxInfo))
}

// fits fails the seat if what the app gave it is too large.
func (s *seat) fits(what string, data []byte, limit int) bool {
	if len(data) > limit {
		s.fail(failure(ReasonBadInput, fmt.Errorf("%s of %d bytes, where the most is %d", what, len(data), limit)))
	}
	return len(data) <= limit
}

func (s *seat) emit(e Event) {
	if _, last := e.(Failed); s.released && !last || s.parked {
		return
	}
	s.noteSearch(e)
	if !s.client.mail.emit(s.id, s.phase, e, s.wall) {
		s.fail(failure(ReasonBug, fmt.Errorf("%d events went unread: range over Update or Listen", MaxEvents)))
	}
}

// fail releases the seat, and keeps its first failure until that is done.
func (s *seat) fail(f Failed) {
	if !s.released {
		f.Matched = s.party != nil
		s.failure, s.client.lastErr, s.phase = f, f.Err, PhaseFailing
		// A seat that was lost, or taken over, is not this program's to give up.
		s.release(f.Cause != signal.Replaced && (f.Matched || f.Reason != ReasonHostLost && f.Cause != signal.Lost))
	}
}

// failRun fails the seat only if its run is still going.
func (s *seat) failRun(f Failed) {
	if s.phase == PhaseRunning {
		s.fail(f)
	}
}

// release says goodbye and lets go of all but the run's last state. Unless
// it is final, the seat stays this player's for the game's grace.
func (s *seat) release(final bool) {
	if s.released {
		return
	}
	if s.run != nil && s.run.session != nil {
		s.run.session.Leave(final)
		s.run.send()
	}
	// The links' last words may have to go through the server.
	for _, p := range s.peers {
		p.closeLink()
	}
	if s.has(rules.Rejoin) {
		s.tellRoom(signal.Leave{Keep: !final})
	} else if s.matchToken != "" { // a seat that is out in a match has a grace
		s.tellRoom(signal.Leave{})
	}
	s.released = true
	if s.loading != nil {
		s.client.mail.beginClosing()
		s.loading.stop(s.client.options.Ticker, s.client.mail.endClosing)
	}
	s.endRecording()
	s.releaseMatch()
	s.tendForfeit()
	s.retireConn()
	s.closeRetired()
}

func (s *seat) has(netcode rules.Netcode) bool { return s.client.spec.Netcode.Has(netcode) }

// resumable reports whether a link can be made, and used, in mid-run.
func (s *seat) resumable() bool { return s.has(rules.Rejoin) || s.has(rules.LateJoin) }

// ended reports whether the seat's run is over for good, after which no stop is a failure.
func (s *seat) ended() bool { return s.run != nil && s.run.ending.final }
