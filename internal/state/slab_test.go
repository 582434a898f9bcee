package state

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

// A pointer past the end of its memory crashes the collector.
func TestAFullSlabGivesNoPointerPastItsEnd(t *testing.T) {
	l, err := compile(reflect.TypeFor[struct{ A int }](), nil)
	require.NoError(t, err)
	s := &newSlabs(l)[0]
	s.take(1)
	require.Equal(t, s.size, s.used)
	require.Equal(t, nothing, s.take(0))
}
