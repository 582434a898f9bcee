package replay_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/replay"
)

// stream hides all that could tell a reader's size.
type stream struct{ io.Reader }

// filled returns a header, a setup, and as many chunks as make up a size.
func filled(t testing.TB, size int, chunk func(i int) []byte) []byte {
	file := golden(t, "host")
	chunks := chunksOf(file)[:2]
	for i := 0; size > 0; i++ {
		chunks = append(chunks, chunk(i))
		size -= len(chunks[len(chunks)-1]) + 12
	}
	return seal(file, chunks...)
}

func always(chunk ...byte) func(int) []byte { return func(int) []byte { return chunk } }

func jumpTo(step int) []byte { return binary.AppendUvarint([]byte{byte(tape.KindJump)}, uint64(step)) }

func reportChunk(r replay.Report) []byte {
	stored, _ := r.MarshalBinary() // it never fails
	return append([]byte{byte(tape.KindReport)}, stored...)
}

// fullReport is as long as the kit makes one, for sixteen players.
func fullReport() []byte {
	return reportChunk(replay.Report{
		Claims:     slices.Repeat([]replay.Claim{{Name: "Guest 12", Hash: 1 << 60}}, 16),
		Comparison: &replay.Comparison{Fields: slices.Repeat([]replay.Field{{Path: "Enemies[3].HP", Sound: "40", Odd: "41"}}, 32)},
	})
}

func shapes() map[string]func(int) []byte {
	const steps = byte(tape.KindSteps)
	return map[string]func(int) []byte{
		"one-step chunks":   always(steps, 1, pack.Plain, 1),
		"empty chunks":      always(steps, 0),
		"hashes":            always(steps, 1, pack.Plain, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8),
		"compressed chunks": always(pack.Append([]byte{steps, 1}, make([]byte, tape.MaxSteps))...),
		"seek snapshots":    always(byte(tape.KindSeek), 0),
		"jumps":             jumpTo,
		"unknown chunks":    always(99),
	}
}

// The figure counts every allocation, so it holds whenever the collector runs.
func TestReadingTakesAtMostThreeTimesTheFile(t *testing.T) {
	for name, chunk := range shapes() {
		file := filled(t, 1<<20, chunk)
		times := func(r io.Reader) float64 {
			var err error
			allocated := allocatedBy(func() { _, err = replay.Read(r) })
			require.NoError(t, err, name)
			return float64(allocated) / float64(len(file))
		}
		sized, streamed := times(bytes.NewReader(file)), times(stream{bytes.NewReader(file)})
		t.Logf("%s: %.2f times the file, and %.2f from a stream", name, sized, streamed)
		assert.Less(t, sized, 1.7, name)
		assert.Less(t, streamed, 2.8, name)
	}
}

func TestReportsCannotOutgrowTheirFile(t *testing.T) {
	const report, emptyMap, allowance = byte(tape.KindReport), 0xa0, 16 << 20
	emptyFields := append([]byte{report, 0xa1, 5, 0xa1, 3, 0x98, 255}, bytes.Repeat([]byte{emptyMap}, 255)...)
	for name, c := range map[string]struct {
		chunk []byte
		size  int
		opens bool
	}{
		"full reports":  {fullReport(), 5 << 20, true},
		"one long text": {reportChunk(replay.Report{Note: strings.Repeat("a", 5<<20)}), 1, true},
		"empty reports": {[]byte{report, emptyMap}, 5 << 20, false},
		"empty fields":  {emptyFields, 1 << 20, false},
	} {
		file := filled(t, c.size, always(c.chunk...))
		var r *replay.Replay
		var err error
		allocated := allocatedBy(func() { r, err = replay.Read(bytes.NewReader(file)) })
		t.Logf("%s: %.2f times the file", name, float64(allocated)/float64(len(file)))
		assert.Less(t, allocated, uint64(3*len(file)+allowance), name)
		if c.opens {
			require.NoError(t, err, name)
			assert.Len(t, r.Reports, len(chunksOf(file))-2, name)
		} else {
			assert.ErrorIs(t, err, replay.ErrDamaged, name)
			assert.ErrorContains(t, err, "its desync reports would take more memory", name)
		}
	}
}

func TestASnapshotTakesItsOwnSizeOnceAndNothingIfTooLarge(t *testing.T) {
	const slack = 1 << 20
	for _, c := range []struct {
		kind       tape.Kind
		size, most int
		says       string
	}{
		{tape.KindJump, 8 << 20, 8<<20 + slack, "unreadable"},
		{tape.KindJump, tape.MaxSnapshot + 1, slack, "unpacks to more than 65 MiB"},
		{tape.KindSetup, 8 << 20, slack, "unpacks to more than 1 MiB"},
	} {
		file, set := golden(t, "host"), tallyContent(t)
		r := read(t, seal(file, chunksOf(file)[0], pack.Append([]byte{byte(c.kind), 0}, make([]byte, c.size))))
		var err error
		allocated := allocatedBy(func() { _, err = replay.NewPlayer(r, game, set) })
		assert.ErrorContains(t, err, c.says)
		assert.Less(t, allocated, uint64(c.most), c.says)
	}
}

func TestAFileThatIsTooLargeIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "huge.replay"))
	require.NoError(t, err)
	defer file.Close() //nolint:errcheck // only temporary
	_, err = file.WriteAt(golden(t, "host"), 0)
	require.NoError(t, err)
	require.NoError(t, file.Truncate(replay.MaxSize+1))

	for _, huge := range []io.Reader{file, io.NewSectionReader(file, 0, 8<<30)} {
		assert.Less(t, allocatedBy(func() { _, err = replay.Read(huge) }), uint64(64<<10))
		assert.ErrorIs(t, err, replay.ErrDamaged)
		assert.ErrorContains(t, err, "larger than 512 MiB")
	}
}

// shrunk tells too small a size, as a file does that is still being recorded.
type shrunk struct{ *bytes.Reader }

func (s shrunk) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekEnd {
		offset -= 100
	}
	return s.Reader.Seek(offset, whence)
}

func TestEveryKindOfReaderGivesTheSameReplay(t *testing.T) {
	file := filled(t, 200<<10, shapes()["hashes"])
	within := bytes.NewReader(append([]byte("before"), file...))
	_, err := within.Seek(int64(len("before")), io.SeekStart)
	require.NoError(t, err)
	for _, reader := range []io.Reader{within, shrunk{bytes.NewReader(file)}, iotest.DataErrReader(bytes.NewReader(file))} {
		r, err := replay.Read(reader)
		require.NoError(t, err)
		assert.Equal(t, read(t, file), r)
	}

	_, err = replay.Read(io.MultiReader(bytes.NewReader(file), iotest.ErrReader(io.ErrUnexpectedEOF)))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF, "a download that broke off is not a recording that did")
}

// BenchmarkRead shows that the speed is the same at every size.
func BenchmarkRead(b *testing.B) {
	for name, chunk := range shapes() {
		for label, size := range map[string]int{"1MiB": 1 << 20, "16MiB": 16 << 20} {
			b.Run(name+"/"+label, func(b *testing.B) {
				file := filled(b, size, chunk)
				b.SetBytes(int64(len(file)))
				for b.Loop() {
					read(b, file)
				}
			})
		}
	}
}
