package room_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/signal"
)

// running starts a room whose members are all able, and whose guests hear the host.
func running(t *testing.T) (w *world, host, ann, bob *client) {
	w = newWorld(t, 0)
	host = w.lasting().hears(false)
	ann, bob = w.join(host, "Ann").hears(true), w.join(host, "Bob").hears(true)
	host.say(signal.Start{}).probes = 0
	return w, host, ann, bob
}

func TestAHostThatSaysGoodbyeIsFollowedAtOnce(t *testing.T) {
	w, host, ann, bob := running(t)
	w.forget()
	host.say(signal.Leave{Keep: true})
	assert.Len(t, bob.unread, 1, "one roster tells it all")
	assert.Equal(t, "Ann in term 1", bob.hostAndTerm())
	assert.Equal(t, []string{"Ann", "Host", "Bob"}, bob.names())

	host = host.reconnect()
	ann.say(signal.Leave{})
	assert.Equal(t, "Bob in term 2", host.hostAndTerm(), "who said goodbye is not able")
	assert.Equal(t, []string{"Bob", "Host"}, host.names())
}

func TestARestartedHostComesBackAsAGuest(t *testing.T) {
	_, host, _, _ := running(t)
	back := host.restart()
	assert.Len(t, back.unread, 2, "it never sees itself as the host")
	assert.Equal(t, "Ann in term 1", back.hostAndTerm())
}

func TestWithoutAGraceAHostThatHangsUpIsFollowed(t *testing.T) {
	w := newWorld(t, 0)
	host := w.open(signal.Create{Migrate: true})
	ann := w.join(host, "Ann").hears(true)
	host.say(signal.Start{}).leave()
	assert.Equal(t, "Ann in term 1", ann.hostAndTerm())
}

func TestTheSuccessorIsConnectedAbleAndNoSpectator(t *testing.T) {
	w, host, ann, bob := running(t)
	ann.leave()
	bob = bob.restart()
	w.watch(host).hears(true)
	w.join(host, "Cy").hears(true).reconnect()
	host.say(signal.Leave{})
	assert.Equal(t, "Cy in term 1", bob.hostAndTerm())
}

func TestAKilledHostIsFollowedOnceNoGuestHearsIt(t *testing.T) {
	_, host, ann, bob := running(t)
	host.leave()
	ann.hears(false)
	assert.Equal(t, "Host in term 0", ann.hostAndTerm())
	bob.hears(false)
	assert.Equal(t, "Ann in term 1", ann.hostAndTerm())
	assert.Equal(t, "Ann in term 1", host.reconnect().hostAndTerm())
}

func TestAHostThatGuestsHearOutlastsItsGrace(t *testing.T) {
	w, host, ann, bob := running(t)
	host.leave()
	ann.say(signal.Report{})
	w.wait(10 * grace)
	assert.Equal(t, "Host in term 0", ann.hostAndTerm())

	bob.leave()
	w.wait(grace - 1)
	assert.Equal(t, "Host in term 0", ann.hostAndTerm(), "the grace runs from when it was last heard")
	w.wait(1)
	assert.Equal(t, "nobody in term 1", ann.hostAndTerm())
	ann.say(signal.Report{Term: 1})
	assert.Equal(t, signal.HostLeft, ann.cause)
}

func TestAHostThatAnswersProbesStays(t *testing.T) {
	w, host, ann, bob := running(t)
	ann.hears(false)
	w.wait(time.Minute)
	assert.Zero(t, host.probes)
	bob.hears(false)
	assert.Equal(t, 1, host.probes)
	w.wait(time.Minute)
	assert.Equal(t, 61, host.probes)
	assert.Equal(t, "Host in term 0", ann.hostAndTerm())

	bob.hears(true)
	ann.hears(true)
	next, _ := w.hub.Next()
	assert.Greater(t, next, w.now+time.Minute, "only the record's renewal is due")
}

func TestAFrozenHostHasTwoSecondsToAnswer(t *testing.T) {
	w, host, ann, bob := running(t)
	host.frozen = true
	ann.hears(false)
	bob.hears(false)
	w.wait(1500 * time.Millisecond)
	host.say(signal.Choose{Pick: "any message answers"})
	w.wait(2500*time.Millisecond - 1)
	host.say(signal.Pong{})
	assert.Equal(t, "Host in term 0", bob.hostAndTerm())
	w.wait(1)
	assert.Equal(t, "Ann in term 1", host.hostAndTerm())

	w.forget()
	host.say(signal.Reopen{}).say(signal.Lock{Locked: true}).say(signal.Start{})
	host.say(signal.Dismiss{Member: 3, Cause: signal.Removed}).say(signal.Relay{Peer: 3})
	bob.say(signal.Relay{Peer: 1})
	assert.Empty(t, append(host.unread, bob.unread...), "what crossed the news is ignored")
}

func TestOnlyAHostThatHasVanishedFromARunIsFollowedQuickly(t *testing.T) {
	const quickLimit, probeLimit = 450 * time.Millisecond, 2 * time.Second
	for name, c := range map[string]struct {
		before, after func(*client)
		limit         time.Duration
	}{
		"it has vanished":    {limit: quickLimit},
		"its socket answers": {after: func(host *client) { host.world.hub.Receive(host.world.now, host.conn, frames.Reached, host.world) }, limit: probeLimit},
		"its run has ended":  {before: func(host *client) { host.say(signal.Ending{Run: 1}) }, limit: probeLimit},
		"it is in a lobby":   {before: func(host *client) { host.say(signal.Reopen{}) }, limit: probeLimit},
	} {
		w, host, ann, bob := running(t)
		host.say(signal.Alive{}).say(signal.Start{})
		if c.before != nil {
			c.before(host)
		}
		host.frozen = true
		ann.hears(false)
		bob.hears(false)
		if c.after != nil {
			c.after(host)
		}
		w.wait(c.limit - 1)
		assert.Equal(t, "Host in term 0", ann.hostAndTerm(), name)
		w.wait(1)
		assert.Equal(t, "Ann in term 1", ann.hostAndTerm(), name)
	}
}

func TestTwoFrozenMembersDoNotHandTheRoomToEachOther(t *testing.T) {
	w, host, ann, bob := running(t)
	ann.hears(false)
	bob.hears(false)
	host.frozen, ann.frozen = true, true
	w.wait(time.Minute)
	assert.Equal(t, "Bob in term 2", bob.hostAndTerm())

	host.say(signal.Alive{})
	bob.say(signal.Leave{})
	assert.Equal(t, "Host in term 3", host.hostAndTerm(), "it thawed, and is still able")
}

func TestHearsCountsOnlyForItsTerm(t *testing.T) {
	w, host, ann, bob := running(t)
	w.wait(time.Second)
	host.say(signal.Leave{})
	bob.say(signal.Report{Term: 0, Hears: true, Able: true})
	ann.leave()
	assert.Equal(t, "Bob in term 2", bob.hostAndTerm())
}

func TestAGuestThatJustReconnectedIsNotTakenForDeaf(t *testing.T) {
	reconnected := func() (*world, *client) {
		w, host, ann, bob := running(t)
		host.leave()
		ann.hears(false)
		return w, bob.reconnect()
	}
	w, bob := reconnected()
	w.wait(time.Second - 1)
	assert.Equal(t, "Host in term 0", bob.hostAndTerm())
	w.wait(1)
	assert.Equal(t, "Ann in term 1", bob.hostAndTerm())

	w, bob = reconnected()
	bob.hears(true)
	w.wait(time.Minute)
	assert.Equal(t, "Host in term 0", bob.hostAndTerm())

	_, bob = reconnected()
	assert.Equal(t, "Ann in term 1", bob.hears(false).hostAndTerm())
}

func TestARoomWaitsForAnAbleMemberToComeBack(t *testing.T) {
	w, host, ann, bob := running(t)
	ann.leave()
	bob.leave()
	host = host.restart()
	w.wait(time.Minute)
	assert.Equal(t, "nobody in term 1", host.hostAndTerm())
	bob.reconnect()
	assert.Equal(t, "Bob in term 2", host.hostAndTerm())
}

func TestARunThatNobodyCanCarryOnEnds(t *testing.T) {
	w, host, ann, bob := running(t)
	ann.leave()
	bob = bob.restart()
	host.say(signal.Leave{Keep: true})
	assert.True(t, bob.seated())
	assert.Equal(t, signal.HostLeft, ann.restart().cause)
	assert.Equal(t, signal.HostLeft, bob.cause)
	assert.Zero(t, w.rooms())
}

// leftWithANewcomer has the host leave a run whose only guest last said that it was not able.
func leftWithANewcomer(t *testing.T) (*world, *client) {
	w := newWorld(t, 0)
	host := w.lasting().say(signal.Start{})
	ann := w.join(host, "Ann").say(signal.Report{})
	host.say(signal.Leave{})
	return w, ann
}

func TestAGuestWhoseReportCrossesTheHostsGoodbyeTakesOver(t *testing.T) {
	_, ann := leftWithANewcomer(t)
	ann.say(signal.Report{Hears: true})
	assert.Equal(t, "nobody in term 1", ann.hostAndTerm())
	ann.say(signal.Report{Hears: true, Able: true})
	assert.Equal(t, "Ann in term 2", ann.hostAndTerm())

	w, ann := leftWithANewcomer(t)
	ann.leave()
	w.wait(5 * time.Second)
	assert.Equal(t, "Ann in term 2", ann.reconnect().hears(false).hostAndTerm(), "also on a new connection")
}

func TestARunWaitsOnlyBrieflyForAGuestThatWasCatchingUp(t *testing.T) {
	_, ann := leftWithANewcomer(t)
	ann.say(signal.Report{Term: 1})
	assert.Equal(t, signal.HostLeft, ann.cause, "it has not caught up")

	w, ann := leftWithANewcomer(t)
	w.wait(10*time.Second - 1)
	assert.True(t, ann.seated())
	w.wait(1)
	assert.Equal(t, signal.HostLeft, ann.cause)
}

// reloadedAtTheEnd has a new program take the seat of a host whose run has ended. The only
// guest last said that it was not able.
func reloadedAtTheEnd(t *testing.T) (w *world, host, ann *client) {
	w = newWorld(t, 0)
	host = w.lasting().say(signal.Start{})
	ann = w.join(host, "Ann").say(signal.Report{Hears: true})
	return w, host.say(signal.Ending{Run: 1}).restart(), ann
}

func TestAGuestThatGetsTheLastStepsFromAReplacedHostTakesOver(t *testing.T) {
	w, host, ann := reloadedAtTheEnd(t)
	w.wait(time.Second)
	assert.Equal(t, "Host in term 0", ann.hostAndTerm(), "so it keeps its link")
	assert.False(t, host.seated(), "and the new program is not told that it hosts")
	ann.say(signal.Report{Hears: true, Able: true})
	assert.Equal(t, "Ann in term 1", ann.hostAndTerm())
	assert.Equal(t, "Ann in term 1", host.hostAndTerm())

	_, host, ann = reloadedAtTheEnd(t)
	ann.leave()
	ann.reconnect().hears(false)
	assert.Equal(t, "Ann in term 1", host.hostAndTerm(), "also on a new connection")
}

func TestARunThatHasEndedWaitsOnlyBrieflyForAGuestToCatchUp(t *testing.T) {
	_, host, ann := reloadedAtTheEnd(t)
	ann.say(signal.Report{})
	assert.Equal(t, signal.HostLeft, ann.cause, "its link is gone")
	assert.Equal(t, signal.HostLeft, host.cause)

	w, _, ann := reloadedAtTheEnd(t)
	w.wait(10*time.Second - 1)
	assert.True(t, ann.seated())
	w.wait(1)
	assert.Equal(t, signal.HostLeft, ann.cause)
	assert.Equal(t, "Host in term 0", ann.hostAndTerm(), "so it keeps its link")
}

func TestAnyPlayerCanHostALobby(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	spectator := w.watch(host)
	host.say(signal.Leave{Keep: true})
	assert.Equal(t, "nobody in term 1", spectator.hostAndTerm())
	host = host.restart()
	assert.Equal(t, "Host in term 2", spectator.hostAndTerm())

	ann := w.join(host, "Ann")
	host = host.restart()
	assert.Equal(t, "Host in term 3", spectator.hostAndTerm())
	host.say(signal.Leave{})
	assert.Equal(t, "Ann in term 4", spectator.hostAndTerm())
	ann.say(signal.Leave{})
	assert.Equal(t, signal.HostLeft, spectator.cause)
}

func TestAGuestThatVanishesWithTheHostDoesNotVouchForIt(t *testing.T) {
	w, host, ann, bob := running(t)
	host.leave()
	ann.frozen = true
	bob.hears(false)
	w.wait(1900 * time.Millisecond)
	assert.Equal(t, "Host in term 0", bob.hostAndTerm())
	assert.Equal(t, 2, ann.probes)
	w.wait(200 * time.Millisecond)
	assert.Equal(t, "Bob in term 1", bob.hostAndTerm(), "and it is passed over")
}
