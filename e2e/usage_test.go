//go:build integration && unix

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func startWords(t *testing.T, command string) *process {
	words := strings.Fields(command)
	return start(t, words[0], words[1:]...)
}

func TestEveryCommandHasHelpAndVersion(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"signald", "signalload", "signalload offers", "coopkit", "coopkit hash",
		"coopdemo", "coopdemo serve", "coopdemo bots", "coopdemo host", "coopdemo join", "coopdemo queue", "coopdemo content", "coopdemo bench",
	} {
		assert.Regexp(t, "^Usage: "+command, startWords(t, command+" --help").exits(0).stdout.String())
		assert.Regexp(t, "^"+strings.Fields(command)[0]+` \S+\n$`, startWords(t, command+" --version").exits(0).stdout.String())
	}
}

func TestWrongUsageIsNamed(t *testing.T) {
	t.Parallel()
	for command, named := range map[string]string{
		"signald --addr nowhere":                     "--addr",
		"coopkit hash":                               "<path>",
		"coopdemo dance":                             "dance",
		"coopdemo --addr 8080":                       "--addr",
		"coopdemo content":                           "<dir>",
		"coopdemo queue --players 1":                 "--players",
		"coopdemo queue --skill 10001":               "--skill",
		"coopdemo join":                              "<code>",
		"coopdemo join ABCDEF --classic --spectate":  "--spectate",
		"coopdemo bots --loud":                       "--loud",
		"coopdemo bots --players 0":                  "--players",
		"coopdemo bots --players 17":                 "--players",
		"coopdemo bots --steps=-1":                   "--steps",
		"coopdemo bots --content no-such-folder":     "no-such-folder",
		"coopdemo host --signal ftp://127.0.0.1:0":   "ftp",
		"coopdemo join ABCDEF --signal ws://:nought": "nought",
	} {
		p := startWords(t, command).exits(2)
		assert.Empty(t, p.stdout.String(), command)
		assert.Contains(t, p.stderr.String(), named, command)
		assert.Contains(t, p.stderr.String(), "--help", command)
	}
}

func TestATextThatIsTooLongIsNamed(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"bots --name", "host --name", "join ABCDEF --name", "queue --name", "queue --region", "host --password", "join ABCDEF --password"} {
		p := startWords(t, "coopdemo "+command+" "+strings.Repeat("ж", 65)).exits(2)
		_, flag, _ := strings.Cut(command, "--")
		assert.Contains(t, p.stderr.String(), flag+" must be at most", command)
	}
}
