//go:build !js

package bolt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/coop/profile"
)

const writerFolder = "COOPKIT_TEST_WRITER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerFolder); dir != "" {
		go func() { // it does not outlive the test
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
		log.Fatal(writeForEver(dir))
	}
	goleak.VerifyTestMain(m)
}

func rowKey(n int64) profile.RowKey { return profile.RowKey(strconv.FormatInt(n, 10)) }

// writeForEver posts the rows 1, 2, 3 and so on, each worth its number. It prints a line as it
// starts, then its key, and then the number of each row that it knows to be durable.
func writeForEver(dir string) error {
	fmt.Println("opening")
	p, err := Open(dir, profile.Options{Checkpoint: time.Millisecond})
	if err != nil {
		return err
	}
	fmt.Println(p.Key())
	for n := max(1, p.Runs()-5); ; n++ { // the first few are retries
		ticket, err := p.Post(rowKey(n), profile.Earn("coins", n), profile.CountRun())
		if errors.Is(err, profile.ErrDuplicate) {
			continue
		}
		if err = errors.Join(err, p.Save(profile.Best("seen", n))); err == nil && n%7 < 2 {
			if err = p.Wait(context.Background(), ticket); err == nil {
				fmt.Println(n)
			}
		}
		if err != nil {
			return err
		}
	}
}

type writer struct {
	*exec.Cmd
	lines *bufio.Scanner
	said  []string
}

// startWriter returns once the process has printed so many lines.
func startWriter(t *testing.T, dir string, lines int) *writer {
	w := &writer{Cmd: exec.CommandContext(t.Context(), os.Args[0])}
	w.Env, w.Stderr = append(os.Environ(), writerFolder+"="+dir), os.Stderr
	_, err := w.StdinPipe()
	require.NoError(t, err)
	out, err := w.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, w.Start())
	for w.lines = bufio.NewScanner(out); len(w.said) < lines; w.said = append(w.said, w.lines.Text()) {
		require.True(t, w.lines.Scan(), "the writer ended")
	}
	return w
}

func (w *writer) kill(t *testing.T) {
	require.NoError(t, w.Process.Kill())
	for w.lines.Scan() {
		w.said = append(w.said, w.lines.Text())
	}
	require.Error(t, w.Wait())
	if runtime.GOOS != "windows" {
		require.Equal(t, "signal: killed", w.ProcessState.String())
	}
}

// check opens the folder of a writer that was killed, and returns how many rows it has.
func (w *writer) check(t *testing.T, dir string) int64 {
	p, err := Open(dir, profile.Options{})
	require.NoError(t, err, "a dead process's lease is free at once")
	rows, err := p.Journal(t.Context())
	require.NoError(t, err)
	require.NoError(t, p.Close())
	n := int64(len(rows))
	for i, row := range rows {
		require.Equal(t, rowKey(int64(i+1)), row.Key)
	}
	require.Equal(t, []int64{n * (n + 1) / 2, n}, []int64{p.Balance("coins"), p.Runs()})
	require.LessOrEqual(t, p.Counter("seen"), n)
	if len(w.said) > 1 {
		require.Equal(t, w.said[1], p.Key().String())
	}
	if len(w.said) > 2 {
		require.True(t, p.Posted(profile.RowKey(w.said[len(w.said)-1])), "a settled row is lost")
	}
	return n
}

func TestAKilledWriterLosesAndDoublesNothing(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(10, 0))
	var rows int64
	for range 50 {
		w := startWriter(t, dir, 1+random.IntN(8))
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		w.kill(t)
		now := w.check(t, dir)
		require.GreaterOrEqual(t, now, rows)
		rows = now
	}
	assert.Greater(t, rows, int64(100))
}

func TestAWriterKilledAsItMakesTheFolderLeavesOneThatOpens(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 0))
	for range 40 {
		dir := filepath.Join(t.TempDir(), "new")
		w := startWriter(t, dir, 1)
		// A sleep this short would be rounded up.
		for until := time.Now().Add(time.Duration(random.IntN(2000<<random.IntN(5))) * time.Microsecond); time.Now().Before(until); {
			runtime.Gosched()
		}
		w.kill(t)
		w.check(t, dir)
	}
}

func TestASecondProcessIsToldAtOnce(t *testing.T) {
	dir := t.TempDir()
	w := startWriter(t, dir, 3)
	for _, options := range []profile.Options{{}, {TakeOver: true}} {
		_, err := Open(dir, options)
		assert.ErrorIs(t, err, profile.ErrInUse)
	}
	require.True(t, w.lines.Scan(), "the first goes on")
	w.kill(t)
	w.check(t, dir)
}
