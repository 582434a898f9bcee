package profile

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/coopkit/coopkit/coop"
)

const closeTimeout = 5 * time.Second

// Options set up a profile. The zero value suits a store on the player's machine.
type Options struct {
	// Secret says whose profile it is. Without one the store must be a [Keeper], and a
	// secret is made on first use.
	Secret Secret
	// Checkpoint is the longest that a change of [Profile.Save] waits to be written. The
	// default is 30 s.
	Checkpoint time.Duration
	// Outbox is the most writes that may wait for the store. The default is 4,096.
	Outbox int
	// TakeOver takes the lease even from a writer that lives.
	TakeOver bool
	// Background has Open return a cold profile at once. It is warmed as soon as the store
	// allows, and what stands in the way comes as events.
	Background bool
	// CloseStore has the store, if it is an [io.Closer], closed with the profile, or when
	// Open fails.
	CloseStore bool
	// Spool keeps the outbox from one opening to the next, for a store that may be away.
	// Writes that wait in it at Close are no error. Their lease is then not released, so
	// closing the store must free it.
	Spool Spool
	// Now replaces the clock that lockouts are read against.
	Now func() time.Time
}

// Profile is one player's profile, in memory. It is safe for any goroutine. Only Close and
// the methods that take a context wait for the store.
type Profile struct {
	// private is a func so that nothing which prints by reflection can reach the key.
	private func() ed25519.PrivateKey
	key     coop.PlayerKey
	now     func() time.Time
	store   Store
	replica *replica
	close   func() error
}

var _ coop.Identity = (*Profile)(nil)

// Open takes a profile's lease and loads it. ctx bounds the opening alone.
func Open(ctx context.Context, store Store, options Options) (*Profile, error) {
	closeStore := func() error { return nil }
	if closer, ok := store.(io.Closer); ok && options.CloseStore {
		closeStore = closer.Close
	}
	p, d, err := open(ctx, store, &options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the profile: %w", err), closeStore())
	}
	draining, stop := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	workers.Go(func() { d.run(draining) })
	flush := p.Flush
	if d.spooler != nil {
		workers.Go(func() { d.spooler.run(draining, min(options.Checkpoint, spoolInterval)) })
		flush = p.flushOrLeave
	}
	p.close = sync.OnceValue(func() error {
		p.replica.close()
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		err := flush(ctx)
		stop()
		workers.Wait()
		return errors.Join(err, d.leave(ctx), closeStore())
	})
	return p, nil
}

func open(ctx context.Context, store Store, options *Options) (*Profile, *drainer, error) {
	if err := options.resolve(ctx, store); err != nil {
		return nil, nil, err
	}
	private := ed25519.NewKeyFromSeed(options.Secret[:])
	p := &Profile{
		private: func() ed25519.PrivateKey { return private }, key: coop.PlayerKey(private[ed25519.SeedSize:]),
		now: options.Now, store: store, replica: newReplica(*options),
	}
	spooler, err := newSpooler(ctx, options.Spool, p.replica)
	if err != nil {
		return nil, nil, err
	}
	d := newDrainer(store, p.replica, spooler, p.key, *options)
	if options.Background {
		return p, d, nil
	}
	if err := d.prepare(ctx); err != nil {
		_ = d.leave(ctx) // even a failed Acquire may have taken the lease
		return nil, nil, err
	}
	return p, d, nil
}

// resolve fills in the defaults, and the secret that the store keeps.
func (o *Options) resolve(ctx context.Context, store Store) (err error) {
	if o.Checkpoint < 0 || o.Outbox < 0 {
		return errors.New("the options Checkpoint and Outbox may not be negative")
	}
	o.Checkpoint, o.Outbox = cmp.Or(o.Checkpoint, 30*time.Second), cmp.Or(o.Outbox, 4096)
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Secret != (Secret{}) {
		return nil
	}
	keeper, ok := store.(Keeper)
	if !ok {
		return errors.New("the store keeps no secret, so Options.Secret must give one")
	}
	o.Secret, err = keeper.SwapSecret(ctx, Secret{}, NewSecret())
	return err
}

// release frees a lease, also after ctx has ended. A lease that stayed would keep the
// player out, so a failure is tried again.
func release(ctx context.Context, store Store, player coop.PlayerKey, writer WriterID) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	for range 3 {
		if err = store.Release(ctx, Lease{Player: player, Writer: writer}); err == nil {
			return nil
		}
	}
	return fmt.Errorf("releasing the profile: %w", err)
}

// Key returns the player's durable key.
func (p *Profile) Key() coop.PlayerKey { return p.key }

// String names the player.
func (p *Profile) String() string { return "the profile of " + p.key.String() }

// Sign proves the key to a host, as a [coop.Identity] does.
func (p *Profile) Sign(challenge []byte) []byte { return ed25519.Sign(p.private(), challenge) }

// Refresh asks for a warming, which shows what others have done to the player's crew and
// invitations. [Warmed] tells of it.
func (p *Profile) Refresh() { p.replica.refresh() }

// Warm is [Profile.Refresh], and waits for the warming.
func (p *Profile) Warm(ctx context.Context) error { return p.replica.warm(ctx) }

// Flush takes a checkpoint, and waits until the store has judged all that was written so
// far. If ctx ends first the error is an [ErrUnsaved], and the writes go on waiting. While
// a write that was made since Open is in [Profile.SetAside], the error is its [Verdict].
// That does not hold for an operation on a crew, which others may refuse at any time.
func (p *Profile) Flush(ctx context.Context) error {
	return errors.Join(p.replica.flush(ctx), refusedError(p.SetAside()))
}

// flushOrLeave is the last flush of a profile with a spool, which does not wait for a store that fails.
func (p *Profile) flushOrLeave(ctx context.Context) error {
	r := p.replica
	_ = r.await(ctx, func() bool { return len(r.outbox.writes) == 0 || r.failure != nil }) // the spool takes the rest
	return refusedError(p.SetAside())
}

// Close refuses further writes, flushes for up to 5 s, and frees the lease. It returns the
// errors of [Profile.Flush]. After an [ErrUnsaved], [Profile.Waiting] has what the store may
// lack. To wait longer, Flush first. With [Options.Spool] the error is an ErrUnsaved only if
// the spool fails.
func (p *Profile) Close() error { return p.close() }
