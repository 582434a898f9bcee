package coop

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/member"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// seat is one stay in a room. It wires the machines together, and does for them what is not
// pure: it loads content, dials, and queues events. The client's core lock guards it.
type seat struct {
	client      *client
	id          seatID
	state       seatState
	clock       clock.Clock
	stopTicking func()

	entry   entry
	loading *loading
	match   *match
	preview preview
	// tiesDue is when to look for a change of them.
	tiesDue time.Duration
	// resuming is nil unless a save has yet to be opened.
	resuming  *resuming
	autosaved savePoint
	// firstSaved is the last run that a dedicated host has saved at its start.
	firstSaved RunID

	server *sigclient.Client
	member *member.Member
	search *sigclient.Search
	// party is nil unless this seat is in a match that the party's seat has found.
	party *seat

	failure Failed
	// loadFailure and ending are the last of each, for a flow.
	loadFailure *Failed
	ending      Ending
}

type seatState uint8

const (
	// seatPreparing waits for older seats to close, and then for the content.
	seatPreparing seatState = iota
	// seatOpen ticks its machines.
	seatOpen
	// seatFailing is released, and keeps its failure until all is closed.
	seatFailing
	// seatGone is released, and has nothing more to say.
	seatGone
)

// entry is how a seat gets into its room.
type entry struct {
	// host is nil for a seat that joins the room of typed, or else that of token.
	host          *HostOptions
	typed         string
	token         sigclient.Stored
	showToFriends bool
}

func newSeat(c *client, options JoinOptions) *seat {
	s := &seat{client: c, clock: clock.Clock{Read: c.options.Ticker.Now}}
	s.entry.token = sigclient.ParseStored(string(options.Token))
	s.entry.showToFriends = options.ShowToFriends
	player := &lobby.Player{
		Loadout: bytes.Clone(options.Loadout), Admit: options.Admit, Random: c.options.Random, LoadTimeout: c.options.LoadTimeout,
		Couch: sendableCouch(options.Couch), Shares: c.options.ShareContent, SitsOut: options.SitOut && options.Token == "",
	}
	if c.options.Match != nil {
		s.match = &match{loader: c.options.Match}
		player.Loader = s.match.forLobby()
	}
	env := run.Env{Spec: c.spec, Games: c.games, Clock: &s.clock, Player: player, PredictEvent: c.options.PredictEvent}
	if c.spec.Netcode.Has(rules.Prediction) {
		env.PredictionBudget = max(0, cmp.Or(c.options.PredictionBudget, defaultPredictionBudget))
	}
	server := sigclient.Config{Spec: c.spec, Clock: &s.clock, Player: sigclient.Player{
		Name: signal.CleanName(options.Name), Pick: sendablePick(options.Pick), Password: options.Password, Spectate: options.Spectate,
		Couch: uint8(len(options.Couch)),
	}}
	// Not Options.Random: two tests' clients with one seed would pass for one program.
	_, _ = rand.Read(server.Nonce[:]) // it never fails

	s.member = member.New(owner{s}, env, server)
	s.server, s.member.Messages.Deliver = s.member.Server, s.hearMessage
	if c.options.Fetch != nil {
		s.member.FetchWith(s.newFetcher(c.options.Fetch))
	}
	s.search = sigclient.NewSearch(s.server, searcher{s})
	return s
}

func (s *seat) released() bool { return s.state >= seatFailing }

// parked reports whether the player is away in a match, whose seat has taken this one's place.
func (s *seat) parked() bool { return s != s.client.seat }

var phases = [...]Phase{
	member.Opening: PhaseOpening, member.InLobby: PhaseLobby, member.Loading: PhaseLoading,
	member.Joining: PhaseJoining, member.Running: PhaseRunning, member.Comparing: PhaseComparing, member.Ended: PhaseEnded,
}

func (s *seat) phase() Phase {
	switch s.state {
	case seatFailing:
		return PhaseFailing
	case seatGone:
		return PhaseIdle
	}
	return phases[s.member.Phase()]
}

func (s *seat) tick(wall time.Duration) {
	s.clock.Advance(wall)
	s.obey((*seat).advance)
	if s.state == seatFailing && !s.parked() && s.client.mail.allClosed() {
		s.tellFailure()
	}
	s.publish()
}

// advance is one tick of each machine, in the order in which data flows through them.
func (s *seat) advance() {
	if s.state == seatPreparing {
		s.prepare()
	}
	if s.state == seatOpen && s.resuming != nil {
		s.resume()
	}
	if s.state != seatOpen || s.resuming != nil {
		return
	}
	if s.clock.Now >= s.tiesDue {
		s.shareTies()
	}
	s.member.PollLinks()
	s.pollServer()
	if s.active() && s.match != nil {
		if err := s.match.tick(s.member.Run()); err != nil && !s.member.Fetching() {
			s.member.FailLoad(err)
		}
	}
	if s.active() {
		s.member.TickRole()
	}
	if !s.released() {
		s.search.Tick()
	}
	if !s.released() {
		s.member.TickRun()
		s.autosaveAfterTick()
	}
}

func (s *seat) active() bool { return !s.released() && !s.parked() }

func (s *seat) pollServer() {
	if s.released() {
		return
	}
	s.server.Tick()
	for range peerlink.PollLimit {
		e := s.server.Poll()
		if e == nil {
			return
		}
		s.member.Hear(*e)
		s.hear(*e)
	}
}

// hear acts on what of the server's is not the member's concern.
func (s *seat) hear(e sigclient.Event) {
	switch e.Kind {
	case sigclient.Seated:
		if stored := s.server.Stored(); s.party == nil && stored.Secret != "" && s.has(rules.Rejoin) {
			s.emit(Seated{Token(stored.Text())})
		}
	case sigclient.RosterChanged:
		s.search.HearRoster(e.Change)
		s.dropFinishedSave()
	}
	switch m := e.Message.(type) {
	case signal.Progress:
		s.search.HearProgress(m)
	case signal.Found:
		s.hearFound(m)
	case signal.Notice:
		if m.Text != "" && !s.parked() { // the match's seat hears it too
			s.emit(Notice{m.Text})
		}
	}
}

// obey runs anything that acts on a live seat. A panic in it fails the seat.
func (s *seat) obey(order func(*seat)) {
	if s.released() {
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
	if s.parked() {
		return
	}
	phase, backlog := s.phase(), lockstep.Backlog{}
	if phase == PhaseRunning {
		backlog = s.member.Run().Session.Input().Backlog()
	}
	s.client.mail.publish(s.id, phase, backlog, s.member.Messages.Waiting())
}

// prepare opens the seat, once older seats have closed and the content has loaded.
func (s *seat) prepare() {
	c := s.client
	if s.loading == nil {
		if !c.mail.allClosed() || !s.optionsFit() {
			return
		}
		s.loading = startLoading(c.options)
	}
	if !s.loading.finished() {
		return
	}
	if s.loading.failure != nil {
		s.fail(*s.loading.failure)
		return
	}
	game, ok := s.gameOn(s.loading.content)
	if !ok {
		return
	}
	s.open(game)
	if s.resuming == nil {
		s.enter()
	}
}

func (s *seat) optionsFit() bool {
	player, listing := s.member.Player, s.server.Listing()
	err := cmp.Or(
		checkSize("loadout", player.Loadout, MaxLoadout),
		checkSize("settings", player.Setup.Settings, MaxSettings),
		checkSize("password", []byte(s.server.Player.Password), signal.MaxPassword),
		checkSize("info", listing.Info, signal.MaxInfo),
		listing.Attributes.Check(),
		checkCouch(player.Couch),
		s.checkDedicated(),
	)
	if err != nil {
		s.fail(failure(ReasonBadInput, err))
	}
	return err == nil
}

// leastSecret is the size in bytes of the shortest [HostOptions.Secret].
const leastSecret = 16

func (s *seat) checkDedicated() error {
	switch host := s.entry.host; {
	case host == nil || !host.Dedicated && host.Secret == "":
		return nil
	case !host.Dedicated:
		return errors.New("only a dedicated host has a secret")
	case s.offline():
		return errors.New("a dedicated host needs Options.Rooms, and cannot be offline")
	case host.Secret != "" && len(host.Secret) < leastSecret:
		return fmt.Errorf("a secret of %d bytes, where the least is %d", len(host.Secret), leastSecret)
	default:
		return checkSize("secret", []byte(host.Secret), signal.MaxPassword)
	}
}

func checkSize(what string, data []byte, limit int) error {
	if len(data) > limit {
		return fmt.Errorf("%s of %d bytes, where the most is %d", what, len(data), limit)
	}
	return nil
}

// open starts the machines on a game.
func (s *seat) open(game lobby.Game) {
	options, player := &s.client.options, s.member.Player
	s.state, player.Game = seatOpen, game
	if options.Identity != nil {
		player.Identity.Key, player.Identity.Sign = options.Identity.Key(), options.Identity.Sign
	}
	if match, ok := options.Match.(interface{ SetHeadless(bool) }); ok {
		match.SetHeadless(s.entry.dedicated())
	}
	if match, ok := options.Match.(layeredLoader); ok {
		match.SetSharing(options.ShareContent || options.Fetch != nil)
	}
	if rooms, ok := options.Rooms.(NamedRooms); ok {
		player.Identity.Server = rooms.ServerName()
	}
	s.shareTies()
}

// enter asks for the room.
func (s *seat) enter() {
	switch code, err := s.entry.code(); {
	case s.offline():
		s.member.Player.Game.MinPlayers = 1
		s.server.PlayOffline()
	case s.entry.dedicated():
		s.server.Create(cmp.Or(s.entry.host.Secret, rand.Text()), s.member.Player.Save != nil)
	case s.entry.host != nil:
		s.server.Create("", false)
	case err != nil:
		s.fail(failureOf(err))
	case s.client.options.Rooms == nil:
		s.fail(failureOf(errNoRooms("join through")))
	default:
		s.server.Join(code, s.entry.token)
	}
}

func (e entry) dedicated() bool { return e.host != nil && e.host.Dedicated }

func (e entry) code() (signal.Code, error) {
	return signal.ParseCode(cmp.Or(e.typed, string(e.token.Code)))
}

// takesOver reports whether a seat that is about to open will take an older one back.
func (s *seat) takesOver(older *seat) bool {
	code, err := s.entry.code()
	token := s.entry.token
	return err == nil && code == token.Code && token.Secret == cmp.Or(older.party, older).server.Seat.Token
}

func (s *seat) emit(e Event) {
	if !s.active() {
		return
	}
	if !s.client.mail.emit(s.id, s.phase(), e, s.clock.Wall) {
		s.fail(failure(ReasonBug, fmt.Errorf("%d events went unread: range over Update or Listen", MaxEvents)))
	}
}

// fail is the one way out of a seat that the app has not left. Only the first failure counts.
func (s *seat) fail(f Failed) {
	if s.released() {
		return
	}
	if r := s.member.Run(); r != nil {
		r.CancelPredictions()
	}
	f.Matched = s.party != nil
	s.failure, s.client.lastErr = f, f.Err
	// A seat that was lost, or taken over, is not this program's to give up.
	lost := f.Reason == ReasonHostLost || f.Cause == signal.Lost
	kept := f.Cause == signal.Replaced || lost && !f.Matched
	s.release(!kept)
	s.state = seatFailing
}

// tellFailure ends a failing seat, now that all is closed.
func (s *seat) tellFailure() {
	if s.party == nil {
		s.state = seatGone
	}
	s.client.mail.emit(s.id, s.phase(), s.failure, s.clock.Wall)
	if s.party == nil {
		s.stopTicking()
	}
	s.returnToParty()
}

// release says goodbye and lets go of all but the run's last state. Unless
// it is final, the seat stays this player's for the game's grace.
func (s *seat) release(final bool) {
	if s.released() {
		return
	}
	c, wasOpen := s.client, s.state == seatOpen
	s.state = seatGone
	s.autosaveOnLeaving()
	s.member.Release(final)
	if s.loading != nil {
		c.mail.beginClosing()
		s.loading.stop(c.options.Ticker, c.mail.endClosing)
	}
	if s.match != nil && wasOpen {
		s.member.Player.Save = nil
		s.member.Player.ReturnToLobby()
		c.tearDownMatch()
	}
}

func (s *seat) has(netcode rules.Netcode) bool { return s.client.spec.Netcode.Has(netcode) }
