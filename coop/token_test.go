package coop

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTokensOfEachFormatAreRead(t *testing.T) {
	require.Equal(t, storedSeat{code: "ABC234", secret: "se.cret"}, Token("seat1.ABC234.se.cret").parse())
	require.Equal(t, storedSeat{code: "ABC234", secret: "se.cret", record: []byte("record")}, Token("seat2.ABC234.cmVjb3Jk.se.cret").parse())
}

func FuzzToken(f *testing.F) {
	f.Add("seat1.ABC234.se.cret")
	f.Add("seat2.abc234.cmVjb3Jk.secret\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if stored := Token(text).parse(); stored.code != "" {
			require.Equal(t, stored, stored.token().parse())
		}
	})
}
