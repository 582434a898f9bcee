package content_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{
		`{"b": [1.0, -0, 1e21, 9007199254740993,], /* , */ "a": "\u00e9\"//"} // end`,
		`{"a":1,"a":2}`, "[1e400]", "[\r\n/*", nested(257), le("\uFEFF[\"🦊\"]"), be("{}"),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) { requireRefusedOrSound(t, data) })
}

// requireRefusedOrSound states what holds for any input at all.
func requireRefusedOrSound(t require.TestingT, data []byte) {
	canonical, err := content.Canonical("a", data)
	if err != nil {
		var fault *content.Error
		require.ErrorAs(t, err, &fault)
		require.Positive(t, fault.Line)
		require.Positive(t, fault.Column)
		require.Less(t, len(err.Error()), 500)
		return
	}
	require.True(t, json.Valid(canonical))
	again, err := content.Canonical("a", canonical)
	require.NoError(t, err)
	require.Equal(t, canonical, again)
	if json.Valid(data) {
		require.JSONEq(t, string(data), string(canonical))
	}
}
