//go:build !js

package page

import (
	"fmt"
	"os"
)

// Run plays the game in the page, and never returns. It fills the elements that docs/reference/browser.md lists.
// Outside a browser it says how to get into one, and exits.
func Run[G any](Game[G]) {
	fmt.Fprintln(os.Stderr, `This game runs in a browser: use "coopkit dev" or "coopkit build".`)
	os.Exit(2)
}
