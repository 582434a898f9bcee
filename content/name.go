package content

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coopkit/coopkit/content/internal/nfc"
)

const suffix = ".json"

// documentName gives a file one name on every system: macOS decomposes accents, and
// Windows tools write ".JSON".
func documentName(file string) string {
	if hasJSONSuffix(file) {
		file = file[:len(file)-len(suffix)]
	}
	return nfc.Of(file)
}

func hasJSONSuffix(file string) bool {
	return strings.ToLower(path.Ext(file)) == suffix
}

// isHidden reports whether any element of a slash-separated path starts with a dot.
func isHidden(file string) bool {
	return strings.HasPrefix(file, ".") || strings.Contains(file, "/.")
}

func checkName(file string) error {
	switch {
	case !utf8.ValidString(file):
		return errors.New("the name is not UTF-8")
	case strings.ContainsFunc(file, unicode.IsControl):
		return errors.New("the name holds a control character")
	case strings.Contains(file, `\`):
		return errors.New(`the name holds a backslash: separate folders with "/"`)
	case file == "":
		return errors.New("a document's name is empty")
	case file == "." || !fs.ValidPath(file):
		return errors.New(`the name is not a clean relative path such as "enemies/bat.json"`)
	}
	return nil
}
