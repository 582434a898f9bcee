// Package serve puts a browser game on one address: its page, its wasm, a
// signalling server and STUN. It also builds that wasm, so that none has to be
// committed. docs/reference/browser.md tells how to do the same for another game.
package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/turn"
)

const (
	headerTimeout   = 10 * time.Second
	writeTimeout    = 5 * time.Minute // the wasm, over a slow link
	idleTimeout     = time.Minute
	shutdownTimeout = 5 * time.Second

	portAttempts = 10
)

// Server holds one port, for TCP and for UDP.
type Server struct {
	// Profiles, if it is set before Serve, is the signalling server's [server.Options.Profiles].
	// config.json then says "profiles": true.
	Profiles http.Handler

	tcp   net.Listener
	udp   *net.UDPConn
	rooms *server.Server
}

// Screen is the signalling server's [server.Server.Screen], for a request that Profiles is given.
func (s *Server) Screen(r *http.Request, credential string) (server.Caller, error) {
	return s.rooms.Screen(r, credential)
}

// Listen takes the port, so that a program learns it is taken before it spends
// time on a build. Port 0 takes a free one. The caller owes a [Server.Close].
func Listen(addr string) (*Server, error) {
	wanted, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		tcp, err := net.ListenTCP("tcp", wanted)
		if err != nil {
			return nil, err
		}
		got := tcp.Addr().(*net.TCPAddr)
		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: wanted.IP, Port: got.Port, Zone: wanted.Zone})
		if err == nil {
			return &Server{tcp: tcp, udp: udp}, nil
		}
		_ = tcp.Close()
		// A port that is free for TCP may be taken for UDP.
		if wanted.Port != 0 || attempt == portAttempts {
			return nil, fmt.Errorf("STUN needs the same port: %w", err)
		}
	}
}

// Close gives the port back.
func (s *Server) Close() {
	_ = s.tcp.Close() // these fail only when closed already
	_ = s.udp.Close()
}

// Serve serves page and game until ctx ends, which is no error. It then closes
// the server, and leaves no goroutine behind.
func (s *Server) Serve(ctx context.Context, page fs.FS, game Game) error {
	defer s.Close()
	rooms, err := server.New(server.Options{Profiles: s.Profiles})
	if err != nil {
		return err
	}
	s.rooms = rooms
	config := pageConfig{STUNPort: s.Port(), Profiles: s.Profiles != nil}
	if lan := s.LAN(); len(lan) > 0 {
		config.Origin = lan[0]
	}
	handler, err := newSite(page, game, config, rooms)
	if err != nil {
		return err
	}
	web := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    64 << 10, // localhost gets the cookies of every other program there
	}

	// Browsers hide their address behind an mDNS name, so where multicast is blocked
	// two of them cannot link without STUN.
	stun, err := turn.New(s.udp, turn.Options{})
	if err != nil {
		return err
	}
	defer stun.Shutdown(ctx)

	var running sync.WaitGroup
	failed := make(chan error, 1)
	running.Go(func() { failed <- web.Serve(s.tcp) })
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	err = errors.Join(err, rooms.Shutdown(grace), web.Close())
	s.Close()
	running.Wait()
	return err
}
