package coop

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzToken(f *testing.F) {
	f.Add("seat1.ABC234.se.cret")
	f.Add("seat2.abc234.cmVjb3Jk.secret\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if stored := Token(text).parse(); stored.code != "" {
			require.Equal(t, stored, stored.token().parse())
		}
	})
}
