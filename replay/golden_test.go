package replay_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

var addGolden = flag.Bool("add-golden", false, "write the golden files of a new format version")

func golden(t testing.TB, name string) []byte { return goldenOf(t, "format1", name) }

func goldenOf(t testing.TB, format, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", format, name+".replay"))
	require.NoError(t, err)
	return data
}

func TestThePresentFormatHasGoldenFiles(t *testing.T) {
	dir := filepath.Join("testdata", fmt.Sprint("format", tape.Format))
	if *addGolden {
		require.NoError(t, os.Mkdir(dir, 0o755), "those of a version are never rewritten")
		r := record(t)
		for name, data := range map[string][]byte{"host": r.host, "healed": r.healed, "late": r.late, "desync": r.desync} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name+".replay"), data, 0o644))
		}
	}
	assert.DirExists(t, dir)
}

func TestEveryFormatPlays(t *testing.T) {
	odd := game
	odd.strayAt = 100
	for format, hash := range map[string]string{"format1": "49a6ffb7097e4131", "format2": "c9f0aaf238f523f7"} {
		for name, r := range map[string]tallyRules{"host": game, "healed": odd, "late": game} {
			p := open(t, goldenOf(t, format, name), r)
			require.ErrorIs(t, playOn(p), io.EOF, "%s %s", format, name)
			assert.Equal(t, hash, p.Hash().String(), name)
			assert.EqualValues(t, tallySteps, p.Step())
			assert.Equal(t, []string{"Host", "Guest 2", "Guest 3", "Guest 4"}, p.Names())
		}
	}
}

func TestFormat1sHeaderAndReportAreWhole(t *testing.T) {
	r := read(t, golden(t, "desync"))
	assert.Equal(t, replay.Header{
		Game: "tally", Version: "1", Content: tallyContent(t).Hash(), StepRate: 30, HashInterval: 60, InputDelay: 4,
		Netcode: (rules.Resilient | rules.Healing).Shared(),
		Names:   []string{"Host", "Guest 2", "Guest 3"}, Slot: 1, Platform: "linux/amd64 go1.26.8",
	}, r.Header)
	assert.Equal(t, []replay.Report{{
		Step: 120, Earliest: 100, Latest: 100,
		Claims: []replay.Claim{
			{Slot: 0, Name: "Host", Hash: 0xaa770062b195e63f},
			{Slot: 1, Name: "Guest 2", Hash: 0x8435bd228cbce6c6, Odd: true},
			{Slot: 2, Name: "Guest 3", Hash: 0xaa770062b195e63f},
		},
		Comparison: &replay.Comparison{
			Sound:  replay.Side{Slot: 0, Platform: "linux/amd64 go1.26.8"},
			Odd:    replay.Side{Slot: 1, Platform: "linux/amd64 go1.26.8"},
			Fields: []replay.Field{{Path: "Sums[1]", Sound: "167", Odd: "168"}},
		},
	}}, r.Reports)
	assert.Equal(t, r.Reports, read(t, golden(t, "host")).Reports)
}
