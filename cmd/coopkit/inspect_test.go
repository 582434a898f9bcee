package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInspectPrintsAReportWithoutTheGame(t *testing.T) {
	status, stdout, stderr := coopkit(t, "inspect", "../../replay/testdata/format1/desync.replay")
	assert.Zero(t, status, stderr)
	for _, want := range []string{
		"game      tally, version \"1\"\n",
		"recorder  slot 1 (linux/amd64 go1.26.8)\n",
		"steps     60 to 120 (2s), where the recording stopped\n",
		"  8435bd228cbce6c6 odd slot 1, Guest 2\n",
		"States first differ at step 100.\n",
		"  Sums[1]: 167, 168\n",
	} {
		assert.Contains(t, stdout, want)
	}
}

func TestInspectNamesTheFileThatIsWrong(t *testing.T) {
	enterSampleFolder(t)
	for path, want := range map[string]string{
		"good/heroes.json": "good/heroes.json: this is not a replay",
		"none/hero.png":    "the file is empty",
		"good":             "good: a folder",
		"absent":           "absent",
	} {
		status, stdout, stderr := coopkit(t, "inspect", path)
		assert.Equal(t, 1, status)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
}
