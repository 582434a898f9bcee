package room_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

const vouchLimit = 10 * time.Second

// disputed is a run whose host is away. Ann does not hear it, and Bob says that he does.
func disputed(t *testing.T, vouches bool) (w *world, host, ann, bob *client) {
	w = newWorld(t, 0)
	host = w.open(signal.Create{GraceSeconds: 120, Migrate: true, Vouches: vouches})
	ann, bob = w.join(host, "Ann").hears(true), w.join(host, "Bob").hears(true)
	host.say(signal.Start{}).leave()
	return w, host, ann.hears(false), bob
}

// nonce returns that of the last probe.
func (c *client) nonce() (nonce signal.Nonce) {
	for _, m := range c.unread {
		if probe, ok := m.(signal.Probe); ok {
			nonce = probe.Nonce
		}
	}
	return nonce
}

func vouchOf(host *client, nonce signal.Nonce) signal.Vouch {
	return signal.Vouch{Nonce: nonce, MAC: host.welcome.Token.Vouch(nonce)}
}

func TestAGuestThatCannotProveThatItHearsTheHostIsPassedOver(t *testing.T) {
	var old signal.Vouch
	for name, lie := range map[string]func(host, bob *client) *client{
		"says so again":   func(_, bob *client) *client { return bob.hears(true) },
		"reconnects":      func(_, bob *client) *client { return bob.reconnect() },
		"signs itself":    func(_, bob *client) *client { return bob.say(vouchOf(bob, bob.nonce())) },
		"repeats a proof": func(_, bob *client) *client { return bob.say(old) },
		"had a proof made ahead of time": func(host, bob *client) *client {
			nonce := bob.nonce()
			clear(nonce[8:])
			return bob.say(vouchOf(host, nonce))
		},
	} {
		w, host, ann, bob := disputed(t, true)
		old = vouchOf(host, bob.nonce())
		for w.now < vouchLimit {
			require.Equal(t, "Host in term 0", ann.hostAndTerm(), name)
			bob = lie(host, bob)
			w.wait(time.Second / 2)
		}
		assert.Equal(t, "Ann in term 1", ann.hostAndTerm(), name)
	}
}

func TestAHostThatCannotVouchIsTakenOnItsGuestsWord(t *testing.T) {
	w, _, ann, bob := disputed(t, false)
	w.wait(time.Hour)
	assert.Equal(t, "Host in term 0", ann.hostAndTerm())
	assert.Zero(t, bob.nonce())
}

func TestARestoredRoomKnowsThatItsHostCanVouch(t *testing.T) {
	w, _, ann, bob := disputed(t, true)
	w.reboot()
	ann = ann.reconnect().hears(false)
	bob.reconnect().hears(true)
	w.wait(vouchLimit)
	assert.True(t, ann.hosts())
}

// Each of a proof's four legs takes 300 ms, and a round trip more for each loss.
func TestProofsOverABadLinkKeepAHost(t *testing.T) {
	w, host, ann, bob := disputed(t, true)
	random := rand.New(rand.NewPCG(1, 2))
	type flight struct {
		vouch signal.Vouch
		due   time.Duration
	}
	var flights []flight
	for w.now < time.Hour {
		if nonce := bob.nonce(); nonce != (signal.Nonce{}) {
			due := w.now
			for range 4 {
				for due += 300 * time.Millisecond; random.Float64() < 0.2; {
					due += 620 * time.Millisecond
				}
			}
			flights = append(flights, flight{vouchOf(host, nonce), due})
		}
		w.forget()
		for ; len(flights) > 0 && flights[0].due <= w.now; flights = flights[1:] {
			bob.say(flights[0].vouch)
		}
		w.wait(100 * time.Millisecond)
	}
	assert.Equal(t, "Host in term 0", ann.hostAndTerm())
}
