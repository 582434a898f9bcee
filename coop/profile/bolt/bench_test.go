//go:build !js

package bolt

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
)

// BenchmarkOpen opens a folder whose journal has 100,000 rewards, until it is warm.
func BenchmarkOpen(b *testing.B) {
	const rows = 100_000
	dir := b.TempDir()
	p, err := Open(dir, profile.Options{Outbox: rows})
	require.NoError(b, err)
	for i := range rows {
		_, err := p.Post(profile.RunKey(coop.RunID(i+1)), profile.Earn("coins", 3), profile.CountRun())
		require.NoError(b, err)
	}
	require.NoError(b, p.Flush(b.Context()))
	require.NoError(b, p.Close())
	for b.Loop() {
		p, err := Open(dir, profile.Options{})
		require.NoError(b, err)
		b.StopTimer()
		require.EqualValues(b, 3*rows, p.Balance("coins"))
		require.True(b, p.Posted(profile.RunKey(1)))
		require.NoError(b, p.Close())
		b.StartTimer()
	}
	b.ReportMetric(float64(len(read(b, dir, fileName)))/(1<<20), "MiB")
}
