package nfc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/unicode/norm"

	"github.com/coopkit/coopkit/content/internal/nfc"
)

func TestEveryPlatformSpellsANameAlike(t *testing.T) {
	for _, name := range []string{"", "map.json", "cafe\u0301", "\u0301", "\u212b/\u1112\u1161\u11ab", "\ufeffe\u0301", "q\u0307\u0323", "🙂", "\xff"} {
		assert.Equal(t, norm.NFC.String(name), nfc.Of(name))
	}
}
