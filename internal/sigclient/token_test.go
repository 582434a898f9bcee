package sigclient

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTokensOfEachFormatAreRead(t *testing.T) {
	require.Equal(t, Stored{Code: "ABC234", Secret: "se.cret"}, ParseStored("seat1.ABC234.se.cret"))
	require.Equal(t, Stored{Code: "ABC234", Secret: "se.cret", Record: []byte("record")}, ParseStored("seat2.ABC234.cmVjb3Jk.se.cret"))
}

func FuzzToken(f *testing.F) {
	f.Add("seat1.ABC234.se.cret")
	f.Add("seat2.abc234.cmVjb3Jk.secret\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if stored := ParseStored(text); stored.Code != "" {
			require.Equal(t, stored, ParseStored(stored.Text()))
		}
	})
}
