// Package service keeps players' profiles and crews for a signalling server, in any [kv.DB]:
// a folder from package bolt, or a cluster's from package natsdb. Package remote is its
// client, and docs/profiles.md the manual.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/signal/server"
)

// Options set up a [Service]. Only Screen is required.
type Options struct {
	// Screen is [server.Server.Screen].
	Screen func(r *http.Request, credential string) (server.Caller, error)
	// Address is [server.Server.Address]. Without it Screen is asked with no credential, which a
	// server with a sign-in counts as a refusal.
	Address func(r *http.Request) netip.Prefix
	// Names are those of [server.Options.Names]. A key's proof is taken only if it was made for one
	// of them, for the address that it came to, or for a local name by a local caller.
	Names []string
	// Limits bound what players can take.
	Limits Limits
	// Logger is warned of a store that fails or is full. Nil means no logs.
	Logger *slog.Logger
}

// Limits has a default for each field that is zero.
type Limits struct {
	// ProfileBytes is the most that one player stores, by default 4 MiB and at most 64 MiB.
	ProfileBytes int64
	// TotalBytes is the most that all store, by default 256 MiB.
	TotalBytes int64
	// DailyBytes is how much one address, and one subject of a sign-in, may add in a day on this node. A
	// new player counts for 8 KiB. The default is 8 MiB, and less than twice ProfileBytes counts as that.
	DailyBytes int64
	// Connections and ConnectionsPerAddress are by default 20,000 and 2,000.
	Connections, ConnectionsPerAddress int
	// CallsPerSecond is the rate of one address, by default 100, beyond which its calls wait. Each 16 KiB
	// that a call carries counts as another.
	CallsPerSecond int
}

func (l Limits) withDefaults() (Limits, error) {
	l.ProfileBytes, l.TotalBytes = cmp.Or(l.ProfileBytes, 4<<20), cmp.Or(l.TotalBytes, 256<<20)
	l.Connections, l.ConnectionsPerAddress = cmp.Or(l.Connections, 20_000), cmp.Or(l.ConnectionsPerAddress, 2000)
	l.DailyBytes, l.CallsPerSecond = cmp.Or(l.DailyBytes, 8<<20), cmp.Or(l.CallsPerSecond, 100)
	switch {
	case min(l.ProfileBytes, l.TotalBytes, l.DailyBytes) < 0 || min(l.Connections, l.ConnectionsPerAddress, l.CallsPerSecond) < 0:
		return l, errors.New("a limit on profiles cannot be negative")
	case l.ProfileBytes > profile.MaxExport:
		return l, fmt.Errorf("a profile holds at most %d bytes, not %d", profile.MaxExport, l.ProfileBytes)
	}
	// Or a whole profile could never arrive as one batch.
	l.DailyBytes = max(l.DailyBytes, 2*l.ProfileBytes)
	return l, nil
}

// maxFrame has room for a whole profile, and for the 1 MiB of any ordinary batch.
func (l Limits) maxFrame() int64 { return l.ProfileBytes + 1<<20 + smallFrame }

// Service is the [http.Handler] for [server.Options.Profiles]. Each connection has the goroutine
// of its request and one that pings, which [Service.Close] ends.
type Service struct {
	options Options
	names   []string
	store   *kv.Store
	gate    *gate
	growth  *growth
	holders holders
	// working bounds the calls that are decoded at once.
	working chan struct{}
	// copying lets one backup or restore have its memory at a time.
	copying  sync.Mutex
	warnings rate.Sometimes

	life     context.Context
	end      context.CancelFunc
	mu       sync.Mutex // orders sessions.Add and end
	sessions sync.WaitGroup
}

// New returns a service over db, which it owns unless it fails. The caller owes a Close.
func New(db kv.DB, options Options) (*Service, error) {
	if options.Screen == nil {
		return nil, errors.New("the service needs Options.Screen")
	}
	names, err := servername.ParseAll(options.Names)
	if err != nil {
		return nil, err
	}
	limits, err := options.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	options.Limits, options.Logger = limits, cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	s := &Service{
		options: options, names: names, growth: newGrowth(limits.DailyBytes),
		gate:    &gate{limits: limits, addresses: map[netip.Prefix]*address{}},
		working: make(chan struct{}, maxWorking), warnings: rate.Sometimes{Interval: 10 * time.Second},
	}
	s.store = kv.NewWithQuota(db, kv.Quota{Profile: limits.ProfileBytes, Total: limits.TotalBytes, Admit: s.growth.admit})
	s.holders = holders{store: s.store, owners: map[profile.Lease]*session{}}
	s.life, s.end = context.WithCancel(context.Background())
	return s, nil
}

// Close cuts every connection, and closes the database. Players' unsent writes wait with them.
func (s *Service) Close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.sessions.Wait()
	return s.store.Close()
}

// begin counts a session, unless the service is closed.
func (s *Service) begin() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.sessions.Add(1)
	return true
}

// Usage returns the bytes that count against [Limits.TotalBytes]. It fails on a database that
// the service cannot use, such as a player's own folder.
func (s *Service) Usage(ctx context.Context) (int64, error) { return s.store.Usage(ctx) }

// Backup writes all profiles and crews as of one instant, while players go on. It writes
// nothing unless it has read them all.
func (s *Service) Backup(ctx context.Context, w io.Writer) error {
	if !s.copying.TryLock() {
		return errCopying
	}
	defer s.copying.Unlock()
	if err := s.store.Backup(ctx, w); err != nil {
		return fmt.Errorf("backing the profiles up: %w", err)
	}
	return nil
}

var errCopying = errors.New("another backup or restore is under way")

// RestoreOptions say what a restore may do.
type RestoreOptions struct {
	// Replace lets the backup take the place of all that is stored, which is then lost.
	Replace bool
}

// Restore puts a backup, of a folder or of a cluster, in the database: all of it or none. If
// the database has anything, the error is [profile.ErrOccupied]. A backup that is cut short or
// changed gets [profile.ErrDamaged]. An open profile loads again at its next call.
func (s *Service) Restore(ctx context.Context, backup io.Reader, options RestoreOptions) error {
	if !s.copying.TryLock() {
		return errCopying
	}
	defer s.copying.Unlock()
	if err := s.store.Restore(ctx, backup, options.Replace); err != nil {
		return fmt.Errorf("restoring the profiles: %w", err)
	}
	return nil
}

func (s *Service) addressOf(r *http.Request) netip.Prefix {
	if s.options.Address != nil {
		return s.options.Address(r)
	}
	caller, _ := s.options.Screen(r, "") // the login hears any refusal
	return caller.Address
}

// warn logs now and then, since one cause meets every player.
func (s *Service) warn(message string, args ...any) {
	s.warnings.Do(func() { s.options.Logger.Warn(message, args...) })
}
