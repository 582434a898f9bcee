package hazards

import (
	secret "crypto/rand"
	"hash/maphash"
	old "math/rand"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/coopkit/coopkit/rules/fixed"
)

func clock(then time.Time) {
	_ = time.Now()       // want time.Now depends on the clock; count steps
	_ = time.Since(then) // want time.Since
	time.Sleep(1)        // want time.Sleep
	_ = (3*time.Second + time.Duration(5)*time.Millisecond).Milliseconds()
	_ = then.Add(time.Hour).After(time.Unix(0, 0))
}

var (
	dice  = rand.New(rand.NewPCG(1, 2))
	coins fixed.Rand
)

func chance(own *fixed.Rand, h *maphash.Hash) {
	_ = rand.IntN(6)                // want rand.IntN is random .* fixed.Rand
	_ = rand.N(time.Second)         // want rand.N
	_ = old.Float64()               // want rand.Float64
	_ = secret.Text()               // want rand.Text
	_ = secret.Reader               // want rand.Reader
	_ = maphash.MakeSeed()          // want hash/fnv
	_ = h.Sum64()                   // want maphash.Hash.Sum64
	_ = dice.IntN(6)                // want hazards.dice is a generator outside the state
	_ = coins.Below(2)              // want hazards.coins
	_ = rand.New(own).NormFloat64() // want differs between CPUs
	_ = rand.New(rand.NewPCG(1, 2)).IntN(6) + old.New(old.NewSource(1)).Intn(6) + own.Below(6)
}

func concurrency(done chan bool, group *sync.WaitGroup) {
	go close(done)      // want a goroutine .* do the work in place
	group.Go(func() {}) // want sync.WaitGroup.Go
	select {            // want select .* a slice in the state
	case <-done:
	default:
	}
}
