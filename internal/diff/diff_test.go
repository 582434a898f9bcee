package diff_test

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/diff"
	"github.com/coopkit/coopkit/internal/save"
)

type cell struct{ X, Y int8 }

type enemy struct {
	HP    int32
	Alive bool
}

type world struct {
	Enemies []enemy
	Scores  map[int]int64
	Names   map[string]string
	Walls   map[cell]bool
	Grid    []byte
	Empty   []int
	Speed   float64
	Zoom    float32
	Story   string
}

func saved(t testing.TB, change func(*world)) []byte {
	w := &world{
		Enemies: []enemy{{10, true}, {20, true}, {30, true}, {40, true}},
		Scores:  map[int]int64{7: 1, 300: 2},
		Names:   map[string]string{"a b": "x"},
		Walls:   map[cell]bool{{1, -2}: true},
		Grid:    []byte{1, 2, 3},
		Zoom:    0.1,
		Story:   strings.Repeat("é", 100),
	}
	change(w)
	saver, err := save.For[world]()
	require.NoError(t, err)
	data, err := saver.Save(w)
	require.NoError(t, err)
	return data
}

func lines(fields []diff.Field) (out []string) {
	for _, f := range fields {
		out = append(out, f.Path+": "+f.A+" | "+f.B)
	}
	return out
}

var changes = map[string]struct {
	change func(*world)
	want   []string
}{
	"nothing": {func(*world) {}, nil},
	"a field": {func(w *world) { w.Enemies[3].HP++ }, []string{"Enemies[3].HP: 40 | 41"}},
	"a shorter list": {
		func(w *world) { w.Enemies, w.Enemies[1].Alive = w.Enemies[:2], false },
		[]string{"len(Enemies): 4 | 2", "Enemies[1].Alive: true | false"},
	},
	"entries": {
		func(w *world) { w.Scores = map[int]int64{-1: 5, 8: 0, 300: math.MinInt64} },
		[]string{"Scores[7]: 1 | absent", "Scores[8]: absent | 0", "Scores[300]: 2 | -9223372036854775808", "Scores[-1]: absent | 5"},
	},
	"a text key":     {func(w *world) { w.Names["a b"] = "y" }, []string{`Names["a b"]: "x" | "y"`}},
	"a struct key":   {func(w *world) { w.Walls[cell{1, -2}] = false }, []string{"Walls[{X: 1, Y: -2}]: true | false"}},
	"terminal codes": {func(w *world) { w.Names["\x1b[2J"] = "\u202e\n" }, []string{`Names["\x1b[2J"]: absent | "\u202e\n"`}},
	"nil and empty":  {func(w *world) { w.Empty = []int{} }, []string{"Empty: nil | []"}},
	"a long list": {
		func(w *world) { w.Empty = make([]int, 1000) },
		[]string{"Empty: nil | [" + strings.Repeat("0, ", 20) + "..."},
	},
	"bytes":         {func(w *world) { w.Grid = []byte{1, 9, 3, 4} }, []string{"len(Grid): 3 | 4", "Grid[1]: 2 | 9"}},
	"negative zero": {func(w *world) { w.Speed = math.Copysign(0, -1) }, []string{"Speed: 0 | -0"}},
	"the last bit":  {func(w *world) { w.Zoom = math.Nextafter32(w.Zoom, 1) }, []string{"Zoom: 0.1 | 0.10000001"}},
	"not finite": {
		func(w *world) { w.Zoom, w.Speed = float32(math.Inf(-1)), math.NaN() },
		[]string{"Zoom: 0.1 | -Inf", "Speed: 0 | NaN"},
	},
	"the end of a long text": {
		func(w *world) { w.Story += "!" },
		[]string{`Story: ..."éééééééééé" | ..."éééééééééé!"`},
	},
}

func TestTheDefaultSaveGivesPaths(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			fields, more := diff.Saved(saved(t, func(*world) {}), saved(t, c.change), 10)
			assert.Equal(t, c.want, lines(fields))
			assert.False(t, more)
		})
	}
}

var oddPairs = map[string]struct {
	a, b string
	want []string
}{
	"a custom save":    {"0123456789", "0x234abc8", []string{"length: 10 | 9", "byte 1: 31 | 78", "bytes 5-7: 353637 | 616263"}},
	"nothing saved":    {"", "\xa0", []string{"length: 0 | 1"}},
	"cut off":          {"\xa1\x61A\x01", "\xa1\x61A\x18", []string{"byte 3: 01 | 18"}},
	"a false length":   {"\xa1\x61A\x01", "\xa1\x61A\x9b\xff\xff\xff\xff\xff\xff\xff\xff", []string{"length: 4 | 12", "byte 3: 01 | 9b"}},
	"a longer length":  {"\xa1\x61A\x80", "\xa1\x61A\x98\x00", []string{"length: 4 | 5", "byte 3: 80 | 98"}},
	"a longer number":  {"\xa1\x61A\x01", "\xa1\x61A\x18\x01", []string{"A: 1 (byte 0 on: 0x01) | 1 (byte 0 on: 0x1801)"}},
	"half floats":      {"\xa1\x61A\xf9\x3e\x00", "\xa1\x61A\xf9\x80\x01", []string{"A: 1.5 | -5.9604645e-08"}},
	"tags":             {"\xa2\x61A\xc1\x01\x61B\xc1\x01", "\xa2\x61A\xc1\x02\x61B\xc2\x01", []string{"A: 1 | 2", "B: tag 1 1 | tag 2 1"}},
	"unsorted alike":   {"\xa2\x61B\x01\x61A\x02", "\xa2\x61B\x01\x61A\x03", []string{"A: 2 | 3"}},
	"unsorted, unlike": {"\xa1\x61M\xa2\x02\x00\x01\x00", "\xa1\x61M\xa2\x01\x00\x02\x00", []string{"M: {2: 0, 1: 0} | {1: 0, 2: 0}"}},
}

func TestOtherSaves(t *testing.T) {
	for name, c := range oddPairs {
		t.Run(name, func(t *testing.T) {
			fields, more := diff.Saved([]byte(c.a), []byte(c.b), 10)
			assert.Equal(t, c.want, lines(fields))
			assert.False(t, more)
		})
	}
}

func TestTheLimit(t *testing.T) {
	a, b := saved(t, func(*world) {}), saved(t, changes["entries"].change)
	for limit, want := range map[int]int{-1: 1, 0: 1, 3: 3, 4: 4, 5: 4} {
		fields, more := diff.Saved(a, b, limit)
		assert.Len(t, fields, want)
		assert.Equal(t, want < 4, more)
	}
}

// large returns pairs of about size bytes that are as deep or as wide as can be.
func large(size int) map[string][2][]byte {
	pair := func(head, unit string) [2][]byte {
		body := "\xa1\x61A" + head + strings.Repeat(unit, size/len(unit))
		return [2][]byte{[]byte(body + "\x01"), []byte(body + "\x02")}
	}
	n := size + 1
	list := string([]byte{0x9a, byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
	return map[string][2][]byte{
		"lists":  pair("", "\x81"),
		"maps":   pair("", "\xa1\x00"),
		"tags":   pair("", "\xc1"),
		"wide":   pair(list, "\x80"),
		"custom": {make([]byte, size), bytes.Repeat([]byte{1}, size)},
	}
}

func TestLargeStatesTakeLittleMemory(t *testing.T) {
	for name, pair := range large(1 << 20) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fields, _ := diff.Saved(pair[0], pair[1], 10)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<10), name)
		assert.Equal(t, name != "custom", strings.HasPrefix(fields[0].Path, "A"), name)
		requireReadable(t, fields)
	}
}

func BenchmarkSaved(b *testing.B) {
	for name, pair := range large(64 << 20) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(pair[0])))
			for b.Loop() {
				diff.Saved(pair[0], pair[1], 10)
			}
		})
	}
}

func requireReadable(t *testing.T, fields []diff.Field) {
	for _, f := range fields {
		require.NotEqual(t, f.A, f.B, f.Path)
		for _, s := range []string{f.Path, f.A, f.B} {
			require.NotEmpty(t, s)
			require.Less(t, len(s), 1000)
			require.True(t, utf8.ValidString(s) && !slices.ContainsFunc([]rune(s), func(r rune) bool { return !strconv.IsPrint(r) }), "%q", s)
		}
	}
}

func FuzzSaved(f *testing.F) {
	for _, c := range changes {
		f.Add(saved(f, func(*world) {}), saved(f, c.change), uint8(3))
	}
	for _, c := range oddPairs {
		f.Add([]byte(c.a), []byte(c.b), uint8(1))
	}
	f.Fuzz(func(t *testing.T, a, b []byte, limit uint8) {
		fields, more := diff.Saved(a, b, int(limit))
		require.Equal(t, bytes.Equal(a, b), len(fields) == 0)
		require.LessOrEqual(t, len(fields), max(1, int(limit)))
		requireReadable(t, fields)

		all, _ := diff.Saved(a, b, math.MaxInt)
		require.Equal(t, all[:len(fields)], fields)
		require.Equal(t, len(all) > len(fields), more)
	})
}
