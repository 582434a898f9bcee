package profile_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// overdraw posts a run's fee with its earnings, while another writer spends the same coins.
func (w world) overdraw(more ...profile.Change) player {
	p := w.open(ann)
	p.durably(p.Post("start", coins(10)))
	w.meanwhile(spend(10))
	p.post("raid", append(more, spend(10), profile.Earn("gems", 3), profile.GainExperience(500))...)
	return p
}

func setAsideKeys(p player) (keys []profile.RowKey) {
	for _, r := range p.SetAside() {
		keys = append(keys, r.Key)
	}
	return keys
}

func TestARefusedRowIsReportedAndOutlivesARestart(t *testing.T) {
	simulate(t, func(w world) {
		p := w.overdraw()
		assert.ErrorIs(w, p.Flush(w.Context()), profile.Overdrawn)
		assert.EqualError(w, p.Close(), `the write "raid" was refused, and is set aside: the store's verdict: overdrawn`)
		want := p.SetAside()
		require.Len(w, want, 1)
		want[0].Write.Ticket = 0

		p = w.open(ann)
		assert.Equal(w, want, p.SetAside())
		p.flush() // nothing of this opening was refused
		assert.ErrorIs(w, errOf(p.Retry("raid")), profile.ErrInsufficient)
		assert.Zero(w, p.Balance("gems"), "a row is all or nothing")
		p.ok(p.Retry("raid", coins(10)))
		assert.Empty(w, p.SetAside())
		p.close()

		p = w.open(ann)
		assert.Equal(w, []int64{0, 3, 500}, []int64{p.Balance("coins"), p.Balance("gems"), p.Experience()})
		assert.ErrorIs(w, errOf(p.Retry("raid", coins(10))), profile.ErrDuplicate)
		assert.ErrorIs(w, errOf(p.Retry("never refused")), profile.ErrInvalid)
		assert.Len(w, w.stored(ann).Entries, 1, "only the experience is left")
	})
}

func TestARefusalEndsWhenItsKeyIsPostedOrDiscarded(t *testing.T) {
	for _, end := range []func(player) (profile.Ticket, error){
		func(p player) (profile.Ticket, error) { return p.Post("raid", coins(1)) },
		func(p player) (profile.Ticket, error) { return p.Discard("raid") },
	} {
		simulate(t, func(w world) {
			p := w.overdraw()
			require.Error(w, p.Flush(w.Context()))
			p.ok(end(p))
			p.close()
			assert.Empty(w, w.stored(ann).Entries)
		})
	}
}

func TestARefusalIsDurableOnceFlushHasToldOfIt(t *testing.T) {
	simulate(t, func(w world) {
		long := strings.Repeat("x", profile.MaxValue-10)
		p := w.overdraw(notes.Put("a", long), notes.Put("b", long))
		require.Error(w, p.Flush(w.Context()))
		p.store.Crash()

		p = w.open(ann)
		p.durably(p.Retry("raid", coins(10)))
		note, err := notes.Get(p.Profile, "b")
		require.NoError(w, err)
		assert.Equal(w, long, note)
		p.close()
		assert.Len(w, w.stored(ann).Entries, 3)
	})
}

func TestAnExportCarriesWhatIsSetAside(t *testing.T) {
	simulate(t, func(w world) {
		assert.Equal(w, string(setAsideSample(w)), string(w.overdraw().export()))
		w = w.elsewhere()
		_, err := profile.Import(w.Context(), w.store(), setAsideSample(w), profile.ImportOptions{})
		require.NoError(w, err)
		p := w.open(ann)
		p.durably(p.Retry("raid", coins(10)))
		assert.Equal(w, []int64{3, 500}, []int64{p.Balance("gems"), p.Experience()})
	})
}

func setAsideSample(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/format1/export-set-aside")
	require.NoError(t, err)
	return data
}

// picky is a game's server that refuses each write with an edit of some sections.
type picky struct {
	profile.Store
	sections []profile.SectionID
}

func (s picky) Apply(ctx context.Context, lease profile.Lease, writes []profile.Write) ([]profile.Verdict, error) {
	writes = slices.Clone(writes)
	for i, w := range writes {
		if slices.ContainsFunc(w.Edits, func(e profile.Edit) bool { return slices.Contains(s.sections, e.Section) }) {
			writes[i].Wipe = true // which with edits is malformed
		}
	}
	return s.Store.Apply(ctx, lease, writes)
}

func (w world) refusing(sections ...profile.SectionID) player {
	store := w.store()
	p, err := profile.Open(w.Context(), picky{store, sections}, profile.Options{Secret: ann})
	require.NoError(w, err)
	w.Cleanup(func() { _ = p.Close() })
	return player{p, w.T, store}
}

func TestARefusedCheckpointIsRetriedOnce(t *testing.T) {
	simulate(t, func(w world) {
		p := w.refusing("coop.counters", "coop.ties")
		p.save(profile.Count("steps", 7), profile.Discover("cave"))
		require.ErrorIs(w, p.Flush(w.Context()), profile.Malformed)
		p.ok(p.SetTie(profile.Tie{Player: cat.Key(), Kind: profile.Blocked}))
		require.Error(w, p.Flush(w.Context()))
		keys := setAsideKeys(p)
		require.Len(w, keys, 2)
		p.ok(p.Retry(keys[0]))
		require.Error(w, p.Close())

		p = w.open(ann)
		assert.Equal(w, []profile.RowKey{keys[1], keys[0]}, setAsideKeys(p), "a second refusal takes the place of the first")
		assert.ErrorIs(w, errOf(p.Retry(keys[1])), profile.ErrInvalid)
		p.ok(p.Retry(keys[0]))
		assert.ErrorIs(w, errOf(p.Retry(keys[0])), profile.ErrDuplicate)
		assert.EqualValues(w, 7, p.Counter("steps"))
		assert.True(w, p.Discovered("cave"))
	})
}

func TestAStoreThatWillNotKeepARefusalIsNotAskedForEver(t *testing.T) {
	simulate(t, func(w world) {
		p := w.refusing("coop.counters", "coop.set-aside")
		p.post("a", profile.Count("steps", 1))
		assert.ErrorIs(w, p.Flush(w.Context()), profile.Malformed)
		assert.Equal(w, []profile.RowKey{"a"}, setAsideKeys(p))
		assert.EqualValues(w, 1, p.Stats().Refused)
		assert.Zero(w, p.Stats().Waiting)
	})
}

// FuzzSetAside requires that a profile opens whatever its record holds, and can be rid of it.
func FuzzSetAside(f *testing.F) {
	store := profiletest.NewStore()
	_, err := profile.Import(f.Context(), store, setAsideSample(f), profile.ImportOptions{})
	require.NoError(f, err)
	sample, err := store.Load(f.Context(), profile.Lease{Player: ann.Key()}, false)
	require.NoError(f, err)
	entry := sample.Entries[0]
	for n := range len(entry.Value) + 1 {
		f.Add(entry.Value[:n])
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		simulate(t, func(w world) {
			w.behindItsBack(ann, profile.Write{Edits: []profile.Edit{put(entry.Section, entry.Name, string(value))}})
			p := w.open(ann)
			for _, r := range p.SetAside() {
				require.NoError(w, r.Write.Check())
				p.durably(p.Discard(r.Key))
				require.Empty(w, w.stored(ann).Entries)
			}
		})
	})
}
