package main

import (
	"bufio"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

type inspectCommand struct {
	File string `arg:"" help:"A replay, or a desync report."`
}

// Help is the long form of the command's help.
func (inspectCommand) Help() string {
	return "It needs none of the game's code. It checks that the file is whole, but only the game can check its hashes."
}

// Run prints the header, how far the file goes, and each desync report in it.
func (c inspectCommand) Run(env cli.Env) error {
	r, err := cli.ReadFile(c.File, replay.Read)
	if err != nil {
		return err
	}
	text := bufio.NewWriter(env.Stdout)
	line := func(label, format string, args ...any) {
		fmt.Fprintf(text, "%-9s %s\n", label, fmt.Sprintf(format, args...))
	}
	h := r.Header
	line("game", "%s, version %q", h.Game, h.Version)
	line("content", "%v", h.Content)
	line("netcode", "%v, %d steps a second, a hash every %d", h.Netcode, h.StepRate, h.HashInterval)
	for slot, name := range h.Names {
		line(fmt.Sprint("slot ", slot), "%s", name)
	}
	line("recorder", "%v", replay.Side{Slot: h.Slot, Platform: h.Platform})
	line("steps", "%d to %d (%v), %s", r.First, r.Last, duration(r.Last-min(r.First, r.Last), h.StepRate), ending(r))
	for i := range r.Reports {
		fmt.Fprintf(text, "\n%v\n", &r.Reports[i])
	}
	return text.Flush()
}

func duration(steps rules.Step, rate int) time.Duration {
	return (time.Duration(steps) * time.Second / time.Duration(rate)).Round(100 * time.Millisecond)
}

func ending(r *replay.Replay) string {
	switch {
	case r.CutOff:
		return "where the file is cut off"
	case r.Ended:
		return "where the game ended the run"
	}
	return "where the recording stopped"
}
