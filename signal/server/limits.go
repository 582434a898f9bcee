package server

import (
	"cmp"
	"fmt"

	"github.com/coopkit/coopkit/signal"
)

// Limits bound what clients can take of a [Server]. Zero is each one's default,
// which leaves room for a campus behind one address.
type Limits struct {
	// Connections is the most WebSockets, by default 20,000, and
	// ConnectionsPerAddress the most from one address, by default 2,000. Players
	// who take a seat back may go past either by an eighth and 8.
	Connections, ConnectionsPerAddress int
	// Rooms is the most rooms, by default 20,000, and RoomsPerAddress the most
	// that one address has opened, by default 1,000.
	Rooms, RoomsPerAddress int
	// Tickets is the most parties that search for a match, by default 10,000, and
	// TicketsPerAddress the most whose hosts share an address, by default 500.
	Tickets, TicketsPerAddress int
	// These three count by the subject that has signed in, under [Options.SignIn]. The
	// defaults are 64, 16 and 4.
	ConnectionsPerSubject, RoomsPerSubject, TicketsPerSubject int
	// GuessesPerMinute is how many wrong codes and tokens an address may try in a
	// minute, or at once. It may try as many wrong passwords, a quarter of them at
	// one room. The default is 120. A subject has as many, whatever its address.
	GuessesPerMinute int
	// MessageBytes is the size of the largest message, from 1,024 to the
	// default, [signal.MaxFrame]. A Join may be larger by a room's record, and a
	// Packet is not held to it.
	MessageBytes int
	// BytesPerSecond is a connection's rate, after a burst of 4 s of it. The
	// default is 256 KiB, and the least 8 KiB.
	BytesPerSecond int
	// RelayBytesPerSecond is a connection's rate for the links that the server carries,
	// apart from that. The default is 1 MiB, and the least 32 KiB.
	RelayBytesPerSecond int
	// IPv6Prefix is how many leading bits of an IPv6 address count as one
	// address. The default is 48, the most that one customer is usually given.
	IPv6Prefix int
}

func (l Limits) withDefaults() (Limits, error) {
	const most = 1 << 28 // so that sums and bursts fit 32 bits
	for _, limit := range []struct {
		name               string
		value              *int
		usual, least, most int
	}{
		{"Connections", &l.Connections, 20_000, 1, most},
		{"ConnectionsPerAddress", &l.ConnectionsPerAddress, 2_000, 1, most},
		{"Rooms", &l.Rooms, 20_000, 1, most},
		{"RoomsPerAddress", &l.RoomsPerAddress, 1_000, 1, most},
		{"Tickets", &l.Tickets, 10_000, 1, most},
		{"TicketsPerAddress", &l.TicketsPerAddress, 500, 1, most},
		{"ConnectionsPerSubject", &l.ConnectionsPerSubject, 64, 1, most},
		{"RoomsPerSubject", &l.RoomsPerSubject, 16, 1, most},
		{"TicketsPerSubject", &l.TicketsPerSubject, 4, 1, most},
		{"GuessesPerMinute", &l.GuessesPerMinute, 120, 1, most},
		{"MessageBytes", &l.MessageBytes, signal.MaxFrame, 1 << 10, signal.MaxFrame},
		{"BytesPerSecond", &l.BytesPerSecond, bytesPerSecond, 8 << 10, most},
		{"RelayBytesPerSecond", &l.RelayBytesPerSecond, packetBytesPerSecond, 32 << 10, most},
		{"IPv6Prefix", &l.IPv6Prefix, 48, 1, 128},
	} {
		*limit.value = cmp.Or(*limit.value, limit.usual)
		if *limit.value < limit.least || *limit.value > limit.most {
			return l, fmt.Errorf("the limit %s must be from %d to %d, not %d", limit.name, limit.least, limit.most, *limit.value)
		}
	}
	return l, nil
}

// withSpare is a limit of connections as it holds for a player with a seat, whose
// old connection may be dead and still counted.
func withSpare(limit int) int { return limit + limit/8 + 8 }
