package cooptest_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
)

const ms = time.Millisecond

// pair is two ends of an open link.
type pair struct {
	ticker cooptest.Ticker
	net    *cooptest.Network
	ends   [2]*cooptest.Endpoint
	links  [2]coop.Link
}

func newPair(t *testing.T, c cooptest.Conditions) *pair {
	p := &pair{}
	p.net = cooptest.NewNetwork(&p.ticker, cooptest.NetworkOptions{Seed: 1, Conditions: c})
	for i := range p.links {
		p.ends[i] = p.net.NewEndpoint()
		p.links[i] = p.ends[i].Dial().NewLink(i == 0)
	}
	for i, l := range p.links {
		e, _ := l.Poll()
		require.Equal(t, coop.LinkSignal, e.Kind)
		p.links[1-i].Signal(e.Data)
	}
	p.ticker.Advance(10 * time.Second)
	for _, l := range p.links {
		e, _ := l.Poll()
		require.Equal(t, coop.LinkOpened, e.Kind)
	}
	return p
}

// exchange sends numbers, one a tick, and returns those that came and how long
// each took.
func (p *pair) exchange(ch coop.Channel, count int) (numbers []int, delays []time.Duration) {
	start := p.ticker.Now()
	for i := range count + 2500 {
		if i < count {
			p.links[0].Send(ch, binary.AppendUvarint(nil, uint64(i)))
		}
		p.ticker.Advance(cooptest.TickInterval)
		for e, ok := p.links[1].Poll(); ok; e, ok = p.links[1].Poll() {
			n, _ := binary.Uvarint(e.Data)
			numbers = append(numbers, int(n))
			delays = append(delays, p.ticker.Now()-start-time.Duration(n)*cooptest.TickInterval)
		}
	}
	return numbers, delays
}

var rough = cooptest.Conditions{Delay: 40 * ms, Jitter: 20 * ms, Loss: 0.2, Duplication: 0.1}

func TestUnreliableMessagesMeetTheConditions(t *testing.T) {
	numbers, delays := newPair(t, rough).exchange(coop.Unreliable, 5000)
	assert.False(t, slices.IsSorted(numbers))
	distinct := len(slices.Compact(slices.Sorted(slices.Values(numbers))))
	assert.InDelta(t, 4000, distinct, 100)
	assert.InDelta(t, 400, len(numbers)-distinct, 60)
	assert.InDelta(t, 20*ms, slices.Min(delays), float64(cooptest.TickInterval))
	assert.Equal(t, 60*ms, slices.Max(delays))
}

func TestReliableMessagesComeOnceInOrderButLate(t *testing.T) {
	numbers, delays := newPair(t, rough).exchange(coop.Reliable, 1000)
	assert.Len(t, numbers, 1000)
	assert.True(t, slices.IsSorted(numbers))
	assert.Greater(t, slices.Max(delays), 200*ms)
}

func TestOnePlayersConditionsAddToTheNetworks(t *testing.T) {
	p := newPair(t, cooptest.Conditions{})
	p.net.SetConditions(cooptest.Conditions{Delay: 8 * ms})
	p.ends[1].SetConditions(cooptest.Conditions{Delay: 100 * ms})
	_, delays := p.exchange(coop.Unreliable, 1)
	assert.Equal(t, []time.Duration{108 * ms}, delays)
}

func TestAPartitionDropsTheUnreliableAndHoldsTheReliable(t *testing.T) {
	p := newPair(t, cooptest.Conditions{})
	p.net.SetPartitioned(p.ends[0], p.ends[1], true)
	for _, ch := range []coop.Channel{coop.Unreliable, coop.Reliable} {
		numbers, _ := p.exchange(ch, 3)
		assert.Empty(t, numbers)
	}
	p.net.SetPartitioned(p.ends[1], p.ends[0], false)
	numbers, _ := p.exchange(coop.Reliable, 0)
	assert.Equal(t, []int{0, 1, 2}, numbers)
}

func TestTheServerGivesUpOnAPulledCable(t *testing.T) {
	var ticker cooptest.Ticker
	net := cooptest.NewNetwork(&ticker, cooptest.NetworkOptions{})
	end := net.NewEndpoint()
	conn := end.Dial()
	conn.Send(signal.Create{Version: signal.Version, Game: "g"})
	ticker.Advance(time.Second)
	m, err := conn.Poll()
	require.NoError(t, err)
	assert.IsType(t, signal.Welcome{}, m)

	end.SetCut(true)
	ticker.Advance(29 * time.Second)
	_, err = conn.Poll()
	require.NoError(t, err)
	ticker.Advance(time.Second)
	_, err = conn.Poll()
	assert.Equal(t, &signal.Error{Cause: signal.Lost}, err)
}

func TestBandwidthQueuesPacketsUpToTheBuffer(t *testing.T) {
	// A message of one byte has 97 with its headers, which take 8 ms: two ticks.
	p := newPair(t, cooptest.Conditions{Bandwidth: 97_000, Buffer: 100 * ms})
	numbers, delays := p.exchange(coop.Unreliable, 120)
	assert.InDelta(t, 60+100/8, len(numbers), 1, "what the link carries, and what the buffer held at the end")
	assert.Equal(t, 8*ms, delays[0])
	assert.Equal(t, 108*ms, slices.Max(delays))

	numbers, delays = p.exchange(coop.Reliable, 120)
	assert.Len(t, numbers, 120)
	assert.Greater(t, delays[119], 120*4*ms)
}

func TestAPacketOverTheMTUVanishesAndHoldsUpAReliableChannel(t *testing.T) {
	p := newPair(t, cooptest.Conditions{MTU: 1500})
	p.ends[1].SetConditions(cooptest.Conditions{MTU: 1000})
	arriving := func(ch coop.Channel, sizes ...int) (came []int) {
		for _, size := range sizes {
			p.links[0].Send(ch, make([]byte, size))
		}
		p.ticker.Advance(time.Second)
		for e, ok := p.links[1].Poll(); ok; e, ok = p.links[1].Poll() {
			came = append(came, len(e.Data))
		}
		return came
	}
	assert.Equal(t, []int{904, 1}, arriving(coop.Unreliable, 904, 905, 1))
	assert.Equal(t, []int{904}, arriving(coop.Reliable, 904, 9000, 1))
	p.ends[1].SetConditions(cooptest.Conditions{MTU: 1280})
	assert.Equal(t, []int{9000, 1}, arriving(coop.Reliable))
}
