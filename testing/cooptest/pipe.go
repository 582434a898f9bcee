package cooptest

import (
	"math"
	"slices"
	"time"
)

// pipeLimit bounds what waits in one pipe, as a real transport's queues are.
const pipeLimit = 4096

// pipe holds messages on their way, in order of arrival.
type pipe struct {
	packets []packet
	// spare holds the buffers of packets that have been read.
	spare [][]byte
}

type packet struct {
	at   time.Duration
	kind packetKind
	data []byte
}

type packetKind uint8

const (
	packetData packetKind = iota
	packetOpen
	packetClose
)

func (p *pipe) full() bool { return len(p.packets) >= pipeLimit }

// push adds a packet that arrives no sooner than those before it.
func (p *pipe) push(at time.Duration, kind packetKind, data []byte) {
	p.packets = append(p.packets, packet{at, kind, p.copy(data)})
}

// insert adds a packet that may overtake others.
func (p *pipe) insert(at time.Duration, data []byte) {
	i := len(p.packets)
	for i > 0 && p.packets[i-1].at > at {
		i--
	}
	p.packets = slices.Insert(p.packets, i, packet{at, packetData, p.copy(data)})
}

func (p *pipe) copy(data []byte) []byte {
	var buffer []byte
	if last := len(p.spare) - 1; last >= 0 {
		buffer, p.spare = p.spare[last], p.spare[:last]
	}
	return append(buffer[:0], data...)
}

// due returns when the first packet arrives.
func (p *pipe) due() time.Duration {
	if len(p.packets) == 0 {
		return math.MaxInt64
	}
	return p.packets[0].at
}

// pop returns the first packet if it has arrived. Its data is valid until the
// pipe next takes a packet.
func (p *pipe) pop(now time.Duration) (packet, bool) {
	if len(p.packets) == 0 || p.packets[0].at > now {
		return packet{}, false
	}
	first := p.packets[0]
	p.packets = slices.Delete(p.packets, 0, 1)
	p.spare = append(p.spare, first.data)
	return first, true
}
