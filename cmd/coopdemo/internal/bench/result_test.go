package bench

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/demo/bot"
)

func sample(link Link, preset Preset) Result {
	start := time.Unix(0, 0)
	return summarize(Config{Link: link, Preset: preset, Length: 10 * time.Second}, []bot.Ended{
		{Stats: bot.Stats{Steps: 600, Speed: 1}},
		{Stats: bot.Stats{Steps: 600, Speed: 0.98, LateSteps: 3, ReplacedInputs: 12, InputLatencyMs: 90}},
		{Stats: bot.Stats{Steps: 600, Speed: 0.99, LateSteps: 6, ReplacedInputs: 1, InputLatencyMs: 80}},
	}, traffic{start, 1000, 2000}, traffic{start.Add(10 * time.Second), 251_000, 202_000})
}

func TestFiguresAreTheWorstPlayersAndTheMeanLinks(t *testing.T) {
	assert.Equal(t,
		Figures{Speed: 0.98, LateSteps: 0.01, ReplacedInputs: 0.02, InputLatencyMs: 90, GuestKbps: 80, HostKbps: 100},
		sample(Links[0], Resilient).Figures)
}

func TestARunTooShortToMeasureStillHasJSON(t *testing.T) {
	line, err := json.Marshal(summarize(Config{Link: Links[0], Preset: Resilient}, make([]bot.Ended, 2), traffic{}, traffic{}))
	require.NoError(t, err)
	assert.Contains(t, string(line), `{"event":"measured","link":"good","preset":"resilient","steps":1,"speed":0,`)
	assert.Contains(t, string(line), `"target":{"speed":0.99,`)
}

func TestTheTableEndsEachLinkWithItsTarget(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteTable(&out, []Result{sample(Links[0], Classic), sample(Links[0], Resilient), sample(Links[2], Resilient)}))
	assert.Equal(t, `
link   preset     speed   late steps  replaced inputs  input latency  a guest sends  the host, a guest
good   classic    98.0%   1.00%       2.00%            90 ms          80 kbit/s      100 kbit/s
good   resilient  98.0%   1.00%       2.00%            90 ms          80 kbit/s      100 kbit/s
good   target     >= 99%  < 1%        < 1%             <= 77 ms       <= 100 kbit/s  -
awful  resilient  98.0%   1.00%       2.00%            90 ms          80 kbit/s      100 kbit/s
awful  target     >= 99%  < 2%        < 2%             <= 430 ms      <= 290 kbit/s  -
`, "\n"+out.String())
}

func TestThePlotIsXMLThatLabelsItsBars(t *testing.T) {
	var svg struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(Plot([]Result{sample(Links[1], Classic), sample(Links[1], Resilient)}), &svg))
	assert.Subset(t, svg.Texts, []string{"poor", "150 ms, ±10 ms, 5% loss", "98%", "1.0%", "90 ms", "80 kbit/s"})
}
