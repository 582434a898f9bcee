package room_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

func TestADroppedGuestComesBackToAFullLockedStartedRoom(t *testing.T) {
	w := newWorld(t, 2)
	host := w.open(signal.Create{GraceSeconds: 120})
	ann := w.join(host, "Ann").say(signal.Choose{Pick: "mage"}).say(signal.SetReady{Ready: true})
	ann.leave()
	assert.True(t, host.line(2).Away)
	assert.Equal(t, signal.Full, w.join(host, "").cause, "an away member keeps its place")
	host.say(signal.Lock{Locked: true}).say(signal.Start{}).say(signal.Relay{Peer: 2})

	w.wait(grace - 1)
	back := ann.reconnect()
	assert.Equal(t, ann.welcome, back.welcome)
	assert.Equal(t, signal.Member{ID: 2, Name: "Ann", Pick: "mage", Ready: true, Claim: 1}, host.line(2))
	w.wait(time.Hour)
	assert.True(t, back.seated())
}

func TestOfTwoHoldersOfATokenTheNewerWins(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	first := w.join(host, "Ann")
	again := first.reconnect()
	assert.Equal(t, signal.Replaced, first.cause)
	first.leave()
	assert.False(t, host.line(2).Away, "the old connection no longer speaks for the seat")

	second := first.restart()
	assert.Equal(t, signal.Replaced, again.cause)
	assert.Equal(t, uint32(2), second.welcome.Claim)
	assert.Equal(t, uint32(2), host.line(2).Claim)
	assert.Equal(t, signal.Replaced, again.reconnect().cause)
	assert.True(t, second.seated())
}

func TestTheTokenOfAnEndedSeatIsVoid(t *testing.T) {
	kick := signal.Dismiss{Member: 2, Cause: signal.Removed}
	for name, end := range map[string]func(w *world, host, ann *client){
		"kicked":            func(_ *world, host, _ *client) { host.say(kick) },
		"kicked while away": func(_ *world, host, ann *client) { ann.leave(); host.say(kick) },
		"left":              func(_ *world, _, ann *client) { ann.say(signal.Leave{}) },
		"out of place":      func(_ *world, _, ann *client) { ann.say(signal.Ping{}) },
		"expired":           func(w *world, _, ann *client) { ann.say(signal.Leave{Keep: true}); w.wait(grace) },
		"before a Tick":     func(w *world, _, ann *client) { ann.leave(); w.now += grace },
	} {
		w := newWorld(t, 0)
		host := w.lasting()
		ann := w.join(host, "Ann")
		end(w, host, ann)
		assert.True(t, ann.gone, name)
		assert.Equal(t, signal.UnknownSeat, ann.reconnect().cause, name)
		assert.Equal(t, signal.UnknownSeat, ann.restart().cause, name)
		assert.Equal(t, []string{"Host"}, host.names(), name)
	}
}

func TestWithoutAGraceNoSeatIsKept(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	ann := w.join(host, "Ann").say(signal.Leave{Keep: true})
	assert.True(t, ann.gone)
	assert.Equal(t, []string{"Host"}, host.names())
	assert.Equal(t, signal.UnknownSeat, ann.reconnect().cause)
}

func TestWithoutMigrationARoomEndsWithItsHostsProgram(t *testing.T) {
	for name, end := range map[string]func(w *world, host *client){
		"leaves":   func(_ *world, host *client) { host.say(signal.Leave{}) },
		"reloads":  func(_ *world, host *client) { host.say(signal.Leave{Keep: true}) },
		"expires":  func(w *world, host *client) { host.leave(); w.wait(grace) },
		"restarts": func(_ *world, host *client) { assert.Equal(t, signal.HostLeft, host.restart().cause) },
	} {
		w := newWorld(t, 0)
		host := w.open(signal.Create{GraceSeconds: 120})
		ann := w.join(host, "Ann").hears(false)
		host.leave()
		w.wait(grace - 1)
		host = host.reconnect()
		assert.True(t, host.hosts() && ann.seated(), name)
		end(w, host)
		assert.Equal(t, signal.HostLeft, ann.cause, name)
		assert.Zero(t, w.rooms(), name)
	}
}

func TestTheOldestUnattendedRoomMakesWay(t *testing.T) {
	w := worldOf(t, room.Config{MaxUnattended: 2, Rand: rand.NewChaCha8([32]byte{})})
	returned, oldest, older, newest := w.lasting(), w.lasting(), w.lasting(), w.lasting()
	returned.leave()
	oldest.leave()
	returned = returned.reconnect()
	older.leave()
	newest.leave()
	assert.Equal(t, signal.UnknownCode, oldest.reconnect().cause)
	assert.True(t, returned.seated() && older.reconnect().seated() && newest.reconnect().seated())
}

func TestNoRoomOpensWithoutARandomID(t *testing.T) {
	const oneCode = 32
	w := worldOf(t, room.Config{Rand: bytes.NewReader(make([]byte, oneCode))})
	assert.Equal(t, signal.Unavailable, w.lasting().cause)
	assert.Zero(t, w.rooms())
}
