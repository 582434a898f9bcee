package service

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

const (
	loginTimeout = 10 * time.Second
	// frameTimeout is for a frame that has begun, and for a pong, which may wait behind one.
	frameTimeout = 30 * time.Second
	pingInterval = 10 * time.Second
	// screenInterval is how long a ban, or the end of a credential, may go unnoticed.
	screenInterval = time.Minute
)

// session is one connection. Its request's goroutine alone uses its fields.
type session struct {
	service *Service
	request *http.Request
	ws      *websocket.Conn
	address *address
	hasSlot bool

	player     coop.PlayerKey
	credential string
	caller     server.Caller
	screenedAt time.Time
	// held is the lease that the connection last wrote under, without its fence.
	held profile.Lease
}

// ServeHTTP takes a WebSocket, and returns when that ends.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		w.Header().Set("Upgrade", "websocket")
		http.Error(w, "This server keeps coopkit profiles. Games connect to it by WebSocket.", http.StatusUpgradeRequired)
		return
	}
	from, refusal := s.gate.enter(s.addressOf(r))
	if refusal != nil {
		http.Error(w, refusal.Text, http.StatusServiceUnavailable)
		return
	}
	defer s.gate.leave(from)
	if !s.begin() {
		http.Error(w, busy(signal.ShuttingDown).Text, http.StatusServiceUnavailable)
		return
	}
	defer s.sessions.Done()
	ws, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // Screen checks the origin
	if err != nil {
		return
	}
	defer ws.CloseNow() //nolint:errcheck // closed either way
	(&session{service: s, request: r, ws: ws, address: from}).run()
}

func (s *session) run() {
	ctx, cancel := context.WithCancel(s.service.life)
	var pinger sync.WaitGroup
	defer pinger.Wait()
	defer cancel()
	if s.logIn(ctx) != nil {
		return
	}
	defer s.service.holders.drop(s)
	pinger.Go(func() {
		defer cancel()
		s.ping(ctx)
	})
	s.ws.SetReadLimit(s.service.options.Limits.maxFrame())
	for ctx.Err() == nil {
		if s.serveCall(ctx) != nil {
			return
		}
	}
}

// ping returns when the player is gone, so that its lease is freed.
func (s *session) ping(ctx context.Context) {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		waiting, cancel := context.WithTimeout(ctx, frameTimeout)
		err := s.ws.Ping(waiting)
		cancel()
		if err != nil {
			return
		}
	}
}

// serveCall answers one call. An error ends the connection, and the client makes another.
func (s *session) serveCall(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_, reader, err := s.ws.Reader(ctx)
	if err != nil {
		return err
	}
	defer time.AfterFunc(frameTimeout, cancel).Stop()
	defer s.freeSlot()
	frame, err := s.readRest(reader)
	if err != nil {
		return err
	}
	if time.Since(s.screenedAt) >= screenInterval {
		if err := s.screen(); err != nil {
			return err // a new connection brings a fresh credential, or hears why not
		}
	}
	if s.pace(ctx, len(frame)) != nil {
		return s.write(ctx, busy(signal.TooFast).Encode())
	}
	reply := s.answer(ctx, frame)
	if len(reply) > smallFrame && (!s.takeSlot() || s.pace(ctx, len(reply)) != nil) {
		reply = busy(signal.ServerFull).Encode()
	}
	return s.write(ctx, reply)
}

var errNoSlot = errors.New("too many large frames are under way")

func (s *session) readRest(reader io.Reader) ([]byte, error) {
	frame, err := io.ReadAll(io.LimitReader(reader, smallFrame))
	if err != nil || len(frame) < smallFrame {
		return frame, err
	}
	if !s.takeSlot() {
		return nil, errNoSlot
	}
	rest, err := io.ReadAll(reader) // the socket has a limit
	return append(frame, rest...), err
}

func (s *session) pace(ctx context.Context, bytes int) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.address.pace(ctx, bytes)
}

func (s *session) write(ctx context.Context, frame []byte) error {
	return s.ws.Write(ctx, websocket.MessageBinary, frame)
}

func (s *session) takeSlot() bool {
	s.hasSlot = s.hasSlot || s.service.gate.takeSlot(s.address)
	return s.hasSlot
}

func (s *session) freeSlot() {
	if s.hasSlot {
		s.service.gate.freeSlot(s.address)
	}
	s.hasSlot = false
}
