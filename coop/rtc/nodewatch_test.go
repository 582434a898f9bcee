package rtc

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheClustersWordEndsAConnectionWhosePingIsLate(t *testing.T) {
	type answer func(context.Context) (gone bool, err error)
	var (
		gone    answer = func(context.Context) (bool, error) { return true, nil }
		alive   answer = func(context.Context) (bool, error) { return false, nil }
		refused answer = func(context.Context) (bool, error) { return false, errors.New("refused") }
		none    answer = func(ctx context.Context) (bool, error) { <-ctx.Done(); return false, ctx.Err() }
	)
	slowlyGone := func(context.Context) (bool, error) { time.Sleep(2 * time.Second); return true, nil }
	for name, test := range map[string]struct {
		pingsAt  []int // in seconds
		answers  []answer
		checksAt []int
		wantGone bool
	}{
		"pings that come in time":    {[]int{10, 21, 30, 40}, nil, nil, false},
		"a node that is paused":      {[]int{10}, []answer{gone}, []int{22}, true},
		"checks that go to it, too":  {nil, []answer{none, refused, gone}, []int{12, 15, 18}, true},
		"a link that stalls":         {[]int{10, 40}, []answer{alive}, []int{22}, false},
		"one that stalls for checks": {[]int{10, 26, 30, 40}, []answer{none, none}, []int{22, 25}, false},
		"a node that wakes in time":  {[]int{13, 23, 33, 43}, []answer{slowlyGone}, []int{12}, false},
		"a stall and then a pause":   {[]int{20}, []answer{alive, gone}, []int{12, 32}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			var checksAt []int
			w := &nodeWatch{pingInterval: 10 * time.Second, pings: make(chan struct{}, 1)}
			w.check = func(ctx context.Context) (bool, error) {
				checksAt = append(checksAt, int(time.Since(began).Seconds()))
				return test.answers[len(checksAt)-1](ctx)
			}
			for _, at := range test.pingsAt {
				time.AfterFunc(time.Duration(at)*time.Second, func() { notify(w.pings) })
			}
			ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
			defer cancel()
			assert.Equal(t, test.wantGone, w.awaitGone(ctx), name)
			assert.Equal(t, test.checksAt, checksAt, name)
		})
	}
}
