package coop_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

const mbit = 1_000_000

func awaitFirstPart(tb *table, p *player) {
	tb.Until("the first part", func() bool { return len(eventsOf[coop.Syncing](p)) > 0 })
}

func hasLastPart(p *player) bool {
	progress := eventsOf[coop.Syncing](p)
	last := progress[len(progress)-1]
	return last.Received == last.Total
}

// download is what a late joiner's snapshot did to a run.
type download struct {
	// share is of the host's uplink, from the first part's arrival to the last's.
	share float64
	// delay is the most that it added to the round trip of a guest who was there.
	delay time.Duration
}

// downloadOver has a newcomer fetch a state of some size, while a guest plays.
func downloadOver(t *testing.T, uplink cooptest.Conditions, size int, prepare func(*table, *player)) download {
	t.Helper()
	r := bulky{resilient, size}
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{})
	tb.Players[0].Endpoint.SetConditions(uplink)
	tb.Start()
	tb.Advance(5 * time.Second)
	roundTrip := func() time.Duration { return tb.Players[1].Stats().Links[0].RoundTrip }
	usual := roundTrip()

	newcomer := tb.Add(r, coop.Options{})
	prepare(tb, newcomer)
	newcomer.Join(string(tb.Code), coop.JoinOptions{})
	awaitFirstPart(tb, newcomer)
	began := tb.Now()
	var d download
	for ; !hasLastPart(newcomer); tb.Advance(cooptest.TickInterval) {
		require.Less(t, tb.Now()-began, 2*time.Minute)
		d.delay = max(d.delay, roundTrip()-usual)
	}
	d.share = float64(8*size) / (tb.Now() - began).Seconds() / float64(uplink.Bandwidth)
	tb.Advance(5 * time.Second)
	stillPlaying(t, tb, tb.Players...)
	return d
}

func TestASnapshotFillsTheUplinkAndHardlyDelaysTheOthers(t *testing.T) {
	for _, c := range []struct{ bandwidth, size int }{
		{1 * mbit, 512 << 10},
		{1 * mbit, 4 << 20}, // long enough for a standing queue to pass for distance
		{3 * mbit, 512 << 10},
		{8 * mbit, 4 << 20},
		{20 * mbit, 10 << 20},
	} {
		for _, delay := range []time.Duration{10 * ms, 50 * ms} {
			t.Run(fmt.Sprintf("%d KiB at %d Mbit and %v", c.size>>10, c.bandwidth/mbit, 2*delay), func(t *testing.T) {
				d := downloadOver(t, cooptest.Conditions{Delay: delay, Bandwidth: c.bandwidth}, c.size, func(*table, *player) {})
				t.Logf("%.0f%% of the uplink, %v more", 100*d.share, d.delay)
				assert.GreaterOrEqual(t, d.share, 0.7)
				assert.Less(t, d.delay, 30*ms)
			})
		}
	}
}

func TestASnapshotOnTheRelayIsPacedToo(t *testing.T) {
	uplink := cooptest.Conditions{Delay: 25 * ms, Bandwidth: 1 * mbit}
	d := downloadOver(t, uplink, 512<<10, func(_ *table, p *player) { p.Endpoint.SetUDPBlocked(true) })
	assert.GreaterOrEqual(t, d.share, 0.7)
	assert.Less(t, d.delay, 30*ms)
}

func TestASnapshotGetsThroughAnUplinkThatDropsRatherThanQueues(t *testing.T) {
	uplink := cooptest.Conditions{Delay: 25 * ms, Bandwidth: 4 * mbit, Buffer: 5 * ms}
	d := downloadOver(t, uplink, 2<<20, func(*table, *player) {})
	assert.GreaterOrEqual(t, d.share, 0.5)
}

func TestASnapshotIsNotStarvedByAQueueOfSomebodyElses(t *testing.T) {
	r := bulky{resilient, 1 << 20}
	tb := runOf(t, 2, r)
	p := tb.Add(r, coop.Options{})
	p.Join(string(tb.Code), coop.JoinOptions{})
	awaitFirstPart(tb, p)
	began := tb.Now()
	took := tb.Until("the newcomer is in", func() bool {
		// An upload fills the modem for 4 s, loses a packet, and halves its window.
		queue := 100*ms + (tb.Now()-began)%(4*time.Second)/40
		tb.Players[0].Endpoint.SetConditions(cooptest.Conditions{Delay: queue, Bandwidth: 5 * mbit})
		return p.Phase() == coop.PhaseRunning
	})
	assert.Less(t, took, 15*time.Second)
}

func TestALateJoinerGetsInOnAPathOfSmallPackets(t *testing.T) {
	for _, mtu := range []int{1200, 1000} {
		for noRelay, size := range map[bool]int{false: 512 << 10, true: 32 << 10} {
			t.Run(fmt.Sprintf("MTU %d, no relay %v", mtu, noRelay), func(t *testing.T) {
				r := bulky{resilient, size}
				tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: near, NoRelay: noRelay})
				tb.Start()
				tb.Play(10)
				p := tb.Add(r, coop.Options{})
				p.Endpoint.SetConditions(cooptest.Conditions{MTU: mtu})
				p.Join(string(tb.Code), coop.JoinOptions{})
				took := tb.Until("the newcomer is in", func() bool { return p.Phase() == coop.PhaseRunning })
				assert.Less(t, took, 10*time.Second)
				tb.Advance(5 * time.Second)
				stillPlaying(t, tb, tb.Players...)
				assert.Equal(t, coop.PathDirect, p.Stats().Links[0].Path, "its inputs need no detour")
			})
		}
	}
}

func TestALargePlanAndABacklogOfStepsPassAPathOfSmallPackets(t *testing.T) {
	for _, noRelay := range []bool{false, true} {
		settings := strings.Repeat("s", 1000)
		tb := cooptest.NewTable(t, variant{Rules: resilient, spec: func(s *rules.Spec) { s.MaxPlayers = 8 }}, cooptest.TableOptions{
			Players: 8, Settings: []byte(settings), NoRelay: noRelay,
			Conditions: cooptest.Conditions{Delay: 20 * ms, MTU: 1000},
		})
		tb.Start()
		tb.Play(10)
		assert.Equal(t, settings, tb.Players[7].State().Settings)

		// What it has missed fills the host's datagrams.
		tb.Players[7].Endpoint.SetCut(true)
		for i := range 150 {
			for _, p := range tb.Players {
				p.Press(uint32(i%2 + 1))
			}
			tb.Advance(16 * ms)
		}
		tb.Players[7].Endpoint.SetCut(false)
		tb.Advance(5 * time.Second)
		stillPlaying(t, tb, tb.Players...)
	}
}

func TestASnapshotOutlivesAPathThatShrinksUnderIt(t *testing.T) {
	for _, noRelay := range []bool{false, true} {
		r := bulky{resilient, 64 << 10}
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: near, NoRelay: noRelay})
		tb.Start()
		p := tb.Add(r, coop.Options{})
		p.Join(string(tb.Code), coop.JoinOptions{})
		awaitFirstPart(tb, p)
		p.Endpoint.SetConditions(cooptest.Conditions{MTU: 1200})
		took := tb.Until("the newcomer is in", func() bool { return p.Phase() == coop.PhaseRunning })
		assert.Less(t, took, 15*time.Second)
		tb.Advance(5 * time.Second)
		stillPlaying(t, tb, tb.Players...)
	}
}

func TestAReceiversLongFramesAreNotTakenForAQueue(t *testing.T) {
	uplink := cooptest.Conditions{Delay: 50 * ms, Bandwidth: 8 * mbit}
	d := downloadOver(t, uplink, 4<<20, func(tb *table, newcomer *player) {
		tb.OnFrame = func(p *player) {
			if p == newcomer && p.Phase() != coop.PhaseRunning && tb.Now()%(300*ms) < 20*ms {
				p.Spend(120 * ms)
			}
		}
	})
	assert.GreaterOrEqual(t, d.share, 0.7)
}

func TestAHostWithLongFramesStillSendsASnapshotQuickly(t *testing.T) {
	for frame, limit := range map[time.Duration]time.Duration{33 * ms: 4 * time.Second, 100 * ms: 6 * time.Second} {
		r := bulky{resilient, 1 << 20}
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: near})
		tb.Start()
		tb.OnFrame = func(p *player) {
			if p == tb.Players[0] {
				p.Spend(frame)
			}
		}
		p := tb.Add(r, coop.Options{})
		p.Join(string(tb.Code), coop.JoinOptions{})
		assert.Less(t, tb.Until("the newcomer is in", func() bool { return p.Phase() == coop.PhaseRunning }), limit)
	}
}

func TestAPathThatDropsSmallPacketsTooLeavesThemToTheRelay(t *testing.T) {
	for _, mtu := range []int{576, 800} {
		conditions := cooptest.Conditions{Delay: 20 * ms, MTU: mtu}
		tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Conditions: conditions, Settings: make([]byte, 600)})
		tb.Start()
		p := tb.Add(resilient, coop.Options{})
		p.Join(string(tb.Code), coop.JoinOptions{})
		assert.Less(t, tb.Until("the newcomer is in", func() bool { return p.Phase() == coop.PhaseRunning }), 10*time.Second)
		tb.Advance(5 * time.Second)
		stillPlaying(t, tb, tb.Players...)
	}
}

func TestANewcomerCatchesUpAfterASlowSnapshot(t *testing.T) {
	r := bulky{resilient, 640 << 10}
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: cooptest.Conditions{Delay: 50 * ms}, NoRelay: true})
	tb.Start()
	p := tb.Add(r, coop.Options{})
	p.Endpoint.SetConditions(cooptest.Conditions{MTU: 1200})
	p.Join(string(tb.Code), coop.JoinOptions{})
	awaitFirstPart(tb, p)
	took := tb.Until("the last part", func() bool { return hasLastPart(p) })
	assert.InDelta(t, 6.5, 640/took.Seconds(), 0.5, "KiB a second")
	assert.Less(t, tb.Until("the newcomer is in", func() bool { return p.Phase() == coop.PhaseRunning }), 15*time.Second)
}

// linkKeeper are Rooms that show a test their latest link.
type linkKeeper struct {
	coop.Rooms
	coop.Conn
	link coop.Link
}

func (t *linkKeeper) Dial() coop.Conn {
	t.Conn = t.Rooms.Dial()
	return t
}

func (t *linkKeeper) NewLink(offer bool) coop.Link {
	t.link = t.Conn.NewLink(offer)
	return t.link
}

func TestOneGuestsPingsDoNotFillTheHostsUplink(t *testing.T) {
	tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Conditions: near})
	tb.Players[0].Endpoint.SetConditions(cooptest.Conditions{Bandwidth: 3 * mbit})
	flooder := &linkKeeper{Rooms: tb.Network.NewEndpoint()}
	tb.Add(resilient, coop.Options{Rooms: flooder}).Join(string(tb.Code), coop.JoinOptions{})
	tb.Advance(2 * time.Second)
	tb.Start()
	tb.Play(60)

	before := tb.Players[1].Stats().Step
	for range 5 * time.Second / cooptest.TickInterval {
		for range 40 {
			flooder.link.Send(coop.Unreliable, []byte{0xf4, 8: 0})
		}
		tb.Advance(cooptest.TickInterval)
	}
	assert.InDelta(t, 300, int(tb.Players[1].Stats().Step-before), 5)
}
