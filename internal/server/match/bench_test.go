package match

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"
)

// crowd has four regions of parties of one to three, who have waited up to 10 s.
// With stuck, all are threes, so that each looks at its neighbours and none matches.
func crowd(tickets int, stuck bool) *Queue {
	q, random := &Queue{}, rand.New(rand.NewPCG(1, 2))
	for i := range tickets {
		t := Ticket{
			Pool: poolOf(2, 4), Players: []int{1, 1, 1, 2, 2, 3}[random.IntN(6)],
			Skill: max(0, 1500+int(300*random.NormFloat64())), Since: -time.Duration(random.Int64N(int64(10 * time.Second))),
		}
		if t.Pool.Key = fmt.Sprint(random.IntN(4)); stuck {
			t.Players = 3
		}
		q.Put(0, idOf(i), t)
	}
	return q
}

func BenchmarkPass(b *testing.B) {
	for _, stuck := range []bool{false, true} {
		for _, tickets := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("stuck=%t/tickets=%d", stuck, tickets), func(b *testing.B) {
				var q *Queue
				for b.Loop() {
					b.StopTimer()
					q = crowd(tickets, stuck)
					runtime.GC()
					b.StartTimer()
					wholePass(q, 0)
				}
				b.ReportMetric(100*float64(tickets-q.tickets)/float64(tickets), "%matched")
			})
		}
	}
}
