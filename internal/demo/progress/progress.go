// Package progress is what the demo keeps between runs: rewards, a lasting upgrade, a daily
// challenge and blocks. The bots and the page share it, and each brings its own store.
package progress

import (
	"crypto/ed25519"
	"errors"
	"sync"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
)

// ErrNotKept is the error of a player who has no profile open.
var ErrNotKept = errors.New("no profile is open")

// Progress puts the demo's rules over a profile, or over none: then the player still plays,
// and nothing is kept. It is safe for any goroutine, and only Await waits.
type Progress struct {
	now func() time.Time

	mu sync.Mutex
	keeping
}

// keeping is all that a [Progress] forgets when its profile is replaced.
type keeping struct {
	profile *profile.Profile
	// secret and problem stand in while there is no profile.
	secret  profile.Secret
	problem string
	// failure is why writes wait.
	failure error
	// crewRefusal is the verdict on the last operation on a crew, if the store refused it.
	crewRefusal error
	latest      payment
	// told is the minute of the last [Progress.Changed], or zero if there is news since.
	told time.Time
}

var (
	_ coop.Identity    = (*Progress)(nil)
	_ coop.Ties        = (*Progress)(nil)
	_ flow.Progression = (*Progress)(nil)
	_ flow.Loadout     = (*Progress)(nil)
)

// New returns a progress with no profile. The clock says what day it is.
func New(now func() time.Time) *Progress { return &Progress{now: now} }

// Use keeps progress in an open profile from now on. Closing it is up to the caller.
func (p *Progress) Use(open *profile.Profile) { p.replace(keeping{profile: open}) }

// GoWithout keeps nothing from now on, for a reason to show. With a secret the player still
// has its key.
func (p *Progress) GoWithout(secret profile.Secret, problem string) {
	p.replace(keeping{secret: secret, problem: problem})
}

func (p *Progress) replace(k keeping) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keeping = k
}

// Profile returns the profile in use, or nil.
func (p *Progress) Profile() *profile.Profile {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.profile
}

// Key implements [coop.Identity].
func (p *Progress) Key() coop.PlayerKey {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.profile != nil:
		return p.profile.Key()
	case p.secret != profile.Secret{}:
		return p.secret.Key()
	}
	return coop.PlayerKey{}
}

// Sign implements [coop.Identity].
func (p *Progress) Sign(challenge []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.profile != nil {
		return p.profile.Sign(challenge)
	}
	return ed25519.Sign(ed25519.NewKeyFromSeed(p.secret[:]), challenge)
}

// Changed reports whether a summary or a payout may differ from that at the last call. It is
// cheap enough for every frame.
func (p *Progress) Changed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.followStore()
	was := p.told
	p.told = p.now().Truncate(time.Minute) // the challenge turns with the day
	return !p.told.Equal(was)
}

func (p *Progress) followStore() {
	for p.profile != nil {
		e, ok := p.profile.Poll()
		if !ok {
			return
		}
		p.told = time.Time{}
		switch e.Kind {
		case profile.StoreFailing:
			p.failure = e.Err
		case profile.CrewRefused:
			p.crewRefusal = e.Err
			p.profile.Refresh() // the view still shows it as done
		case profile.LeaseLost:
			p.failure = profile.ErrSuperseded
		case profile.StoreRecovered, profile.LeaseRegained:
			p.failure = nil
		}
	}
}

// write makes one change to the profile.
func (p *Progress) write(change func(*profile.Profile) (profile.Ticket, error)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.profile == nil {
		return ErrNotKept
	}
	p.told = time.Time{}
	_, err := change(p.profile)
	return err
}
