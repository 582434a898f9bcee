package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// reporting is an endpoint that always tells the server the same about hearing the host.
type reporting struct {
	coop.Rooms
	hears bool
}

type reportingConn struct {
	coop.Conn
	hears bool
}

func (r reporting) Dial() coop.Conn { return reportingConn{r.Rooms.Dial(), r.hears} }

func (c reportingConn) Send(m signal.Message) {
	if report, ok := m.(signal.Report); ok {
		report.Hears = c.hears
		m = report
	}
	c.Conn.Send(m)
}

func TestAFalseReportOfHearingTheHostDoesNotBlockAMigration(t *testing.T) {
	for name, stop := range map[string]func(*player){"killed": (*player).Kill, "frozen": func(p *player) { p.Frozen = true }} {
		tb := lobbyOf(t, 2, resilient)
		host, heir := tb.Players[0], tb.Players[1]
		liar := join(tb, resilient, coop.Options{Rooms: reporting{tb.Network.NewEndpoint(), true}})
		tb.Start()
		tb.Play(10)
		stop(host)
		took := tb.Until("a guest takes over", func() bool { return len(eventsOf[coop.Migrated](heir)) > 0 })
		assert.Less(t, took, 15*time.Second, name)
		tb.Advance(time.Second)
		stillPlaying(t, tb, heir, liar)
	}
}

func TestAHostThatHasLostOnlyTheServerIsVouchedFor(t *testing.T) {
	for seed := range uint64(5) {
		tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Players: 1, Seed: seed, Conditions: near})
		cut := false
		rooms := &watched{Rooms: &tapped{Rooms: tb.Network.NewEndpoint(), mute: func(signal.Message) bool { return cut }}}
		rooms.alter = func(m signal.Message) signal.Message {
			if cut {
				return nil
			}
			return m
		}
		host := tb.Add(resilient, coop.Options{Rooms: rooms})
		host.Host(coop.HostOptions{})
		tb.Until("the room is open", func() bool { return host.Lobby().Code != "" })
		tb.Code = host.Lobby().Code
		honest := join(tb, resilient, coop.Options{})
		join(tb, resilient, coop.Options{Rooms: reporting{tb.Network.NewEndpoint(), false}})
		host.Start()
		tb.Advance(time.Second)

		tb.Network.SetConditions(cooptest.Conditions{Delay: 300 * ms, Loss: 0.2})
		cut = true
		tb.Network.RestartServer() // so that the server knows the host to be away
		tb.Advance(2 * time.Minute)
		require.Equal(t, coop.PhaseRunning, honest.Phase())
		assert.Zero(t, honest.Stats().Term, "seed %d", seed)
	}
}

func TestAGuestThatVanishesWithTheHostHoldsAMigrationUpBriefly(t *testing.T) {
	tb := runOf(t, 3, resilient)
	tb.Players[0].Kill()
	tb.Players[1].Frozen = true
	assert.Less(t, tb.Until("it is named", func() bool { return termOf(tb.Players[2]) > 0 }), 4*time.Second)
}

func termOf(p *player) coop.Term {
	services := servicesOf(p)
	services.Look()
	return services.SeatStatus().Term
}
