package replay_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/replay"
)

const startSize = 13

// chunksOf splits a file into each chunk's kind and payload, as its manual says.
func chunksOf(file []byte) (chunks [][]byte) {
	for file = file[startSize:]; len(file) > 0; {
		size := binary.LittleEndian.Uint32(file[1:])
		chunks = append(chunks, append([]byte{file[0]}, file[9:9+size]...))
		file = file[13+size:]
	}
	return chunks
}

// seal gives chunks the right sums, as a forger would.
func seal(start []byte, chunks ...[]byte) []byte {
	file, sum := bytes.Clone(start[:startSize]), uint32(0)
	for _, chunk := range chunks {
		for _, piece := range [][]byte{binary.LittleEndian.AppendUint32(chunk[:1:1], uint32(len(chunk)-1)), chunk[1:]} {
			sum = crc32.Update(sum, crc32.IEEETable, piece)
			file = binary.LittleEndian.AppendUint32(append(file, piece...), sum)
		}
	}
	return file
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAChunkOfALaterReleaseIsSkipped(t *testing.T) {
	file := golden(t, "host")
	chunks := chunksOf(file)
	require.Equal(t, file, seal(file, chunks...))
	later := seal(file, append([][]byte{chunks[0], {99, 1, 2, 3}}, chunks[1:]...)...)
	assert.ErrorIs(t, playOn(open(t, later, game)), io.EOF)
}

func TestAFileCannotMakeItsReaderAllocateWithoutBound(t *testing.T) {
	file := golden(t, "host")
	chunks := chunksOf(file)
	bomb := bytes.NewBuffer([]byte{5, 30, 1})
	w, err := flate.NewWriter(bomb, flate.BestSpeed)
	require.NoError(t, err)
	_, err = w.Write(make([]byte, 40<<20))
	require.NoError(t, errors.Join(err, w.Close()))

	forged := seal(file, chunks[0], chunks[1], bomb.Bytes())
	assert.Less(t, allocatedBy(func() { err = playOn(open(t, forged, game)) }), uint64(8<<20))
	assert.ErrorContains(t, err, "unpacks to more than 1 MiB")

	endless := io.MultiReader(bytes.NewReader([]byte("some other file")), bytes.NewReader(make([]byte, 10<<20)))
	assert.Less(t, allocatedBy(func() { _, err = replay.Read(endless) }), uint64(1<<20))
	assert.ErrorIs(t, err, replay.ErrNotReplay)
}

// FuzzReplay changes one chunk of a good file, and mends the sums, so that it reaches
// past them.
func FuzzReplay(f *testing.F) {
	file, set := golden(f, "healed"), tallyContent(f)
	good := chunksOf(file)[:12]
	for i, chunk := range good {
		f.Add(uint8(i), chunk)
	}
	f.Fuzz(func(t *testing.T, place uint8, chunk []byte) {
		if len(chunk) == 0 {
			return
		}
		chunks := append([][]byte{}, good...)
		chunks[int(place)%len(chunks)] = chunk
		r, err := replay.Read(bytes.NewReader(seal(file, chunks...)))
		if err != nil {
			require.True(t, errors.Is(err, replay.ErrDamaged) || errors.Is(err, replay.ErrCutOff), err)
			return
		}
		p, err := replay.NewPlayer(r, game, set)
		if err != nil {
			return
		}
		// The game trusts its state, and may crash on a forged one. The reader may not.
		for !errors.Is(err, io.EOF) && !errors.Is(err, replay.ErrCutOff) {
			err = p.Next()
		}
		_ = p.Seek(r.Last / 2)
		assert.NotNil(t, p.State())
	})
}

func FuzzRead(f *testing.F) {
	f.Add(golden(f, "desync"))
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := replay.Read(bytes.NewReader(file))
		assert.NotEqual(t, r == nil, err == nil)
	})
}

func FuzzReport(f *testing.F) {
	stored, err := read(f, golden(f, "desync")).Reports[0].MarshalBinary()
	require.NoError(f, err)
	f.Add(stored)
	f.Fuzz(func(t *testing.T, stored []byte) {
		var r replay.Report
		if r.UnmarshalBinary(stored) == nil {
			assert.NotContains(t, r.String(), "\x1b")
		}
	})
}
