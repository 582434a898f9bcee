package flow_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestAFlowOnTheRealClockTakesCallsFromAnyGoroutine(t *testing.T) {
	c, err := coop.NewClient(testgame.Rules{Steps: 2}, coop.Options{})
	require.NoError(t, err)
	defer func() { <-c.Leave() }()
	s := screens{Flow: flow.Install(c, flow.Options{PreMatch: -1, PostMatch: -1})}
	s.Request(flow.EventReady)

	var callers sync.WaitGroup
	done := make(chan struct{})
	defer callers.Wait()
	defer close(done)
	for _, call := range []func(){
		func() { s.Deploy() },
		func() { c.Update(coop.Controls{}) },
		func() { c.View(func(coop.Frame[testgame.Game]) { s.Snapshot() }) },
	} {
		callers.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(time.Millisecond):
					call()
				}
			}
		})
	}
	require.Eventually(t, func() bool { return len(newsOf[flow.Report](&s)) >= 3 }, time.Minute, 10*time.Millisecond)
	require.Empty(t, s.faults())
}
