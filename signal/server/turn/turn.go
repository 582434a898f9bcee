// Package turn gives a signalling server's members STUN and TURN, so that they can
// link from behind any router. [New] embeds a server, on pion/turn, and [Outside]
// names one elsewhere. Either goes in [server.Options.TURN].
package turn

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/logging"
	pion "github.com/pion/turn/v5"

	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

// Server is STUN and TURN over UDP, and over TCP and TLS if it is given listeners. It relays
// only for its own credentials, and only to public addresses and its own relay ports.
type Server struct {
	options Options
	issuer  issuer
	socket  *listener
	streams *streams
	// Relay ports are bound to boundIP, and reach each other at innerIP.
	boundIP, innerIP netip.Addr
	ownIPs           []netip.Addr

	bytes    atomic.Uint64
	refusals [len(refusalNames)]atomic.Uint64
	open     sync.WaitGroup // the relays

	mu       sync.RWMutex // taken after pion's locks, and before a relay's
	byPort   map[uint16]*relay
	closedAt map[uint16]time.Time // when each port was last a relay's
	byClient map[clientID]*relay
	held     map[string]int // allocations, by user and by address mark
	draining bool
}

// New serves on socket, and takes relay ports at the same address. If socket is bound to all
// addresses they are at [Options.PublicIP], where the machine has that. The caller owes a
// [Server.Shutdown], which closes socket. After an error socket is still the caller's.
func New(socket *net.UDPConn, options Options) (*Server, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	local := addrPortOf(socket.LocalAddr())
	s := &Server{
		options: options, ownIPs: interfaceIPs(), streams: newStreams(),
		issuer: issuer{slices.Clone(options.URLs), []byte(rand.Text())},
		byPort: map[uint16]*relay{}, byClient: map[clientID]*relay{}, held: map[string]int{},
		closedAt: map[uint16]time.Time{},
	}
	s.socket = newListener(s, socket)
	if options.PublicIP.IsValid() {
		if err := s.locate(local); err != nil {
			return nil, err
		}
	}
	if _, err := pion.NewServer(s.pionConfig(s.socket, nil)); err != nil { // it ends with the socket
		return nil, err
	}
	return s, nil
}

// pionConfig serves the clients of one socket under the server's rules. Over UDP, via is nil.
func (s *Server) pionConfig(socket net.PacketConn, via *stream) pion.ServerConfig {
	permit := func(client net.Addr, _ net.IP) bool { return s.permit(clientID{addrPortOf(client), via}) }
	return pion.ServerConfig{
		Realm: "coopkit", AuthHandler: s.authenticate, QuotaHandler: s.withinQuota, EventHandler: s.events(via),
		// pion's logs quote usernames, and anyone can cause one with a packet.
		LoggerFactory:     &logging.DefaultLoggerFactory{Writer: io.Discard},
		PacketConnConfigs: []pion.PacketConnConfig{{PacketConn: socket, RelayAddressGenerator: ports{s}, PermissionHandler: permit}},
	}
}

// locate works out the server's addresses from its socket's.
func (s *Server) locate(local netip.AddrPort) error {
	public := s.options.PublicIP
	own := public.IsLoopback() || slices.Contains(s.ownIPs, public)
	switch ip := local.Addr(); {
	case ip.IsUnspecified() && own:
		// A port bound to all addresses would send from whichever the route picks.
		s.boundIP, s.innerIP = public, public
	case ip.IsUnspecified() && public.Is4():
		s.boundIP, s.innerIP = netip.IPv4Unspecified(), netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case ip.Is4() != public.Is4():
		return fmt.Errorf("a TURN server on %v cannot be reached at %v", ip, public)
	case ip.IsUnspecified():
		s.boundIP, s.innerIP = ip, netip.IPv6Loopback()
	default:
		s.boundIP, s.innerIP = ip, ip
	}
	if len(s.issuer.urls) == 0 {
		// WebRTC asks a TURN server for STUN as well.
		s.issuer.urls = []string{fmt.Sprintf("turn:%v?transport=udp", netip.AddrPortFrom(public, local.Port()))}
	}
	return nil
}

func (s *Server) authenticate(request *pion.RequestAttributes) (user string, key []byte, ok bool) {
	user, key, ok = s.issuer.key(request)
	return user, key, ok && s.options.PublicIP.IsValid() || s.refuse(refusedCredentials)
}

// Credentials implements [server.TURN]. They make new allocations for 24 hours, and keep a
// live one going for 7 days. A server with neither PublicIP nor URLs has none to lend.
func (s *Server) Credentials(address netip.Prefix) signal.ICE { return s.issuer.Credentials(address) }

// CredentialsFor is Credentials for a member who has signed in, whose subject has a quota too.
func (s *Server) CredentialsFor(caller server.Caller) signal.ICE { return s.issuer.lend(caller) }

// Shutdown makes no more allocations, and relays for the live ones until they end
// or ctx does. It returns once every port is closed.
func (s *Server) Shutdown(ctx context.Context) {
	s.mu.Lock()
	s.draining = true
	s.mu.Unlock()
	stop := context.AfterFunc(ctx, s.closeSockets) // pion then closes each relay
	defer stop()
	s.open.Wait()
	s.closeSockets()
	<-s.socket.done
	s.streams.owned.Wait()
}

func (s *Server) closeSockets() {
	_ = s.socket.Close() // it fails only if closed already
	s.streams.stop()
}
