package testfrom

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnyFileNameGivesATestName(t *testing.T) {
	for file, want := range map[string][2]string{
		"last.replay":             {"TestReplayLast", "last_replay_test.go"},
		"2027-01-01 (1).replay":   {"TestReplay202701011", "2027_01_01_1_replay_test.go"},
		"_crash_windows.replay":   {"TestReplayCrashWindows", "crash_windows_replay_test.go"},
		"\"); panic(`\n//.replay": {"TestReplayPanic", "panic_replay_test.go"},
		"再生.replay":               {"TestReplayRun", "run_replay_test.go"},
		".replay":                 {"TestReplayRun", "run_replay_test.go"},
		"AUX":                     {"TestReplayAuxRun", "aux_run_replay_test.go"},
	} {
		n := nameOf(file)
		assert.Equal(t, want, [2]string{n.function(), n.testFile()}, file)
	}
	assert.Less(t, len(nameOf(strings.Repeat("a", 250)).testFile()), 100)
}
