package room_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

func TestARoomFromOpeningToEnd(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	ann := w.join(host, " Ann ")
	members := []signal.Member{{ID: 1, Name: "Host", Claim: 1}, {ID: 2, Name: "Ann", Claim: 1}}
	assert.Equal(t, []signal.Message{
		signal.Welcome{Code: host.welcome.Code, Self: 2, Token: ann.welcome.Token, Claim: 1, Relaying: true},
		signal.Roster{Host: 1, Members: members},
	}, ann.unread)

	ann.say(signal.Choose{Pick: "mage"})
	host.say(signal.Start{})
	members[1].Pick = "mage"
	assert.Equal(t, signal.Roster{Host: 1, Members: members, Started: true}, host.roster)
	assert.Equal(t, host.roster, ann.roster)

	w.forget()
	ann.say(signal.Choose{Pick: "late"}).say(signal.Relay{Peer: 1, Data: []byte("offer")})
	host.say(signal.Relay{Peer: 2, Data: []byte("answer")})
	assert.Equal(t, []signal.Message{signal.Relay{Peer: 2, Data: []byte("offer")}}, host.unread)
	assert.Equal(t, []signal.Message{signal.Relay{Peer: 1, Data: []byte("answer")}}, ann.unread)

	host.leave()
	assert.Equal(t, signal.HostLeft, ann.cause)
	assert.Equal(t, signal.UnknownCode, w.join(host, "").cause)
	rooms, seats := w.hub.Counts()
	assert.Zero(t, rooms+seats)
}

func TestJoining(t *testing.T) {
	w := newWorld(t, 2)
	open, full, started := w.host(), w.host(), w.host()
	w.join(full, "")
	w.join(started, "")
	started.say(signal.Start{})
	code := open.welcome.Code

	for _, test := range []struct {
		join signal.Join
		want signal.Cause
	}{
		{signal.Join{Version: 2, Game: "g", Code: code}, signal.WrongVersion},
		{signal.Join{Version: 1, Game: "g", Code: "nope"}, signal.BadCode},
		{signal.Join{Version: 1, Game: "g", Code: "ABC234"}, signal.UnknownCode},
		{signal.Join{Version: 1, Game: "other", Code: code}, signal.UnknownCode},
		{signal.Join{Version: 1, Game: "g", Code: started.welcome.Code}, signal.Started},
		{signal.Join{Version: 1, Game: "g", Code: full.welcome.Code}, signal.Full},
		{signal.Join{Version: 1, Game: "g", Code: signal.Code(strings.ToLower(string(code)))}, ""},
	} {
		c := w.connect().say(test.join)
		assert.Equal(t, test.want, c.cause, "%+v", test.join)
		assert.Equal(t, test.want == "", c.seated())
	}
}

func TestTheDefaultRoomHoldsSixteen(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	for range 15 {
		require.True(t, w.join(host, "").seated())
	}
	assert.Equal(t, signal.Full, w.join(host, "").cause)
}

func TestDefaultNamesAndIDsAreNotRepeated(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	second := w.join(host, "")
	w.join(host, "\u200B")
	assert.Equal(t, []string{"Host", "Guest 2", "Guest 3"}, host.names())

	second.leave()
	assert.Equal(t, signal.MemberID(4), w.join(host, "guest 4").welcome.Self)
	w.join(host, "")
	assert.Equal(t, []string{"Host", "Guest 3", "guest 4", "Guest 5"}, host.names())
}

func TestDismissing(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	guest := w.join(host, "")
	w.forget()
	host.say(signal.Dismiss{Member: 2, Cause: signal.LeftOut, Text: "no link"})
	assert.Equal(t, []signal.Message{signal.Error{Cause: signal.LeftOut, Text: "no link"}}, guest.unread)
	assert.Equal(t, []string{"Host"}, host.names())
}

func TestWhatIsIgnored(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	w.join(host, "").leave()
	refused := w.connect().say(signal.Start{})
	w.forget()

	host.say(signal.Relay{Peer: 2}).say(signal.Dismiss{Member: 2, Cause: signal.Removed})
	host.say(signal.Pong{}).say(signal.Choose{})
	w.hub.Receive(w.now, host.conn, []byte{0x18, 0x7f, 0xff}, w)
	refused.say(signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code})
	w.hub.Disconnect(w.now, 99, w)
	assert.Empty(t, host.unread)
	assert.Empty(t, refused.unread)
}

func TestAGuestOutOfPlaceHarmsOnlyItself(t *testing.T) {
	for _, m := range []signal.Message{
		signal.Start{},
		signal.Lock{Locked: true},
		signal.Reopen{},
		signal.Probe{},
		signal.Dismiss{Member: 2, Cause: signal.Removed},
		signal.Relay{Peer: 2},
		signal.Relay{Peer: 3},
		signal.Create{Version: signal.Version},
		signal.Join{Version: signal.Version},
		signal.Choose{Pick: strings.Repeat("x", signal.MaxPick+1)},
		signal.Ping{},
		signal.Error{Cause: signal.HostLeft},
	} {
		w := newWorld(t, 0)
		host := w.host()
		honest := w.join(host, "Ann")
		assert.Equal(t, signal.BadMessage, w.join(host, "").say(m).cause, "%#v", m)
		assert.Equal(t, []string{"Host", "Ann"}, honest.names())
		assert.True(t, host.seated() && honest.seated() && !host.roster.Started)
	}
}

func TestAHostCannotAddressItself(t *testing.T) {
	for _, m := range []signal.Message{signal.Relay{Peer: 1}, signal.Dismiss{Member: 1, Cause: signal.Removed}} {
		w := newWorld(t, 0)
		host := w.host()
		guest := w.join(host, "")
		assert.Equal(t, signal.BadMessage, host.say(m).cause)
		assert.Equal(t, signal.HostLeft, guest.cause)
	}
}

func TestACodeInUseIsNotGivenAgain(t *testing.T) {
	w := worldOf(t, room.Config{Rand: bytes.NewReader(make([]byte, 1<<10))})
	assert.Equal(t, signal.Code("AAAAAA"), w.host().welcome.Code)
	assert.Equal(t, signal.Unavailable, w.host().cause)
	other := w.connect().say(signal.Create{Version: signal.Version, Game: "other"})
	assert.Equal(t, signal.Code("AAAAAA"), other.welcome.Code)
}
