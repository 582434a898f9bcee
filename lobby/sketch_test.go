package lobby

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// setOf is made of names, each followed by its text.
func setOf(t testing.TB, pairs ...string) *content.Set {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return hashed(t, files)
}

// levels returns many files, as of one version.
func levels(n int, version byte) fstest.MapFS {
	files := fstest.MapFS{}
	for i := range n {
		files[fmt.Sprintf("maps/dungeons/level-%05d.tmj", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "[%d]", version)}
	}
	return files
}

func hashed(t testing.TB, files fstest.MapFS) *content.Set {
	set, err := content.FromFS(files)
	require.NoError(t, err)
	return set
}

func TestASketchNamesTheFilesThatDiffer(t *testing.T) {
	long := strings.Repeat("é", 40) + "/cave.tmj"
	host := setOf(t, "hero.json", "1", "same.csv", "a", "cave.tmj", "[0]", "boss.json", "1", long, "[0]")
	guest := setOf(t, "hero.json", "2", "same.csv", "a", "cave.tmj", "[7]", "mod.csv", "a", long, "[7]")
	assert.Equal(t, []string{
		`"...` + strings.Repeat("é", 26) + `/cave.tmj" differs`, `"boss.json" is only there`,
		`"cave.tmj" differs`, `"hero.json" differs`, `"mod.csv" is only here`,
	}, sketchOf(host).differences(guest, "here", "there"))

	assert.Empty(t, sketchOf(host).differences(host, "here", "there"))
	assert.Empty(t, Sketch(nil).differences(guest, "here", "there"))
	assert.Equal(t, []string{`"a.json" is only here`}, sketchOf(nil).differences(setOf(t, "a.json", "1"), "here", "there"))
	assert.Equal(t, []string{`"a.json" is only there`}, sketchOf(setOf(t, "a.json", "1")).differences(nil, "here", "there"))
}

func TestASketchOfTenThousandFilesNamesSomeHoweverManyDiffer(t *testing.T) {
	sketch := sketchOf(hashed(t, levels(10_000, 1)))
	assert.Less(t, len(sketch), 6000)
	for _, changed := range []int{1, 3, 30, 1000, 10_000} {
		files := levels(10_000, 1)
		maps.Copy(files, levels(changed, 2))
		lines := sketch.differences(hashed(t, files), "here", "there")
		if changed > mostNamed {
			require.Equal(t, "more files may differ", lines[len(lines)-1])
			lines = lines[:len(lines)-1]
		}
		require.Len(t, lines, min(changed, mostNamed))
		for _, line := range lines {
			var level int
			_, err := fmt.Sscanf(line, `"maps/dungeons/level-%d.tmj" differs`, &level)
			require.NoError(t, err, line)
			assert.Less(t, level, changed)
		}
	}
}

func gameOf(t *testing.T, c *content.Set) Game {
	spec, err := rules.Spec{Name: "game", MaxPlayers: rules.MaxSlots}.Resolve()
	require.NoError(t, err)
	game, err := NewGame(spec, c, []string{"pick"})
	require.NoError(t, err)
	return game
}

func TestAPlanTakesAsMuchOfASketchAsFits(t *testing.T) {
	files := levels(10_000, 1)
	host := gameOf(t, hashed(t, files))
	files["maps/dungeons/level-04321.tmj"] = &fstest.MapFile{Data: []byte("[2]")}
	guest := gameOf(t, hashed(t, files))

	plan := Plan{Run: 1, ID: 1, Running: true, Fingerprint: host.Fingerprint, Settings: make([]byte, MaxSettings)}
	for range rules.MaxSlots {
		plan.Seats = append(plan.Seats, lockstep.Seat{Name: strings.Repeat("x", maxText), Pick: "pick", Loadout: make([]byte, MaxLoadout)})
	}
	assert.Empty(t, host.PlanFor(Hello{Fingerprint: host.Fingerprint}, plan).Files)

	data := Encode(host.PlanFor(Hello{Fingerprint: guest.Fingerprint}, plan))
	assert.Len(t, data, maxMessage)
	received, err := Decode(data)
	require.NoError(t, err)
	err = received.(Plan).Check(guest, 2)
	assert.ErrorContains(t, err, `"maps/dungeons/level-04321.tmj" differs`)
}

func TestANewHostNamesTheFileOfASurvivorsMatch(t *testing.T) {
	survivor := gameOf(t, nil).withMatch(setOf(t, "cave.tmj", "[0]", "bat.json", "1"))
	successor := gameOf(t, nil).withMatch(setOf(t, "cave.tmj", "[7]"))
	err := successor.MatchMismatch(Hello{Match: survivor.Fingerprint.Match, Files: survivor.MatchSketch()})
	assert.ErrorIs(t, err, ErrMismatch)
	assert.ErrorContains(t, err, `"bat.json" is only in the run; "cave.tmj" differs`)
}

func TestPeersWithIntsOfTwoSizesPlayOnlyIfTheGameAllows(t *testing.T) {
	check := func(allowed bool, hostBits, guestBits int) error {
		spec, err := rules.Spec{Name: "game", AnyIntSize: allowed}.Resolve()
		require.NoError(t, err)
		plan := Plan{Running: true, Fingerprint: fingerprintOf(spec, nil, hostBits)}
		received, err := Decode(Encode(Hello{Fingerprint: fingerprintOf(spec, nil, guestBits)}))
		require.NoError(t, err)
		err = plan.Check(Game{Fingerprint: received.(Hello).Fingerprint}, 2)
		return err
	}
	assert.ErrorIs(t, check(false, 64, 32), ErrMismatch)
	assert.ErrorContains(t, check(false, 64, 32), "the host runs a 64-bit build and this is a 32-bit one")
	assert.ErrorContains(t, check(false, 32, 64), "the host runs a 32-bit build and this is a 64-bit one")
	assert.Contains(t, gameOf(t, nil).objection(Hello{Fingerprint: Fingerprint{Int32: strconv.IntSize == 64}}), "-bit one, which this game does not mix")
	assert.NoError(t, check(false, 32, 32))
	assert.NoError(t, check(false, 64, 64))
	assert.NoError(t, check(true, 64, 32))
	assert.NoError(t, check(true, 32, 64))
	assert.Equal(t, strconv.IntSize == 32, gameOf(t, nil).Fingerprint.Int32)
}

func FuzzSketch(f *testing.F) {
	own := setOf(f, "a.json", "1", "b.csv", "2")
	f.Add([]byte(sketchOf(setOf(f, "a.json", "2", "c.tmj", "[]"))))
	// Every cell holds a record that belongs in only some of them.
	forged := newRecord("\x1b[2J", content.Hash{})
	f.Add([]byte(strings.Repeat(string(rune(recordSize))+string(forged[:]), 2*sketchCells)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, set := range []*content.Set{own, nil} {
			lines := Sketch(data).differences(set, "here", "there")
			require.LessOrEqual(t, len(lines), mostNamed+1)
			require.False(t, strings.ContainsFunc(strings.Join(lines, ""), func(r rune) bool { return !strconv.IsPrint(r) }))
		}
	})
}

func BenchmarkSketchOfTenThousandFiles(b *testing.B) {
	set := hashed(b, levels(10_000, 1))
	for b.Loop() {
		sketchOf(set)
	}
}
