package room_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// attempt is a Join of a program that has had no Welcome.
func (w *world) attempt(host *client, token signal.Token, n uint32) *client {
	return w.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code, Token: token, Nonce: signal.Nonce{1}, Attempt: n})
}

func (c *client) refusal() signal.Error { return c.unread[len(c.unread)-1].(signal.Error) }

func TestAnAttemptThatComesLateTakesNothing(t *testing.T) {
	for _, fresh := range []bool{false, true} {
		w := newWorld(t, 0)
		host := w.lasting()
		var token signal.Token
		if fresh {
			token = w.join(host, "").welcome.Token
		}
		first, third := w.attempt(host, token, 1), w.attempt(host, token, 3)
		assert.Equal(t, first.welcome, third.welcome)
		assert.Equal(t, signal.Replaced, w.attempt(host, token, 2).cause)
		third.say(signal.Alive{})
		assert.Equal(t, signal.Replaced, w.attempt(host, token, 4).cause, "the nonce is no token")
		assert.True(t, third.seated())
		assert.Len(t, host.names(), 2)
	}
}

func TestANewcomerKeepsOneSeatWhicheverRecordComesFirst(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	ann, early := w.join(host, "Ann"), host.asItIs()
	w.attempt(host, "", 1)
	w.reboot()
	host = early.reconnect()
	second := w.attempt(host, "", 2).say(signal.Alive{})
	ann.reconnect()
	assert.True(t, second.seated())
	assert.Len(t, host.names(), 3)
}

func TestAKicksTextReachesOnlyItsMember(t *testing.T) {
	w, host, ann, bob := running(t)
	ann.leave()
	host.say(signal.Dismiss{Member: 2, Cause: signal.Removed, Detail: signal.NotAdmitted, Text: "you cheat"})
	want := signal.Error{Cause: signal.UnknownSeat, Dismissal: signal.Removed, Detail: signal.NotAdmitted, Text: "you cheat"}
	assert.Equal(t, want, ann.restart().refusal())
	assert.False(t, bytes.Contains(bob.record, []byte("cheat")))

	w.reboot()
	bob.reconnect()
	want.Text = ""
	assert.Equal(t, want, ann.reconnect().refusal())
}

func TestATokenOfAnEndedRoomGetsACauseThatEveryClientKnows(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting().say(signal.Start{}).say(signal.Leave{Keep: true})
	refusal := host.restart().refusal()
	assert.Equal(t, signal.UnknownCode, refusal.Cause)
	assert.Equal(t, signal.RoomEnded, refusal.Detail)
	assert.Empty(t, w.join(host, "").refusal().Detail, "a guess learns nothing")
}

func TestOnlyItsOwnTokenForfeitsASeat(t *testing.T) {
	w, host, ann, _ := running(t)
	forfeit := func(proof signal.MAC) *client {
		return w.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code, Claim: 1, Forfeit: proof})
	}
	assert.Equal(t, signal.UnknownSeat, forfeit(host.welcome.Token.Vouch(signal.Nonce{})).cause, "which any guest can get")
	assert.True(t, forfeit(ann.welcome.Token.Forfeit()).gone)
	assert.Equal(t, signal.Replaced, ann.cause)
	assert.Equal(t, []string{"Host", "Bob"}, host.names())
}

func TestAStoredRecordUndoesWhatAKickedGuestDid(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	ann := w.join(host, "Ann")
	host.say(signal.Lock{Locked: true}).say(kick(ann))
	w.reboot()
	stored := signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code, Token: host.welcome.Token, Record: host.record, Stored: true}
	require.Equal(t, signal.Restoring, w.connect().say(stored).cause)

	ann = ann.reconnect().hears(false)
	w.wait(returnWait + time.Second)
	require.True(t, ann.say(kick(host)).say(signal.Lock{}).hosts())
	back := w.connect().say(stored)
	assert.True(t, back.hosts() && back.roster.Locked)
	assert.Equal(t, []string{"Host"}, back.names())
}
