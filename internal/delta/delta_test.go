package delta_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/delta"
)

func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func fetch(t testing.TB, theirs, own []byte, enough int) (*delta.Patch, delta.Index) {
	index := delta.IndexOf(theirs)
	p, err := delta.NewPatch(index, own, len(theirs), enough)
	require.NoError(t, err)
	require.NoError(t, p.Fill(index.Select(theirs, p.Wanted)))
	require.Len(t, p.Data, len(theirs))
	require.True(t, bytes.Equal(theirs[:p.Known], p.Data[:p.Known]))
	return p, index
}

func TestOnlyWhatDiffersIsSent(t *testing.T) {
	const size = 4 << 20
	for kind, own := range map[string][]byte{"noise": noise(size, 0), "zeros": make([]byte, size), "a pattern": bytes.Repeat([]byte("tile0123"), size/8)} {
		for name, theirs := range map[string][]byte{
			"a change":     slices.Concat(own[:size/2], []byte("x"), own[size/2+1:]),
			"an insertion": slices.Concat(own[:99], []byte("new"), own[99:]),
			"a deletion":   slices.Concat(own[:99], own[5000:]),
		} {
			p, index := fetch(t, theirs, own, math.MaxInt)
			assert.Len(t, theirs, p.Known)
			assert.Less(t, len(index)+p.Size, size/50, "%s in %s", name, kind)
		}
	}
}

func TestEnoughStopsAtTheFirstBlocksThatDiffer(t *testing.T) {
	own := noise(1<<20, 0)
	p, _ := fetch(t, slices.Concat(own[:500_000], noise(500_000, 1)), own, 20_000)
	assert.InDelta(t, 24_000, p.Size, 4000)
	assert.InDelta(t, 520_000, p.Known, 8000)
}

func TestFalseBlocksAreRefused(t *testing.T) {
	theirs := noise(10_000, 0)
	index := delta.IndexOf(theirs)
	_, err := delta.NewPatch(index, nil, len(theirs)-1, math.MaxInt)
	require.ErrorIs(t, err, delta.ErrDamaged)
	p, err := delta.NewPatch(index, nil, len(theirs), math.MaxInt)
	require.NoError(t, err)
	assert.ErrorIs(t, p.Fill(theirs[1:]), delta.ErrDamaged)
	assert.ErrorIs(t, p.Fill(noise(10_000, 1)), delta.ErrDamaged)
}

func FuzzPatch(f *testing.F) {
	own := noise(3000, 0)
	f.Add([]byte(delta.IndexOf(own[7:])), own[7:], own)
	f.Fuzz(func(t *testing.T, index, theirs, own []byte) {
		p, _ := fetch(t, theirs, own, math.MaxInt)
		require.Len(t, theirs, p.Known)
		delta.IndexOf(theirs).Select(theirs, index)
		if p, err := delta.NewPatch(index, own, 1<<16, 1000); err == nil {
			_ = p.Fill(theirs)
			require.LessOrEqual(t, p.Known, len(p.Data))
		}
	})
}

func BenchmarkIndexOf(b *testing.B) {
	data := noise(16<<20, 0)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		delta.IndexOf(data)
	}
}
