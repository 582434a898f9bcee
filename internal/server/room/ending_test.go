package room_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func TestOnlyThePresentHostEndsARunAndOnlyOnce(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	ann := w.join(host, "Ann").hears(true)
	ann.say(signal.Ending{Run: 5, ID: 1})
	host.say(signal.Ending{Run: 5, ID: 2, Term: 1})
	assert.Zero(t, ann.roster.Ending, "a guest's, and one of another term")

	first := signal.Ending{Run: 5, ID: 3, Digest: 4}
	host.say(first).say(signal.Ending{Run: 5, ID: 3, Digest: 9}).say(signal.Ending{Run: 4, ID: 7})
	assert.Equal(t, first, ann.roster.Ending)

	host.leave()
	ann.say(signal.Ending{Run: 5, ID: 3, Digest: 9, Term: 1})
	assert.Equal(t, first, ann.roster.Ending, "nor does its successor end it again")
}

func TestRunsWrapAround(t *testing.T) {
	host := newWorld(t, 0).lasting()
	host.say(signal.Ending{Run: math.MaxUint32, ID: 1}).say(signal.Ending{Run: 1, ID: 2})
	assert.EqualValues(t, 2, host.roster.Ending.ID)
}

func TestAnEndingAndASetupOutliveARestartInAnyOrder(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	stale := w.join(host, "Ann").asItIs()
	host.say(signal.Setup{Data: []byte("hard")}).say(signal.Ending{Run: 5, ID: 3})
	for _, order := range [][]*client{{stale, host}, {host, stale}} {
		w.reboot()
		order[0].reconnect()
		roster := order[1].reconnect().roster
		assert.Equal(t, []any{host.roster.Setup, host.roster.Ending}, []any{roster.Setup, roster.Ending})
	}
}

func TestAFinaleIsGivenOnceAConnectionUntilTheGraceIsOver(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	ann := w.join(host, "Ann").hears(true)
	finale := signal.Finale{Run: 5, Data: []byte("steps")}
	host.say(signal.Ending{Run: 5, ID: 3}).say(finale)
	ann.say(signal.Finale{Run: 5, Data: []byte("forged")})
	w.forget()
	ann.say(signal.Finale{Run: 5}).say(signal.Finale{Run: 5})
	assert.Equal(t, []signal.Message{finale}, ann.unread)

	w.wait(time.Hour)
	ann = ann.reconnect()
	w.forget()
	ann.say(signal.Finale{Run: 5})
	assert.Equal(t, []signal.Message{signal.Finale{Run: 5}}, ann.unread)
}
