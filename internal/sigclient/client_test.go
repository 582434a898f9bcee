package sigclient

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// script is a connection whose server is the test.
type script struct {
	peerlink.Conn
	sent, inbox []signal.Message
	err         error
	closed      bool
}

func (s *script) Send(m signal.Message) { s.sent = append(s.sent, m) }
func (s *script) Close()                { s.closed = true }

func (s *script) Poll() (signal.Message, error) {
	if len(s.inbox) == 0 {
		return nil, s.err
	}
	m := s.inbox[0]
	s.inbox = s.inbox[1:]
	return m, nil
}

// bench owns a client.
type bench struct {
	*Client
	clock  clock.Clock
	conns  []*script
	needs  Needs
	events []Event
	// down fails every new connection.
	down bool
}

func (b *bench) Uses(peerlink.Conn) bool { return false }
func (b *bench) Needs() Needs            { return b.needs }

func (b *bench) Dial() Conn {
	conn := &script{}
	if b.down {
		conn.err = &signal.Error{Cause: signal.Unreachable}
	}
	b.conns = append(b.conns, conn)
	return conn
}

func (b *bench) conn() *script { return b.conns[len(b.conns)-1] }

func (b *bench) pass(d time.Duration) {
	for until := b.clock.Wall + d; b.clock.Wall < until; {
		b.clock.Advance(b.clock.Wall + 4*time.Millisecond)
		b.Tick()
		for e := b.Poll(); e != nil; e = b.Poll() {
			b.events = append(b.events, *e)
		}
	}
}

func (b *bench) say(messages ...signal.Message) {
	b.conn().inbox = append(b.conn().inbox, messages...)
	b.pass(1)
}

func (b *bench) hangUp(cause signal.Cause) {
	b.conn().err = &signal.Error{Cause: cause}
	b.pass(1)
}

func (b *bench) last() Event { return b.events[len(b.events)-1] }

var welcome = signal.Welcome{Code: "ABC234", Self: 2, Token: "secret", Claim: 1}

func roster(term uint32, host signal.MemberID) signal.Roster {
	return signal.Roster{Term: term, Host: host, Members: []signal.Member{{ID: 1}, {ID: 2}}, Record: []byte{byte(term)}}
}

func joining(t *testing.T) *bench {
	spec, err := rules.Spec{Name: "g", Netcode: rules.Resilient}.Resolve()
	require.NoError(t, err)
	b := &bench{}
	b.Client = New(Config{Owner: b, Clock: &b.clock, Spec: spec, Nonce: signal.Nonce{1}, Player: Player{Password: "open"}})
	b.Join("ABC234", Stored{})
	return b
}

func seated(t *testing.T) *bench {
	b := joining(t)
	b.say(welcome, roster(1, 1))
	require.Equal(t, Change{First: true, Back: true, NewTerm: true}, b.last().Change)
	return b
}

func TestAnUnansweredJoinIsRepeatedAsTheSameProgram(t *testing.T) {
	b := joining(t)
	b.pass(welcomeLimit + time.Second)
	require.Len(t, b.conns, 2)
	first, second := b.conns[0].sent[0].(signal.Join), b.conn().sent[0].(signal.Join)
	assert.Equal(t, first.Nonce, second.Nonce)
	assert.Equal(t, []uint32{1, 2}, []uint32{first.Attempt, second.Attempt})
}

func TestNewcomersThatBothRetriedDoNotReconnectInStep(t *testing.T) {
	var waits []time.Duration
	for _, token := range []signal.Token{"one", "other"} {
		b := joining(t)
		b.pass(welcomeLimit + time.Second)
		b.say(signal.Welcome{Code: "ABC234", Self: 2, Token: token}, roster(1, 1))
		b.hangUp(signal.ShuttingDown)
		waits = append(waits, b.dialer.redialAt)
	}
	assert.NotEqual(t, waits[0], waits[1])
}

func TestARefusedNewcomerDoesNotTryAgain(t *testing.T) {
	b := joining(t)
	b.hangUp(signal.UnknownCode)
	assert.Equal(t, Refused, b.last().Kind)
}

func TestAReturnShowsTheTokenAndTheRecordAndRepeatsWhatWasLost(t *testing.T) {
	b := seated(t)
	b.hangUp(signal.Lost)
	assert.Equal(t, Reconnecting, b.State())
	b.Choose("witch")
	b.pass(firstBackOff)
	b.say(welcome, roster(1, 1))

	join := b.conn().sent[0].(signal.Join)
	assert.Equal(t, []any{signal.Token("secret"), []byte{1}, ""}, []any{join.Token, join.Record, join.Password})
	assert.Contains(t, b.conn().sent, signal.Choose{Pick: "witch"})
	assert.Equal(t, Change{Back: true, Former: 1}, b.last().Change)
	assert.True(t, b.conns[0].closed)
}

func TestARosterNeverTakesAMigrationBack(t *testing.T) {
	for _, stale := range []signal.Roster{roster(0, 1), roster(1, 2)} {
		b := seated(t)
		b.say(stale)
		assert.Equal(t, Event{Kind: Dropped, Err: ErrStaleRoom}, b.last())
		assert.Equal(t, roster(1, 1), b.Room)
	}
}

func TestOnlyARunOutlastsAnyOutage(t *testing.T) {
	for playing, want := range map[bool]State{false: Lost, true: Reconnecting} {
		b := seated(t)
		b.needs.Playing, b.down = playing, true
		b.hangUp(signal.Lost)
		b.pass(b.OutageLimit() - time.Second)
		assert.Equal(t, Reconnecting, b.State())
		b.pass(time.Minute)
		assert.Equal(t, want, b.State())
		assert.True(t, b.GraceOver(0))
	}
}

func TestASuspectConnectionStaysOpenUntilAnotherIsIn(t *testing.T) {
	b := seated(t)
	b.Suspect()
	b.pass(dialPatience / 2)
	assert.False(t, b.conns[0].closed)
	assert.True(t, b.Heard())
	b.say(welcome, roster(1, 1))
	b.pass(1)
	assert.True(t, b.conns[0].closed)
}

func TestARestoredRoomIsDoubtedUnlessTheServerWasSeenToGo(t *testing.T) {
	restored := welcome
	restored.Restored = 9
	for seen, lose := range map[bool]func(*bench){true: func(b *bench) { b.hangUp(signal.Lost) }, false: func(b *bench) { b.Suspect() }} {
		b := seated(t)
		b.pass(time.Second)
		lose(b)
		b.pass(firstBackOff)
		b.say(restored)
		assert.Equal(t, !seen, b.last().Kind == Restored)
	}
}

func TestAHostsWordExplainsASeatThatIsGone(t *testing.T) {
	b := seated(t)
	kicked := &signal.Error{Cause: signal.Removed, Detail: signal.Kicked}
	b.NoteRemoval(kicked)
	b.hangUp(signal.UnknownSeat)
	assert.Equal(t, Event{Kind: RoomLost, Err: kicked}, b.last())
}

// seeker keeps what a search tells it.
type seeker struct{ ends []SearchEnd }

func (*seeker) MaySearch() bool           { return true }
func (*seeker) Fingerprint() []byte       { return nil }
func (*seeker) Searching(Progress)        {}
func (s *seeker) SearchEnded(e SearchEnd) { s.ends = append(s.ends, e) }

func TestACancelledSearchEndsOnTheServersWordAndTheNextFollows(t *testing.T) {
	b, seat := seated(t), &seeker{}
	b.say(roster(2, 2))
	search, ticket := NewSearch(b.Client, seat), signal.Search{Playlist: signal.Playlist{Players: 4}}
	search.Begin(ticket)
	search.Tick()
	search.Cancel()
	search.Begin(ticket)
	search.Tick()
	assert.Empty(t, seat.ends)

	cancelled := roster(2, 2)
	cancelled.Search = signal.SearchState{Serial: 1, Outcome: signal.OutcomeCancelled}
	b.say(cancelled)
	search.HearRoster(b.last().Change)
	search.Tick()
	assert.Equal(t, []SearchEnd{{Outcome: signal.OutcomeCancelled}}, seat.ends)
	assert.EqualValues(t, 2, b.conn().sent[len(b.conn().sent)-1].(signal.Search).Serial)
}
