package signal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func TestAnErrorSaysTheFinestThingThatItKnows(t *testing.T) {
	for want, err := range map[string]signal.Error{
		"go home": {Cause: signal.Removed, Detail: signal.Kicked, Text: "go home"},
		"too few players showed up for the match":   {Cause: signal.LeftOut, Detail: signal.TooFewPlayers},
		"the host removed you from the room":        {Cause: signal.Removed, Detail: signal.Replaced},
		`the server closed the connection: "new\n"`: {Cause: "new\n"},
	} {
		assert.EqualError(t, &err, want)
	}
}
