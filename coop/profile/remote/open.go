package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

const (
	// loadTimeout is how long Open waits for a server that is slow, before it returns a cold profile.
	loadTimeout = 8 * time.Second
	// moveTimeout bounds each half of a local profile's move: the asking, and the sending.
	moveTimeout = 30 * time.Second
)

// Open opens a player's profile on a server. local is a store on the player's machine, from
// bolt.OpenStore or indexeddb.OpenStore, which keeps the key and what is unsent. It is closed
// with the profile, or when Open fails.
//
// While the server is away the profile is cold: it takes earnings, which land once it is back.
//
// A profile that local has of its own is merged into the server's, and removed. Until the
// server can be reached for that, Open returns that local profile.
func Open(ctx context.Context, local *kv.Store, server Options, options profile.Options) (*profile.Profile, error) {
	o := &opening{local: local}
	p, err := o.open(ctx, server, options)
	if err != nil {
		return nil, errors.Join(err, o.close())
	}
	o.handedOver = true
	return p, nil
}

// opening is what a profile on a server stands on.
type opening struct {
	local  *kv.Store
	server *Store
	spool  *kv.Spool
	// handedOver says that Open has returned a profile. Until then a failed attempt closes nothing.
	handedOver bool
}

// Close is called by the profile.
func (o *opening) Close() error {
	if !o.handedOver {
		return nil
	}
	return o.close()
}

func (o *opening) close() error {
	if o.server != nil {
		_ = o.server.Close() // it never fails
	}
	if o.spool != nil {
		o.spool.Close()
	}
	return o.local.Close()
}

// closingStore is a store whose Close is another's.
type closingStore struct {
	profile.Store
	io.Closer
}

func (o *opening) open(ctx context.Context, server Options, options profile.Options) (p *profile.Profile, err error) {
	if err := o.prepare(ctx, server, &options); err != nil {
		return nil, fmt.Errorf("opening the profile: %w", err)
	}
	moved, err := o.move(ctx)
	switch {
	case errors.Is(err, ErrAway):
		return profile.Open(ctx, closingStore{o.local, o}, options)
	case err != nil:
		return nil, fmt.Errorf("moving the profile to the server: %w", err)
	}
	options.Spool = o.spool
	store := closingStore{o.server, o}
	loading, cancel := context.WithTimeout(ctx, max(loadTimeout, o.server.options.DialTimeout))
	defer cancel()
	p, err = profile.Open(loading, store, options)
	if errors.Is(err, ErrAway) && ctx.Err() == nil {
		options.Background = true
		return profile.Open(ctx, store, options)
	}
	if err == nil && moved {
		// A long journal would leave the outbox no room for the game's first writes.
		sending, cancel := context.WithTimeout(ctx, moveTimeout)
		defer cancel()
		_ = p.Flush(sending) // the spool has what is left
	}
	return p, err
}

func (o *opening) prepare(ctx context.Context, server Options, options *profile.Options) (err error) {
	if options.Spool != nil {
		return errors.New("the local store is the spool, so Options.Spool must be nil")
	}
	options.CloseStore = true
	if options.Secret == (profile.Secret{}) {
		options.Secret, err = o.local.SwapSecret(ctx, profile.Secret{}, profile.NewSecret())
		if err != nil {
			return err
		}
	}
	o.server, err = NewStore(options.Secret, server)
	if err != nil {
		return err
	}
	o.spool, err = o.local.OpenSpool(ctx, o.server.player)
	return err
}

// move puts the local profile into the spool, from where it lands once. It does so only when
// the server has taken the player and has room, since there is no way back.
func (o *opening) move(ctx context.Context) (moved bool, err error) {
	err = o.spool.Adopt(ctx, func(local *profile.Snapshot, disjoint bool) (map[profile.Ticket][]byte, error) {
		moved = true
		spooled, err := o.spool.Read(ctx)
		if err != nil {
			return nil, err
		}
		stored, room, err := o.server.survey(ctx)
		if err != nil {
			return nil, err
		}
		return profile.Merge(local, &stored, profile.MergeOptions{Spooled: spooled, Disjoint: disjoint, Room: room})
	})
	return moved, err
}

// survey returns what the server has of the player. It takes the lease for a moment, which
// fails on a server that has no room for a newcomer, or while another device plays.
func (s *Store) survey(ctx context.Context) (stored profile.Snapshot, room int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, moveTimeout)
	defer cancel()
	random := profile.NewSecret()
	lease, err := s.Acquire(ctx, s.player, profile.WriterID(random[:]), false)
	if err != nil {
		return stored, 0, err
	}
	stored, err = s.Load(ctx, lease, false)
	if err == nil {
		room, err = s.Room(ctx)
	}
	if err == nil {
		err = s.Release(ctx, lease)
	}
	return stored, room, err
}
