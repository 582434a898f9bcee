package turn_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/netip"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/turn"
)

func Example() {
	// A real server listens on port 3478 of all addresses, and names its public one.
	ip := netip.MustParseAddr("127.0.0.1")
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 0)))
	if err != nil {
		log.Fatal(err)
	}
	relay, err := turn.New(socket, turn.Options{PublicIP: ip})
	if err != nil {
		log.Fatal(err)
	}
	rooms, err := server.New(server.Options{TURN: relay}) // mount it as an http.Handler
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rooms.Stats().TURN.Allocations, "allocations")
	relay.Shutdown(context.Background())
	// Output: 0 allocations
}
