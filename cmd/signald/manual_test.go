package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/metrics"
)

// manual is the guide and then the reference.
func manual(t *testing.T) string {
	return docsPage(t, "operating.md") + docsPage(t, "reference/signald.md")
}

func docsPage(t *testing.T, name string) string {
	text, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	return string(text)
}

// listed returns the names that the reference's tables have in their first column, each
// with its row's second.
func listed(t *testing.T, name string) map[string]string {
	found := map[string]string{}
	for row := range strings.Lines(docsPage(t, "reference/signald.md")) {
		if cells := strings.Split(row, "|"); strings.HasPrefix(row, "| `") {
			for _, name := range regexp.MustCompile(name).FindAllString(cells[1], -1) {
				found[name] = strings.Trim(cells[2], " `")
			}
		}
	}
	return found
}

func TestTheManualHasEveryFlagWithItsDefault(t *testing.T) {
	parser, err := kong.New(&command{}, variables)
	require.NoError(t, err)
	defaults := map[string]string{}
	for _, flag := range parser.Model.Flags {
		if flag != parser.Model.HelpFlag {
			defaults["--"+flag.Name] = flag.Default
			assert.Equal(t, []string{"SIGNALD_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}, flag.Envs)
		}
	}
	assert.Equal(t, defaults, listed(t, `--[a-z0-9-]+`))
}

func TestTheManualHasEveryMetricWithItsLabel(t *testing.T) {
	rooms, err := server.New(server.Options{})
	require.NoError(t, err)
	descs := make(chan *prometheus.Desc, 100)
	metrics.NewCollector(rooms).Describe(descs)
	close(descs)
	labels := map[string]string{}
	for desc := range descs {
		found := regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(\w*)\}`).FindStringSubmatch(desc.String())
		require.NotNil(t, found, desc)
		labels[found[1]] = found[2]
	}
	assert.Equal(t, labels, listed(t, `signald_\w+`))
}

func TestTheManualHasEveryGuardAndReason(t *testing.T) {
	s := startServer(t, "--metrics-addr", "127.0.0.1:0", "--turn-addr", "127.0.0.1:0")
	_, page := get(t, "http://"+s.addr(t, "serving metrics")+"/metrics")
	values := regexp.MustCompile(`\{(?:guard|reason)="(\w+)"`).FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, values)
	text := docsPage(t, "reference/signald.md")
	assert.Empty(t, slices.DeleteFunc(values, func(value []string) bool { return strings.Contains(text, "`"+value[1]+"`") }))
}
