package remote

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/protocol"
	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/internal/socket"
)

// Errors of a server, beside those of a [profile.Store]. One that turns the player away gives
// a [*signal.Error], and one that is full a [kv.ErrNoRoom].
var (
	// ErrAway marks every failure that may pass by itself.
	ErrAway       = errors.New("the profile's server is away")
	ErrNoProfiles = errors.New("the server keeps no profiles: start signald with --profiles")
)

// Options say where the server is. Only Server is required.
type Options struct {
	// Server is the signalling server, as in rtc.Options.
	Server string
	// SignIn gives the credential for a server that asks for one. It is called for each connection,
	// and needs wss unless the server is on the LAN.
	SignIn func(context.Context) (string, error)
	// DialTimeout is how long the server has to accept a connection and the player's key. The
	// default is 5 s.
	DialTimeout time.Duration
}

// Store is a [profile.Store] of one player, on a server. It connects when it is first called,
// and again after a failure. The server takes its writer for dead while it is not connected.
type Store struct {
	options Options
	url     string
	name    servername.Name
	player  coop.PlayerKey
	// private is a func so that nothing which prints by reflection can reach the key.
	private func() ed25519.PrivateKey

	life context.Context
	end  context.CancelFunc
	// idle holds the connection, which may be nil, while no call has it.
	idle chan *conn
}

// NewStore returns the store of the player who has a secret. The caller owes a Close.
func NewStore(secret profile.Secret, options Options) (*Store, error) {
	address, err := socket.ParseURL(options.Server)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the profile's server %q: %w; write it as ws://host:port", options.Server, err)
	case secret == profile.Secret{}:
		return nil, errors.New("a store on a server needs the player's secret")
	case options.SignIn != nil && address.Scheme != "wss" && !servername.OfURL(address).IsLocal():
		return nil, fmt.Errorf("the profile's server %q: a sign-in would cross the internet in the clear; use wss", options.Server)
	case options.DialTimeout < 0:
		return nil, errors.New("the option DialTimeout may not be negative")
	}
	options.DialTimeout = cmp.Or(options.DialTimeout, 5*time.Second)
	private := ed25519.NewKeyFromSeed(secret[:])
	s := &Store{
		options: options, url: address.JoinPath(protocol.Path).String(), name: servername.OfURL(address),
		player: secret.Key(), private: func() ed25519.PrivateKey { return private }, idle: make(chan *conn, 1),
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.idle <- nil
	return s, nil
}

// Close ends the connection, which frees the lease, and fails the calls under way.
func (s *Store) Close() error {
	s.end()
	c := <-s.idle
	c.close()
	s.idle <- nil
	return nil
}

// errTooLarge is for a frame that the server would not take.
var errTooLarge = fmt.Errorf("%w: it is larger than a profile on this server", profile.ErrFull)

// call makes one call at a time. Any call is safe to make twice.
func (s *Store) call(ctx context.Context, player coop.PlayerKey, call protocol.Call) (reply protocol.Reply, err error) {
	if player != s.player {
		return reply, fmt.Errorf("the store is that of the player %s, and not of %s", s.player, player)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	var c *conn
	select {
	case c = <-s.idle:
	case <-ctx.Done():
		return reply, fmt.Errorf("%w: %w", ErrAway, ctx.Err())
	}
	defer func() { s.idle <- c }()
	if s.life.Err() != nil {
		return reply, profile.ErrClosed
	}
	frame := call.Encode()
	if c != nil {
		reply, err = c.exchange(ctx, frame)
		if !c.isBroken() || ctx.Err() != nil {
			return reply, err
		}
		c.close() // it may have broken long ago, so a new one gets its try
	}
	c, err = s.connect(ctx)
	if err != nil {
		return reply, err
	}
	return c.exchange(ctx, frame)
}

// Acquire is as in [profile.Store].
func (s *Store) Acquire(ctx context.Context, player coop.PlayerKey, writer profile.WriterID, takeOver bool) (profile.Lease, error) {
	reply, err := s.call(ctx, player, protocol.Call{Op: protocol.Acquire, Writer: writer, Flag: takeOver})
	if err != nil {
		return profile.Lease{}, err
	}
	return profile.Lease{Player: player, Writer: writer, Fence: profile.Fence(reply.Number)}, nil
}

// Load is as in [profile.Store].
func (s *Store) Load(ctx context.Context, lease profile.Lease, journal bool) (profile.Snapshot, error) {
	reply, err := s.call(ctx, lease.Player, protocol.Call{Op: protocol.Load, Writer: lease.Writer, Fence: lease.Fence, Flag: journal})
	switch {
	case err != nil:
		return profile.Snapshot{}, err
	case reply.Snapshot == nil:
		return profile.Snapshot{}, protocol.ErrMalformed
	}
	return *reply.Snapshot, nil
}

// Apply is as in [profile.Store].
func (s *Store) Apply(ctx context.Context, lease profile.Lease, writes []profile.Write) ([]profile.Verdict, error) {
	reply, err := s.call(ctx, lease.Player, protocol.Call{Op: protocol.Apply, Writer: lease.Writer, Fence: lease.Fence, Writes: writes})
	switch {
	case errors.Is(err, errTooLarge) && len(writes) == 1:
		// An error would have it tried for ever, and hold up all that follows.
		return []profile.Verdict{profile.OverLimit}, nil
	case err == nil && len(reply.Verdicts) != len(writes):
		return nil, protocol.ErrMalformed
	}
	return reply.Verdicts, err
}

// Release is as in [profile.Store].
func (s *Store) Release(ctx context.Context, lease profile.Lease) error {
	_, err := s.call(ctx, lease.Player, protocol.Call{Op: protocol.Release, Writer: lease.Writer})
	return err
}

// Room returns the bytes that the player's quota has left.
func (s *Store) Room(ctx context.Context) (int64, error) {
	reply, err := s.call(ctx, s.player, protocol.Call{Op: protocol.Room})
	return int64(min(reply.Number, math.MaxInt64)), err
}
