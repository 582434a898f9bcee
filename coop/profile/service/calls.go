package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/protocol"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/signal"
)

const (
	maxWorking  = 8
	callTimeout = 10 * time.Second
)

// answer makes a call, and returns the frame of its reply.
func (s *session) answer(ctx context.Context, frame []byte) []byte {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, callerKey{}, s.caller), callTimeout)
	defer cancel()
	select {
	case s.service.working <- struct{}{}:
		defer func() { <-s.service.working }()
	case <-ctx.Done():
		return s.service.failure(ctx.Err()).Encode()
	}
	call, err := protocol.ParseCall(frame)
	if err == nil {
		err = check(&call)
	}
	if err != nil {
		return (&protocol.Failure{Cause: signal.BadMessage, Text: err.Error()}).Encode()
	}
	reply, err := s.call(ctx, &call)
	if err != nil {
		return s.service.failure(err).Encode()
	}
	return reply.Encode()
}

// check finds the caller's own mistakes, which must not pass for a fault of the store's.
func check(call *protocol.Call) error {
	if call.Op == protocol.Acquire && call.Writer == (profile.WriterID{}) {
		return errors.New("a lease needs a writer")
	}
	var last profile.Ticket
	for i := range call.Writes {
		if call.Writes[i].Ticket <= last {
			return errors.New("the tickets of a batch must rise, from 1 or more")
		}
		last = call.Writes[i].Ticket
	}
	return nil
}

// call acts only on the profile of the player who has logged in.
func (s *session) call(ctx context.Context, call *protocol.Call) (reply protocol.Reply, err error) {
	store := s.service.store
	lease := profile.Lease{Player: s.player, Writer: call.Writer, Fence: call.Fence}
	switch call.Op {
	case protocol.Acquire:
		lease, err = store.Acquire(ctx, s.player, call.Writer, call.Flag)
		reply.Number = uint64(lease.Fence)
	case protocol.Load:
		reply.Snapshot = new(profile.Snapshot)
		*reply.Snapshot, err = store.Load(ctx, lease, call.Flag)
	case protocol.Apply:
		reply.Verdicts, err = store.Apply(ctx, lease, call.Writes)
	case protocol.Release:
		return reply, store.Release(ctx, lease)
	case protocol.Room:
		room, err := store.Room(ctx, s.player)
		return protocol.Reply{Number: uint64(room)}, err
	}
	if err == nil && lease.Fence != 0 {
		s.service.holders.claim(ctx, s, lease)
	}
	return reply, err
}

// failure words an error for a player. What is wrong with the database goes only to the log.
func (s *Service) failure(err error) *protocol.Failure {
	for cause, known := range protocol.StoreErrors {
		if !errors.Is(err, known) {
			continue
		}
		failure := &protocol.Failure{Cause: cause, Text: err.Error(), Temporary: errors.Is(err, kv.ErrNoRoom)}
		switch {
		case errors.Is(err, profile.ErrDamaged), errors.Is(err, profile.ErrNewer):
			s.warn("a profile cannot be read", "error", err)
			failure.Text = "on the server, " + known.Error()
		case errors.Is(err, errDailyLimit):
			s.warn("an address or a subject has stored all that it may today")
		case failure.Temporary:
			s.warn("there is no more room for profiles", "limit", s.options.Limits.TotalBytes)
		}
		return failure
	}
	if s.life.Err() == nil {
		s.warn("the store of profiles fails", "error", err)
	}
	return &protocol.Failure{Cause: signal.Unavailable, Text: "the server cannot reach its profiles just now", Temporary: true}
}

// holders knows which connection keeps each lease's writer alive. A writer that reconnects may
// do so before its last connection is seen to be dead.
type holders struct {
	store *kv.Store

	mu sync.Mutex
	// owners is keyed by leases without their fences.
	owners map[profile.Lease]*session
}

// claim follows a call that the store took under a lease, so any other of the session's has ended.
func (h *holders) claim(ctx context.Context, s *session, lease profile.Lease) {
	writer := profile.Lease{Player: lease.Player, Writer: lease.Writer}
	if s.held != writer {
		h.drop(s)
	}
	h.mu.Lock()
	h.owners[writer], s.held = s, writer
	h.mu.Unlock()
	_ = h.store.Reconnect(ctx, lease) // the next call tries again, and the fence guards the rows meanwhile
}

// drop takes a session's writer for dead, unless another session has claimed it since.
func (h *holders) drop(s *session) {
	h.mu.Lock()
	owned := h.owners[s.held] == s
	if owned {
		delete(h.owners, s.held)
	}
	h.mu.Unlock()
	if owned {
		h.store.Disconnect(s.held)
	}
}
