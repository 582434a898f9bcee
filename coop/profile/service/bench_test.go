//go:build integration && !js

package service_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/signal/server"
)

// BenchmarkReward times a run's reward from Post until it is durable on a server on loopback.
func BenchmarkReward(b *testing.B) {
	for name, in := range map[string]backend{"folder": inFolder, "NATS": inNATS} {
		b.Run(name, func(b *testing.B) {
			p := startNode(b, in(b), service.Limits{CallsPerSecond: 1 << 20}, server.Options{}).play(ann)
			for i := 0; b.Loop(); i++ {
				durably(b, p)(p.Post(profile.RowKey(fmt.Sprintf("run/%016x", i)), coins(10), profile.GainExperience(20), profile.CountRun()))
			}
			require.NoError(b, p.Close())
		})
	}
}
