package profile_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

var update = flag.Bool("update", false, "write the golden files, which only a new format may do")

const goldenExport, goldenRows = "testdata/format1/export", "testdata/format1/rows.txt"

func golden(t testing.TB) []byte {
	data, err := os.ReadFile(goldenExport)
	require.NoError(t, err)
	return data
}

func (p player) export() []byte {
	p.t.Helper()
	data, err := p.Export(p.t.Context())
	require.NoError(p.t, err)
	return data
}

// live gives a profile something of everything, with its saves in either order.
func live(p player, backwards bool) {
	p.post(profile.RunKey(7), coins(120), profile.Earn("gem", 2), profile.GainExperience(450), profile.CountRun())
	p.post("shop/boots", spend(20), profile.Unlock("boots"))
	tricks := map[string]struct{ Skill int }{"sit": {1}, "beg": {2}, "roll": {3}}
	changes := []profile.Change{
		profile.Count("kills", 300), profile.AdvanceQuest("rats", 3), profile.FinishQuest("ferry"), profile.Discover("cave"),
		profile.Collect("cap"), profile.Wear("head", "cap"), profile.Miss("chest"), profile.Lock("daily", time.Unix(2_000_000_000, 0)),
		oldPets.Put("rex", oldPet{2, tricks}),
	}
	ties := []profile.Tie{{Player: bob.Key(), Kind: profile.Friend, Name: "Bob"}, {Player: cat.Key(), Kind: profile.Blocked}}
	if backwards {
		slices.Reverse(changes)
		slices.Reverse(ties)
		changes = append(changes, profile.Miss("undone"), profile.Hit("undone"))
	}
	for _, change := range changes {
		p.save(change)
	}
	for _, tie := range ties {
		p.ok(p.SetTie(tie))
	}
}

func checkGolden(t *testing.T, path string, got []byte) {
	if *update {
		require.NoError(t, os.WriteFile(path, got, 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}

func TestEqualStatesExportAsFormat1(t *testing.T) {
	for _, backwards := range []bool{false, true} {
		simulate(t, func(w world) {
			p := w.open(ann)
			live(p, backwards)
			checkGolden(w.T, goldenExport, p.export())
		})
	}
}

func TestAStoresRowsAreFormat1(t *testing.T) {
	simulate(t, func(w world) {
		_, err := profile.Import(w.Context(), w.store(), golden(w), profile.ImportOptions{})
		require.NoError(w, err)
		store, owls := w.store(), profile.CrewID{7}
		lease, err := store.Acquire(w.Context(), ann.Key(), profile.WriterID{9}, false)
		require.NoError(w, err)
		_, err = store.Apply(w.Context(), lease, []profile.Write{
			{Ticket: 1, Crew: &profile.CrewOp{Kind: profile.CrewFound, Crew: owls, Actor: ann.Key(), Name: "Owls"}},
			{Ticket: 2, Crew: &profile.CrewOp{Kind: profile.CrewInvite, Crew: owls, Actor: ann.Key(), Target: bob.Key()}},
			{Ticket: 3, Row: profile.Row{Key: "shop/boots"}},
		})
		require.NoError(w, err)

		var text strings.Builder
		rows := w.db.Rows()
		for _, key := range slices.Sorted(maps.Keys(rows)) {
			fmt.Fprintf(&text, "%+q %x\n", key, rows[key])
		}
		short := strings.NewReplacer(quoted(ann), "<ann>", quoted(bob), "<bob>")
		checkGolden(w.T, goldenRows, []byte(short.Replace(text.String())))
	})
}

func quoted(s profile.Secret) string {
	key := s.Key()
	text := fmt.Sprintf("%+q", key[:])
	return text[1 : len(text)-1]
}

func TestAnImportBringsAllAndPaysNothingAgain(t *testing.T) {
	simulate(t, func(w world) {
		secret, err := profile.Import(w.Context(), w.store(), golden(w), profile.ImportOptions{})
		require.NoError(w, err)
		assert.Equal(w, ann, secret)
		p := w.open(profile.Secret{})
		assert.Equal(w, ann.Key(), p.Key())
		assert.Equal(w, []int64{100, 450}, []int64{p.Balance("coins"), p.Experience()})
		assert.ErrorIs(w, errOf(p.Post(profile.RunKey(7), coins(120))), profile.ErrDuplicate)
		assert.Equal(w, golden(w), p.export())
	})
}

func TestAnImportNeverSilentlyOverwrites(t *testing.T) {
	simulate(t, func(w world) {
		attempt := func(options profile.ImportOptions) error {
			_, err := profile.Import(w.Context(), w.store(), golden(w), options)
			return err
		}
		owner := w.open(profile.Secret{})
		assert.ErrorIs(w, attempt(profile.ImportOptions{Replace: true}), profile.ErrInUse)
		owner.close()
		rows := w.db.Rows()
		assert.ErrorIs(w, attempt(profile.ImportOptions{}), profile.ErrOccupied)
		assert.Equal(w, rows, w.db.Rows())

		require.NoError(w, attempt(profile.ImportOptions{KeepOwner: true}))
		p := w.open(profile.Secret{})
		assert.Equal(w, owner.Key(), p.Key())
		p.close()

		require.NoError(w, attempt(profile.ImportOptions{Replace: true}))
		p = w.open(profile.Secret{})
		p.post("since", coins(1), profile.Discover("peak"))
		assert.ErrorIs(w, attempt(profile.ImportOptions{Replace: true}), profile.ErrInUse)
		p.close()
		assert.ErrorIs(w, attempt(profile.ImportOptions{}), profile.ErrOccupied)
		assert.Len(w, w.stored(ann).Journal, 3)

		require.NoError(w, attempt(profile.ImportOptions{Replace: true}))
		assert.Equal(w, golden(w), w.open(profile.Secret{}).export())
	})
}

func seal(body []byte) []byte {
	sum := sha256.Sum256(body)
	return append(slices.Clip(body), sum[:]...)
}

func TestAnExportIsDescribedAsItsProfileReads(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		live(p, false)
		described, err := profile.DescribeExport(p.export())
		require.NoError(w, err)
		require.NotEmpty(w, p.Balances())
		assert.Equal(w, profile.Description{Key: p.Key(), Experience: p.Experience(), Runs: p.Runs(), Balances: p.Balances()}, described)
	})
}

func TestABadExportTouchesNoStore(t *testing.T) {
	store, whole := profiletest.NewStore(), golden(t)
	refused := func(data []byte, want error) {
		t.Helper()
		_, err := profile.Import(t.Context(), store, data, profile.ImportOptions{Replace: true})
		require.ErrorIs(t, err, want)
		_, err = profile.CheckExport(data)
		require.ErrorIs(t, err, want)
	}
	player, err := profile.CheckExport(whole)
	require.NoError(t, err)
	assert.Equal(t, ann.Key(), player)
	body := whole[:len(whole)-sha256.Size]
	for i := range whole {
		refused(whole[:i], profile.ErrDamaged)
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		refused(flipped, profile.ErrDamaged)
		if i < len(body) {
			refused(seal(body[:i]), profile.ErrDamaged)
		}
	}
	refused(make([]byte, profile.MaxExport+1), profile.ErrDamaged)
	refused(seal(append(bytes.Clone(body), 0)), profile.ErrDamaged)
	refused(seal(bytes.Replace(body, []byte("coins\x27"), []byte("coins\xf1\x01"), 1)), profile.ErrDamaged) // overdrawn
	refused(seal(bytes.Replace(body, []byte("\n\x01"), []byte("\n\x02"), 1)), profile.ErrNewer)
	assert.Zero(t, store.Calls())
}

// FuzzImport seals its input, to get past the checksum. What imports must open, and export
// as it was.
func FuzzImport(f *testing.F) {
	whole := golden(f)
	body := whole[:len(whole)-sha256.Size]
	f.Add(body)
	for i := 16; i < len(body); i += 5 {
		flipped := bytes.Clone(body)
		flipped[i] ^= 1 << (i % 8)
		f.Add(flipped)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		ctx, store := context.Background(), profiletest.NewStore()
		if _, err := profile.Import(ctx, store, seal(body), profile.ImportOptions{}); err != nil {
			require.Zero(t, store.Calls())
			return
		}
		p, err := profile.Open(ctx, store, profile.Options{})
		require.NoError(t, err)
		again, err := p.Export(ctx)
		require.NoError(t, err)
		require.NoError(t, p.Close())
		require.Equal(t, seal(body), again)
	})
}
