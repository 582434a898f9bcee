package bench

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

const packets = 10_000

// transits sends a packet each millisecond on simulated time, and returns how
// long each took, or zero if it was lost.
func transits(t *testing.T, link Link, seed uint64) []time.Duration {
	took := make([]time.Duration, packets)
	synctest.Test(t, func(t *testing.T) {
		w := newWire(link, seed, 0)
		for i := range took {
			sent := time.Now()
			w.carry(72, func() { took[i] = time.Since(sent) })
			time.Sleep(ms)
		}
		w.drain()
		assert.EqualValues(t, 100*packets, w.sent.Load(), "headers and lost packets count")
	})
	return took
}

func TestAWireHasItsLinksDelayJitterAndLoss(t *testing.T) {
	for _, link := range Links {
		t.Run(link.Name, func(t *testing.T) {
			var took, arrivals []time.Duration
			for i, transit := range transits(t, link, 1) {
				if transit > 0 {
					took, arrivals = append(took, transit), append(arrivals, time.Duration(i)*ms+transit)
				}
			}
			assert.InEpsilon(t, link.Loss, 1-float64(len(took))/packets, 0.2)
			assert.False(t, slices.IsSorted(arrivals), "packets overtake each other")

			slices.Sort(took)
			for quarter := range 5 {
				want := link.RoundTrip/2 + link.Jitter*time.Duration(quarter-2)/2
				assert.InDelta(t, want, took[(len(took)-1)*quarter/4], float64(link.Jitter)/20, "quartile %d", quarter)
			}
		})
	}
}

func TestTheSeedDecidesEachPacketsFate(t *testing.T) {
	assert.True(t, slices.Equal(transits(t, Links[2], 7), transits(t, Links[2], 7)))
	assert.False(t, slices.Equal(transits(t, Links[2], 7), transits(t, Links[2], 8)))
}
