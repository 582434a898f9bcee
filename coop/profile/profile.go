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
	// Now replaces the clock that lockouts are read against.
	Now func() time.Time
}

// Profile is one player's profile, in memory. It is safe for any goroutine. Only Close and
// the methods that take a context wait for the store.
type Profile struct {
	store   Store
	options Options
	// private is a func so that nothing which prints by reflection can reach the key.
	private func() ed25519.PrivateKey
	key     coop.PlayerKey
	writer  WriterID

	wake    chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}
	closing sync.Once
	closeBy error

	// The drain's own.
	lease Lease

	// mu is never held during a call of the store or of the game.
	mu sync.Mutex
	// view is empty until warm, but for the keys that were posted meanwhile.
	view                     *view
	warm, superseded, closed bool
	// doubtful says that the store has contradicted the view, which is not yet reloaded.
	doubtful bool
	failure  error
	// asked counts the wishes for a warming, and warmed those that are met.
	asked, warmed uint64
	outbox        outbox
	unsaved       unsaved
	setAside      setAside
	events        events
	stats         Stats
	// moved is closed and replaced when a wait may be over.
	moved chan struct{}
}

var _ coop.Identity = (*Profile)(nil)

// Open takes a profile's lease and loads it. ctx bounds the opening alone.
func Open(ctx context.Context, store Store, options Options) (*Profile, error) {
	p := &Profile{
		store: store, options: options, writer: newWriter(), asked: 1,
		wake: make(chan struct{}, 1), stopped: make(chan struct{}), moved: make(chan struct{}),
	}
	if err := p.open(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the profile: %w", err), p.closeStore())
	}
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	go p.drain(ctx)
	return p, nil
}

func (p *Profile) open(ctx context.Context) (err error) {
	o := &p.options
	if o.Checkpoint < 0 || o.Outbox < 0 {
		return errors.New("the options Checkpoint and Outbox may not be negative")
	}
	o.Checkpoint, o.Outbox = cmp.Or(o.Checkpoint, 30*time.Second), cmp.Or(o.Outbox, 4096)
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Secret == (Secret{}) {
		keeper, ok := p.store.(Keeper)
		if !ok {
			return errors.New("the store keeps no secret, so Options.Secret must give one")
		}
		if o.Secret, err = keeper.SwapSecret(ctx, Secret{}, NewSecret()); err != nil {
			return err
		}
	}
	private := ed25519.NewKeyFromSeed(o.Secret[:])
	o.Secret = Secret{}
	p.private = func() ed25519.PrivateKey { return private }
	p.key = coop.PlayerKey(private[ed25519.SeedSize:])
	if p.view, err = newView(&Snapshot{}); err != nil || o.Background {
		return err
	}
	if err = p.acquire(ctx); err == nil {
		err = p.load(ctx, nil)
	}
	if err != nil {
		_ = release(ctx, p.store, p.key, p.writer) // even a failed Acquire may have taken it
	}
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
func (p *Profile) Refresh() { p.refresh() }

func (p *Profile) refresh() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked++
	p.rouse()
	return p.asked
}

// Warm is [Profile.Refresh], and waits for the warming.
func (p *Profile) Warm(ctx context.Context) error {
	asked := p.refresh()
	return p.await(ctx, func() bool { return p.warmed >= asked })
}

// Flush takes a checkpoint, and waits until the store has judged all that was written so
// far. If ctx ends first the error is an [ErrUnsaved], and the writes go on waiting. While
// a write that was made since Open is in [Profile.SetAside], the error is its [Verdict].
// That does not hold for an operation on a crew, which others may refuse at any time.
func (p *Profile) Flush(ctx context.Context) error {
	return errors.Join(p.flush(ctx), p.refusedError())
}

func (p *Profile) flush(ctx context.Context) error {
	p.mu.Lock()
	last := p.outbox.last
	if len(p.unsaved.edits) > 0 {
		p.unsaved.due = time.Now()
		p.rouse()
	}
	// The drain takes the checkpoint, so that many calls on a stalled store queue but one.
	saves := p.unsaved.saves
	p.mu.Unlock()
	err := p.await(ctx, func() bool { return p.outbox.settled >= max(last, p.outbox.lastUpkeep) && p.savedThrough(saves) })
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	return nil
}

// Close refuses further writes, flushes for up to 5 s, and frees the lease. It returns the
// errors of [Profile.Flush]. After an [ErrUnsaved], [Profile.Waiting] has what the store may
// lack. To wait longer, Flush first.
func (p *Profile) Close() error {
	p.closing.Do(func() {
		p.mu.Lock()
		p.closed = true
		p.checkpoint()
		p.mu.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		err := p.Flush(ctx)
		p.stop()
		<-p.stopped
		p.closeBy = errors.Join(err, release(ctx, p.store, p.key, p.writer), p.closeStore())
	})
	return p.closeBy
}

func (p *Profile) closeStore() error {
	if closer, ok := p.store.(io.Closer); ok && p.options.CloseStore {
		return closer.Close()
	}
	return nil
}

// await waits until done, which is called under the lock.
func (p *Profile) await(ctx context.Context, done func() bool) error {
	for ended := error(nil); ; {
		p.mu.Lock()
		over, moved, failure := done(), p.moved, p.failure
		p.mu.Unlock()
		switch {
		case over:
			return nil
		case ended != nil && failure != nil:
			return fmt.Errorf("%w, after: %w", ended, failure)
		case ended != nil:
			return ended
		}
		select {
		case <-moved:
		case <-ctx.Done():
			ended = ctx.Err()
		case <-p.stopped:
			ended = ErrClosed
		}
	}
}

func (p *Profile) announce() {
	close(p.moved)
	p.moved = make(chan struct{})
}

func (p *Profile) rouse() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}
