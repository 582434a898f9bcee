package ending

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

func FuzzCopy(f *testing.F) {
	plan := lobby.Plan{Run: 1, ID: 2, Running: true, Seats: []lockstep.Seat{{Pick: "p"}}}
	steps, err := lockstep.Transfer{Run: 1, Records: [][]byte{{3}}}.AppendBinary(nil)
	require.NoError(f, err)
	seed := pack.Append(nil, wire.Marshal(Copy{Plan: plan, Keys: map[signal.MemberID]lobby.Key{1: {2}}, Transfer: steps}))
	_, err = readCopy(seed)
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		kept, err := readCopy(data)
		if err != nil {
			return
		}
		again, err := readCopy(pack.Append(nil, wire.Marshal(kept)))
		require.NoError(t, err)
		require.Equal(t, wire.Marshal(kept), wire.Marshal(again))
	})
}
