package coop

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/signal"
)

func TestAHostCannotPassItsDetailOffAsTheServers(t *testing.T) {
	for _, forged := range []signal.Cause{signal.Replaced, signal.Lost, signal.UnknownSeat, "of a later release"} {
		f := failureOf(&signal.Error{Cause: signal.Removed, Detail: forged})
		assert.Equal(t, ReasonRemoved, f.Reason)
		assert.Empty(t, f.Cause)
	}
	f := failureOf(&signal.Error{Cause: signal.LeftOut, Detail: signal.TooFewPlayers})
	assert.Equal(t, ReasonLeftOut, f.Reason)
	assert.Equal(t, signal.TooFewPlayers, f.Cause)
}

func TestAGamesOwnErrorDoesNotChooseTheReason(t *testing.T) {
	f := failureOf(fault.Content.Wrap(lobby.ErrLeftOut))
	assert.Equal(t, Failed{Reason: ReasonContent, Message: lobby.ErrLeftOut.Error(), Err: lobby.ErrLeftOut}, f)
}
