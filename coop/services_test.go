package coop_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/hook"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// clientServices are those that a client gives a flow.
type clientServices interface {
	flow.Network
	flow.Lobby
	flow.Match
	Look()
}

// idleFlow leaves the services to a test.
type idleFlow struct{}

func (idleFlow) Tick() {}

func servicesOf(p *player) clientServices {
	hook.Follow(p.Client, func() hook.Follower { return idleFlow{} })
	return hook.Services(p.Client)
}

func notesOf(h flow.Network) map[coop.MemberID][]byte {
	notes := map[coop.MemberID][]byte{}
	for from, note := h.Receive(); note != nil; from, note = h.Receive() {
		notes[from] = append(notes[from], note...)
	}
	return notes
}

func TestAFloodOfNotesCostsOnlyItsSendersOwn(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Players: 3})
	host := servicesOf(tb.Players[0])
	servicesOf(tb.Players[1]).Ask([]byte("!"))
	servicesOf(tb.Players[1]).Ask(make([]byte, wire.MaxNote+1))
	for i := range 26 {
		servicesOf(tb.Players[2]).Ask([]byte{'a' + byte(i)})
	}
	tb.Advance(time.Second)
	assert.Equal(t, map[coop.MemberID][]byte{2: []byte("!"), 3: []byte("klmnopqrstuvwxyz")}, notesOf(host))
}

func TestAHostsLastNoteReachesAGuestOrAFlowThatComesLater(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{})
	servicesOf(tb.Players[0]).Publish([]byte("a"))
	servicesOf(tb.Players[0]).Publish([]byte("b"))
	tb.Add(testgame.Rules{}, coop.Options{}).Join(string(tb.Code), coop.JoinOptions{})
	tb.Advance(time.Second)
	for _, p := range tb.Players[1:] {
		assert.Equal(t, map[coop.MemberID][]byte{1: []byte("b")}, notesOf(servicesOf(p)))
	}
}

func TestANewLoadoutMustBeAdmittedToo(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{})
	host, guest := tb.Players[0], tb.Players[1]
	host.Host(coop.HostOptions{Admit: func(a coop.Applicant) error {
		if len(a.Loadout) > 0 {
			return errors.New("bring nothing")
		}
		return nil
	}})
	tb.Advance(time.Second)
	guest.Failed()
	guest.Join(string(host.Lobby().Code), coop.JoinOptions{})
	tb.Until("it is linked", func() bool { return host.Lobby().CanStart })
	servicesOf(guest).SetLoadout([]byte("cannon"))
	tb.Advance(time.Second)
	assert.Contains(t, guest.Failed().Message, "bring nothing")
}
