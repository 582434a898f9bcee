package profile_test

import (
	"context"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// stuck is a store whose writes stall until it is freed, and then vanish.
type stuck struct {
	profile.Store
	freed chan struct{}
}

func (s stuck) Apply(_ context.Context, _ profile.Lease, writes []profile.Write) ([]profile.Verdict, error) {
	<-s.freed
	return slices.Repeat([]profile.Verdict{profile.Applied}, len(writes)), nil
}

// BenchmarkFrame measures what a game calls in mid-frame, on a profile of 100,000 rows whose
// store is stalled. Give it a count, such as -benchtime 200000x: its set-up is slow.
func BenchmarkFrame(b *testing.B) {
	const outbox = 4096
	keys := make([]profile.RowKey, 100_000+outbox)
	for i := range keys {
		keys[i] = profile.RunKey(coop.RunID(i + 1))
	}
	db := &profiletest.DB{}
	p, err := profile.Open(b.Context(), profiletest.NewStoreOn(db), profile.Options{Secret: ann, Outbox: len(keys)})
	require.NoError(b, err)
	for _, key := range keys[outbox:] {
		require.NoError(b, errOf(p.Post(key, coins(1))))
	}
	require.NoError(b, p.Save(oldPets.Put("rex", oldPet{Level: 3})))
	require.NoError(b, p.Flush(b.Context()))
	require.NoError(b, p.Close())

	guest := coop.Applicant{Key: bob.Key()}
	for _, call := range []struct {
		name string
		do   func(p *profile.Profile, i int) error
	}{
		{"Balance", func(p *profile.Profile, _ int) error { p.Balance("coins"); return nil }},
		{"Lockout", func(p *profile.Profile, _ int) error { p.Lockout("daily"); return nil }},
		{"Admit", func(p *profile.Profile, _ int) error { return p.Admit(guest) }},
		{"Get", func(p *profile.Profile, _ int) error { _, err := oldPets.Get(p, "rex"); return err }},
		{"Save", func(p *profile.Profile, _ int) error { return p.Save(profile.Count("steps", 1)) }},
		{"Post", func(p *profile.Profile, i int) error { return errOf(p.Post(keys[i], coins(1))) }},
		{"Reward", func(p *profile.Profile, i int) error {
			return errOf(p.Post(keys[i], coins(1), profile.GainExperience(9), profile.CountRun()))
		}},
	} {
		b.Run(call.name, func(b *testing.B) {
			b.ReportAllocs()
			// Each opening takes as many calls as its outbox holds.
			for left := b.N; left > 0; left -= outbox {
				b.StopTimer()
				store := stuck{profiletest.NewStoreOn(db), make(chan struct{})}
				p, err := profile.Open(b.Context(), store, profile.Options{Secret: ann})
				require.NoError(b, err)
				runtime.GC() // of what the opening left
				b.StartTimer()
				for i := range min(left, outbox) {
					if err := call.do(p, i); err != nil {
						b.Fatal(err)
					}
				}
				b.StopTimer()
				close(store.freed)
				require.NoError(b, p.Close())
			}
		})
	}
}
