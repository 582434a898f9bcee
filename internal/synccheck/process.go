package synccheck

import (
	"bytes"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coopkit/coopkit/content"
)

// jobVariable names the folder in which a second process finds its job.
const jobVariable = "COOPKIT_SYNC_JOB"

// otherZone is the second process's time zone, in which both hours and minutes differ.
const otherZone = "Pacific/Chatham"

// job is what a second process is to play.
type job struct {
	// Call names the call of Check that is to do it.
	Call    string
	Scripts []*script
	// Repeat asks for the outcomes of the first Steps of the only script.
	Repeat bool
	Steps  int
}

type reply struct {
	Outcomes []digest
	// Differs says that the rest is a mismatch.
	Differs      bool
	Script, Done int
	Got          observation
	Saved        []byte
	Crash        string
}

func inSecondProcess() bool { return os.Getenv(jobVariable) != "" }

// firstFolder is where the tests began, before any changed it.
var firstFolder = sync.OnceValue(func() string {
	folder, _ := os.Getwd() // empty means the present one
	return folder
})

func init() {
	if testing.Testing() {
		firstFolder()
	}
}

var calls = struct {
	sync.Mutex
	counts map[*testing.T]map[string]int
}{counts: map[*testing.T]map[string]int{}}

// nameCall returns two names for a call. The first finds it among calls that come
// in any order, and the second even if the rules hold something of their process.
func nameCall(t *testing.T, rules any, set *content.Set) (names []string) {
	if t == nil {
		return nil
	}
	calls.Lock()
	defer calls.Unlock()
	if calls.counts[t] == nil {
		calls.counts[t] = map[string]int{}
		t.Cleanup(func() {
			calls.Lock()
			defer calls.Unlock()
			delete(calls.counts, t)
		})
	}
	loose := fmt.Sprintf("%s %T %v", t.Name(), rules, set.Hash())
	for _, name := range []string{fmt.Sprint(loose, " ", crc32.ChecksumIEEE(dump(&rules))), loose} {
		calls.counts[t][name]++
		names = append(names, fmt.Sprint(name, " #", calls.counts[t][name]))
	}
	return names
}

func (c *checker[G]) tryInSecondProcess(scripts []*script) error {
	if c.t == nil {
		return nil
	}
	r, err := c.ask(job{Scripts: scripts})
	if err != nil {
		c.t.Logf("cooptest: the game was not compared with a second process: %v", err)
	}
	if !r.Differs {
		return nil
	}
	s, m := scripts[r.Script], &mismatch{cause: processValue, done: r.Done, got: r.Got, saved: r.Saved, crash: r.Crash}
	if c.onlyHashDiffers(s, m) {
		m.cause = processHash
	}
	if first := c.firstUnrepeatable(s, m.done); first != nil {
		return c.diagnoseUnrepeatable(s, first)
	}
	return c.describe(s, m)
}

// freshProcessesAgree reports whether two processes go the same various ways.
func (c *checker[G]) freshProcessesAgree(s *script, steps int) (alike, known bool) {
	repeat := job{Scripts: []*script{s}, Repeat: true, Steps: steps}
	a, errA := c.ask(repeat)
	b, errB := c.ask(repeat)
	known = errA == nil && errB == nil
	return known && slices.Equal(a.Outcomes, b.Outcomes) && distinct(a.Outcomes) > 1, known
}

// ask runs the test again in another process, where this call does the job.
func (c *checker[G]) ask(j job) (r reply, err error) {
	if c.t == nil || runtime.GOARCH == "wasm" {
		return r, errors.New("none can be started here")
	}
	program, err := os.Executable()
	if err != nil {
		return r, err
	}
	folder := c.t.TempDir()
	var output []byte
	for _, j.Call = range c.names {
		if err := writeFile(folder, "job", j); err != nil {
			return r, err
		}
		cmd := exec.Command(program, rerunArguments(c.t.Name(), os.Args[1:])...)
		// The race detector would otherwise wait a second at the exit.
		cmd.Env = append(os.Environ(), jobVariable+"="+folder, "GORACE="+os.Getenv("GORACE")+" atexit_sleep_ms=0", "TZ="+otherZone)
		cmd.Dir = firstFolder()
		if output, err = cmd.CombinedOutput(); cmd.ProcessState == nil {
			return r, err
		}
		if readFile(folder, "reply", &r) == nil {
			return r, nil
		}
	}
	return reply{}, fmt.Errorf("run alone, the test did not get this far:\n%s", output)
}

// rerunArguments select one test, once. They keep the program's own flags, and
// drop those that would have it write over this process's profiles and logs.
func rerunArguments(test string, own []string) []string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	args := []string{"-test.run=" + strings.Join(levels, "/")}
	for i := 0; i < len(own); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(own[i], "-"), "=")
		f := flag.Lookup(name)
		kept := !strings.HasPrefix(name, "test.") || name == "test.short" || name == "test.timeout"
		if f == nil || kept {
			args = append(args, own[i])
		} else if _, isSwitch := f.Value.(interface{ IsBoolFlag() bool }); !isSwitch && !hasValue {
			i++
		}
	}
	return args
}

// serve does the job and ends the test, if the job is for this call.
func (c *checker[G]) serve() error {
	folder := os.Getenv(jobVariable)
	var j job
	if err := readFile(folder, "job", &j); err != nil {
		return fmt.Errorf("%s is set, and names no job: %w", jobVariable, err)
	}
	if !slices.Contains(c.names, j.Call) {
		return nil
	}
	if err := writeFile(folder, "reply", c.do(j)); err != nil {
		return err
	}
	c.t.SkipNow()
	return nil
}

func (c *checker[G]) do(j job) reply {
	if j.Repeat {
		return reply{Outcomes: c.outcomes(j.Scripts[0], j.Steps)}
	}
	c.playAnotherFirst(j.Scripts[len(j.Scripts)-1])
	for i, s := range j.Scripts {
		if m := c.try(s, trial[G]{}, len(s.Steps)); m != nil {
			return reply{Differs: true, Script: i, Done: m.done, Got: m.got, Saved: m.saved, Crash: m.crash}
		}
	}
	return reply{}
}

// playAnotherFirst gives this process a first run that the other never had, which
// shows what a game keeps from whichever run comes first.
func (c *checker[G]) playAnotherFirst(s *script) {
	other := *s
	other.Seed++
	c.visit(&other, trial[G]{}, len(other.Steps), func(*run[G]) {})
}

func writeFile(folder, name string, v any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(v); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name), data.Bytes(), 0o600)
}

func readFile(folder, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}
