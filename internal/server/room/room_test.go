package room_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func TestALockShutsOutNewcomers(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting().say(signal.Lock{Locked: true})
	assert.True(t, host.roster.Locked)
	assert.Equal(t, signal.Locked, w.join(host, "").cause)
	assert.Equal(t, signal.Locked, w.watch(host).cause)
	host.say(signal.Lock{})
	assert.True(t, w.join(host, "").seated())
}

func TestARematchReopensTheLobby(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	ann := w.join(host, "Ann").say(signal.SetReady{Ready: true})
	host.say(signal.Start{})
	ann.say(signal.SetReady{})
	assert.True(t, host.line(2).Ready, "the start fixed the flag")

	host.say(signal.Reopen{})
	assert.False(t, ann.roster.Started || ann.line(2).Ready)
	assert.True(t, w.join(host, "").seated())
}

func TestALateJoinRoomStaysOpen(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	w.watch(host)
	host.say(signal.Start{})
	w.join(host, "Ann").say(signal.Choose{Pick: "mage"}).say(signal.SetReady{Ready: true})
	w.watch(host)
	assert.Equal(t, signal.Member{ID: 3, Name: "Ann", Pick: "mage", Ready: true, Claim: 1}, host.line(3))
	assert.True(t, host.line(2).Spectator && host.line(4).Spectator)
}

func TestOtherRoomsTakeNoSpectators(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	assert.Equal(t, signal.BadMessage, w.watch(host).cause)
	host.say(signal.Start{})
	assert.Equal(t, signal.Started, w.watch(host).cause)
}
