package profile

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/golden"
)

func sampleRecords() []*waiting {
	edit := Edit{Section: "s", Name: "n", Op: OpPut, Number: -3, Value: []byte("v")}
	invite := CrewOp{Kind: CrewInvite, Crew: CrewID{1}, Actor: coop.PlayerKey{2}, Target: coop.PlayerKey{3}}
	return []*waiting{
		{writer: WriterID{1}},
		{writer: WriterID{1}, Write: Write{Ticket: 1, Row: Row{"k", []Move{{"coins", -5}}}, Edits: []Edit{edit}}},
		{writer: WriterID{2}, Write: Write{Ticket: 2, Edits: []Edit{edit}}, upkeep: true},
		{writer: WriterID{2}, Write: Write{Ticket: 3, Edits: []Edit{edit}}, tie: &Tie{coop.PlayerKey{4}, Blocked, "Eve"}},
		{writer: WriterID{2}, Write: Write{Ticket: 300, Crew: &invite}},
	}
}

func TestFormat1OfASpool(t *testing.T) {
	samples := sampleRecords()
	stored := golden.Messages(t, "testdata/spool1.hex", func() (records [][]byte) {
		for _, w := range samples {
			records = append(records, w.record())
		}
		return records
	})
	require.Len(t, stored, len(samples))
	for i, record := range stored {
		w, err := parseRecord(record)
		require.NoError(t, err)
		require.Equal(t, samples[i], w)
	}
	_, err := parseRecord([]byte{spoolFormat + 1})
	require.ErrorIs(t, err, ErrNewer)
}

// FuzzSpoolRecord covers ParseWrite too.
func FuzzSpoolRecord(f *testing.F) {
	for _, w := range sampleRecords() {
		f.Add(w.record())
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		w, err := parseRecord(record)
		if err != nil {
			return
		}
		again, err := parseRecord(w.record())
		require.NoError(t, err)
		require.Equal(t, w, again)
	})
}
