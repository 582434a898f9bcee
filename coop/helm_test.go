package coop_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// idlePilot leaves the helm to a test.
type idlePilot struct{ coop.Helm }

func (idlePilot) Tick() {}

func helmOf(p *player) coop.Helm {
	return p.Steer(func(h coop.Helm) coop.Pilot { return idlePilot{h} }).(idlePilot).Helm
}

func notesOf(h coop.Helm) map[coop.MemberID][]byte {
	notes := map[coop.MemberID][]byte{}
	for from, note := h.Receive(); note != nil; from, note = h.Receive() {
		notes[from] = append(notes[from], note...)
	}
	return notes
}

func TestAFloodOfNotesCostsOnlyItsSendersOwn(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Players: 3})
	host := helmOf(tb.Players[0])
	helmOf(tb.Players[1]).Ask([]byte("!"))
	helmOf(tb.Players[1]).Ask(make([]byte, lobby.MaxNote+1))
	for i := range 26 {
		helmOf(tb.Players[2]).Ask([]byte{'a' + byte(i)})
	}
	tb.Advance(time.Second)
	assert.Equal(t, map[coop.MemberID][]byte{2: []byte("!"), 3: []byte("klmnopqrstuvwxyz")}, notesOf(host))
}

func TestAHostsLastNoteReachesAGuestOrAPilotThatComesLater(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{})
	helmOf(tb.Players[0]).Publish([]byte("a"))
	helmOf(tb.Players[0]).Publish([]byte("b"))
	tb.Add(testgame.Rules{}, coop.Options{}).Join(string(tb.Code), coop.JoinOptions{})
	tb.Advance(time.Second)
	for _, p := range tb.Players[1:] {
		assert.Equal(t, map[coop.MemberID][]byte{1: []byte("b")}, notesOf(helmOf(p)))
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
	helmOf(guest).SetLoadout([]byte("cannon"))
	tb.Advance(time.Second)
	assert.Contains(t, guest.Failed().Message, "bring nothing")
}
