package room_test

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

const (
	returnWait = 10 * time.Second
	seatWait   = 45 * time.Second
	recordLife = 30 * time.Minute
)

// reboot kills the hub, and a second later starts another with the same config.
func (w *world) reboot() {
	for _, c := range w.clients {
		c.gone = true
	}
	w.config.Epoch = w.config.Epoch.Add(w.now + time.Second)
	w.hub, w.now = room.NewHub(w.config), time.Second
}

// asItIs returns a client that keeps what this one knows now, and hears no more.
func (c *client) asItIs() *client { return new(*c) }

func kick(c *client) signal.Dismiss {
	return signal.Dismiss{Member: c.welcome.Self, Cause: signal.Removed}
}

func TestAnyMemberBringsTheWholeRoomBack(t *testing.T) {
	for name, create := range map[string]signal.Create{"classic": {}, "resilient": {GraceSeconds: 120, Migrate: true, LateJoin: true}} {
		w := newWorld(t, 0)
		create.Listing = signal.Listing{Public: true, Info: []byte("caves")}
		host := w.open(create)
		ann := w.join(host, "Ann").say(signal.Choose{Pick: "mage"}).say(signal.SetReady{Ready: true})
		host.say(signal.Lock{Locked: true}).say(signal.Start{})
		w.reboot()

		for _, was := range []*client{ann, host} {
			back := was.reconnect()
			assert.NotEqual(t, was.welcome.Restored, back.welcome.Restored, name)
			was.welcome.Restored = back.welcome.Restored
			assert.Equal(t, was.welcome, back.welcome, name)
			assert.Equal(t, was.roster, back.roster, name)
		}
		w.wait(time.Hour)
		assert.Equal(t, host.roster, w.clients[len(w.clients)-1].roster, name)
	}
}

func TestWhoDoesNotComeBackIsMissedOnlyAfterTheWait(t *testing.T) {
	w := newWorld(t, 0)
	classic, lasting := w.host(), w.lasting()
	guest, orphan := w.join(classic, "Ann"), w.join(w.host(), "")
	w.join(classic, "Bob")
	w.join(lasting, "Cat")
	w.reboot()
	classic, guest, orphan, lasting = classic.reconnect(), guest.reconnect(), orphan.reconnect(), lasting.reconnect()

	guest.say(signal.Alive{}).leave()
	assert.Equal(t, []string{"Host", "Bob"}, classic.names(), "one who came back has no grace")
	w.wait(returnWait - 1)
	assert.True(t, classic.sees(3) && orphan.seated() && !lasting.line(2).Away)
	w.wait(1)
	assert.True(t, lasting.line(2).Away)
	w.wait(seatWait - returnWait - 1)
	assert.True(t, classic.sees(3) && orphan.seated(), "an idle client may not know yet")
	w.wait(1)
	assert.Equal(t, []string{"Host"}, classic.names())
	assert.Equal(t, signal.HostLeft, orphan.cause)
	w.wait(grace)
	assert.Equal(t, []string{"Host"}, lasting.names())
}

func TestASeatWithNoGraceOutlivesAnAttemptThatWasGivenUp(t *testing.T) {
	w := newWorld(t, 0)
	host := w.host()
	w.reboot()
	slow := host.reconnect()
	w.wait(9 * time.Second)
	slow.leave()
	assert.True(t, host.reconnect().hosts())
}

func TestATokenAloneWaitsForARecord(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	early := host.asItIs()
	ann := w.join(host, "Ann")
	w.reboot()
	assert.Equal(t, signal.Restoring, ann.restart().cause)
	early.reconnect()
	assert.Equal(t, signal.Restoring, ann.restart().cause, "that record was from before her")
	host.reconnect()
	back := ann.restart()
	assert.Equal(t, "Ann", back.line(back.welcome.Self).Name)
	assert.Equal(t, signal.Replaced, ann.reconnect().cause)
	assert.True(t, back.seated())
}

func TestAKickedGuestWhoComesFirstIsPutOutAgain(t *testing.T) {
	w, host, ann, _ := running(t)
	host.say(kick(ann))
	w.reboot()
	ann = ann.reconnect().hears(false).say(signal.Choose{Pick: "own"}).say(signal.Choose{Pick: "revisions"})
	require.True(t, ann.seated())
	host = host.reconnect()
	assert.Equal(t, signal.UnknownSeat, ann.cause)
	assert.Equal(t, signal.UnknownSeat, ann.reconnect().cause)
	assert.Equal(t, []string{"Host", "Bob"}, host.names())

	w.reboot()
	host.reconnect()
	assert.Equal(t, signal.UnknownSeat, ann.reconnect().cause, "her record is the later, and knows less")
}

func TestAStaleRecordLetsNobodyIntoALockedRoom(t *testing.T) {
	w, host, ann, _ := running(t)
	host.say(kick(ann)).say(signal.Lock{Locked: true})
	w.reboot()
	ann.reconnect()
	assert.Equal(t, signal.Restoring, w.join(host, "").cause)
	assert.Equal(t, signal.Locked, w.join(host.reconnect(), "").cause)
}

func TestAKickedGuestWhoMadeItselfHostIsStillKicked(t *testing.T) {
	w, host, ann, bob := running(t)
	host.say(kick(ann))
	w.reboot()
	ann = ann.reconnect().hears(false)
	w.wait(returnWait)
	require.True(t, ann.say(kick(bob)).hosts())
	assert.Equal(t, []string{"Host", "Bob"}, host.reconnect().names())

	w.reboot()
	host.reconnect().say(signal.Lock{Locked: true})
	assert.Equal(t, signal.UnknownSeat, ann.reconnect().cause)
}

func TestAnUnseatedHostWhoComesFirstUndoesNothing(t *testing.T) {
	for name, misrule := range map[string]func(host, ann *client){
		"waits":    func(_, _ *client) {},
		"kicks":    func(host, ann *client) { host.say(kick(ann)).say(signal.Reopen{}).say(signal.Lock{Locked: true}) },
		"leaves":   func(host, _ *client) { host.say(signal.Leave{}) },
		"restarts": func(host, _ *client) { host.restart().hears(false) },
	} {
		w, host, ann, bob := running(t)
		host.leave()
		ann.hears(false)
		bob.hears(false)
		require.Equal(t, "Ann in term 1", bob.hostAndTerm())
		w.reboot()
		host = host.reconnect()
		misrule(host, ann)
		w.wait(returnWait / 2)

		ann, bob = ann.reconnect(), bob.reconnect()
		w.wait(time.Minute)
		assert.Equal(t, "Ann in term 1", bob.hostAndTerm(), name)
		assert.True(t, ann.hosts() && bob.roster.Started && !bob.roster.Locked, name)

		w.reboot()
		host.reconnect()
		assert.True(t, ann.reconnect().hosts(), "%s, and comes first again", name)
	}
}

func TestARestoredRoomWaitsAndThenNamesATermOfItsOwn(t *testing.T) {
	w, host, ann, bob := running(t)
	stale := bob.asItIs()
	host.say(signal.Leave{})
	terms := map[uint32]bool{0: true, ann.roster.Term: true}
	for range 3 { // each server forgets the term that the last one named
		w.reboot()
		bob = stale.reconnect().hears(false)
		w.wait(returnWait - 1)
		assert.Equal(t, "Host in term 0", bob.hostAndTerm())
		w.wait(1)
		require.True(t, bob.hosts())
		assert.False(t, terms[bob.roster.Term])
		terms[bob.roster.Term] = true
	}
	assert.Equal(t, bob.hostAndTerm(), ann.reconnect().hostAndTerm())
	assert.False(t, bob.sees(host.welcome.Self), "the newer record still counts")
}

func TestARoomThatEndedStaysEnded(t *testing.T) {
	w := newWorld(t, 0)
	first, second := w.host(), w.host()
	first.leave()
	assert.Equal(t, signal.UnknownCode, first.reconnect().cause)
	assert.Equal(t, signal.UnknownCode, first.restart().cause)

	w.reboot()
	second.reconnect().say(signal.Leave{})
	for range 4 {
		assert.Equal(t, signal.UnknownCode, second.reconnect().cause, "with the last server's record")
		w.wait(recordLife / 4)
	}
	assert.Zero(t, w.rooms())
}

func TestARecordExpiresUnlessItsRoomRenewsIt(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	early := host.asItIs()
	w.wait(recordLife)
	w.reboot()
	assert.Equal(t, signal.Restoring, early.reconnect().cause)
	assert.True(t, host.reconnect().hosts())
}

func TestOnlyTheRoomsOwnRecordAndSecretRestoreIt(t *testing.T) {
	w := newWorld(t, 0)
	host, other := w.lasting(), w.lasting()
	w.reboot()
	assert.Equal(t, signal.Restoring, host.claim(1, other.record).cause)
	for i := range host.record {
		forged := bytes.Clone(host.record)
		forged[i] ^= 1
		require.Equal(t, signal.Restoring, host.claim(1, forged).cause)
	}
	moved := host.asItIs()
	moved.welcome.Code = other.welcome.Code
	assert.Equal(t, signal.UnknownCode, moved.reconnect().cause)

	w.config.Secret = []byte("sixteen other bytes")
	w.reboot()
	assert.Equal(t, signal.UnknownCode, host.reconnect().cause)
	assert.Zero(t, w.rooms())
}

func TestARoomWhoseCodeWasTakenGoesOnWithoutIt(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	ann := w.join(host, "Ann")
	w.config.Rand = rand.NewChaCha8([32]byte{})
	w.reboot()
	usurper := w.host()
	require.Equal(t, host.welcome.Code, usurper.welcome.Code)

	host, ann = host.reconnect(), ann.reconnect()
	w.join(usurper, "Bob")
	assert.Equal(t, []string{"Host", "Ann"}, ann.names())
	assert.Equal(t, []string{"Host", "Bob"}, usurper.names())

	usurper.leave()
	ann.say(signal.SetReady{Ready: true})
	assert.Equal(t, []string{"Host", "Ann", "Cat"}, w.join(host, "Cat").names())
}

func TestNewcomersMakeWayInARoomThatWasFull(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	alone := host.asItIs()
	for range signal.MaxMembers - 1 {
		w.join(host, "")
	}
	w.reboot()
	alone.reconnect()
	newcomer := w.join(host, "")
	assert.Equal(t, host.roster, host.reconnect().roster)
	assert.Equal(t, signal.Full, newcomer.cause)
}

func TestAClockThatWasSetBackStopsNobody(t *testing.T) {
	w, host, ann, _ := running(t)
	w.config.Epoch = w.config.Epoch.Add(-time.Hour)
	w.reboot()
	ann = ann.reconnect().hears(false)
	w.wait(returnWait)
	assert.True(t, ann.hosts())
	assert.Greater(t, w.join(host, "").welcome.Self, signal.MemberID(3))
}

func TestIDsAreGivenNoFasterThanARestartCanSkipThem(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	early := host.asItIs()
	var last signal.MemberID
	for c := w.join(host, ""); c.seated(); c = w.join(host, "") {
		last = c.say(signal.Leave{}).welcome.Self
	}
	assert.EqualValues(t, 1024, last)
	w.reboot()
	assert.Greater(t, w.join(early.reconnect(), "").welcome.Self, last)
}

func TestARecordHoldsNoSecret(t *testing.T) {
	w := newWorld(t, 0)
	host := w.open(signal.Create{Password: "swordfish"})
	token, err := base64.RawURLEncoding.DecodeString(string(host.welcome.Token))
	require.NoError(t, err)
	for _, secret := range [][]byte{[]byte("swordfish"), []byte(host.welcome.Token), token[len(token)-8:], w.config.Secret} {
		assert.False(t, bytes.Contains(host.record, secret))
	}
}
