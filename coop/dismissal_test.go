package coop

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func TestAHostCannotPassItsDetailOffAsTheServers(t *testing.T) {
	for _, forged := range []signal.Cause{signal.Replaced, signal.Lost, signal.UnknownSeat, "of a later release"} {
		f := roomFailure(&signal.Error{Cause: signal.Removed, Detail: forged})
		assert.Equal(t, ReasonRemoved, f.Reason)
		assert.Empty(t, f.Cause)
	}
	f := roomFailure(errTooFew)
	assert.Equal(t, ReasonLeftOut, f.Reason)
	assert.Equal(t, signal.TooFewPlayers, f.Cause)
}
