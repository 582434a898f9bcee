//go:build !js

package natsdb

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/internal/golden"
)

func sampleLog() (log [][]byte) {
	parts := split(appendChange(appendChange(nil, "a", []byte("1")), "b", []byte("2")), 5)
	parts = append(parts, split(appendChange(nil, "a", nil), 5)...)
	for i, r := range parts {
		r.id, r.previous = recordID(i+1), recordID(i)
		r.after, r.floor = sequence(i), sequence(min(i, 1))
		log = append(log, r.encode())
	}
	return log
}

func replayed(log ...[]byte) (*replica, error) {
	r := &replica{}
	for i, data := range log {
		rec, err := parseRecord(sequence(i+1), data)
		if err == nil {
			err = r.apply(rec)
		}
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

func TestFormat1OfTheLog(t *testing.T) {
	r, err := replayed(golden.Messages(t, "testdata/log1.hex", sampleLog)...)
	require.NoError(t, err)
	assert.Equal(t, []string{"b"}, r.rows.Keys())
	assert.Equal(t, []row{{[]byte("2"), 1}}, r.rows.Values())
	_, err = replayed([]byte{logFormat + 1})
	assert.ErrorIs(t, err, profile.ErrNewer)
}

func FuzzLog(f *testing.F) {
	log := sampleLog()
	f.Add(log[0], log[1], log[2])
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		r, _ := replayed(a, b, c)
		var size int64
		r.rows.Scan(func(key string, row row) bool { size += int64(len(key) + len(row.value)); return true })
		require.Equal(t, size, r.rowBytes)
	})
}
