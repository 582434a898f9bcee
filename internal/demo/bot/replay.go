package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// Replay simulates a recording, and says its hashes, its desync reports and how it
// ends. DesyncAt is as in [Config].
func Replay(ctx context.Context, r *replay.Replay, set *content.Set, desyncAt *rules.Step, say func(Line)) error {
	end := Ended{Slot: slotNumber(r.Header.Slot), Outcome: "stopped", CutOff: r.CutOff}
	if int(r.Header.Slot) < len(r.Header.Names) {
		end.Name = r.Header.Names[r.Header.Slot]
	}
	p, err := replay.NewPlayer(r, withFault(demo.Rules{}, desyncAt), set)
	for ; err == nil; err = errors.Join(ctx.Err(), p.Next()) {
		if p.HashedStep() == p.Step() {
			say(hashLine(coop.Hashed{Step: p.Step(), Hash: p.Hash()}))
		}
		for _, e := range p.Events() {
			if ended, ok := e.(rules.Ended); ok {
				end.Outcome = ended.Outcome
			}
		}
	}
	if mismatch, ok := errors.AsType[*replay.MismatchError](err); ok {
		say(mismatchLine(r, mismatch))
		return ErrFailed
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, replay.ErrCutOff) {
		return err
	}
	for _, report := range r.Reports {
		say(desyncedLine(coop.Desynced{Desync: &coop.Desync{Report: report}}))
	}
	end.Step, end.Hash = p.Step(), p.Hash().String()
	say(end.line())
	return nil
}

// mismatchLine says whose side this machine is on, if the recording knows the sides.
func mismatchLine(r *replay.Replay, e *replay.MismatchError) Line {
	failed := coop.Failed{Reason: coop.ReasonDesync, Message: e.Error(), Desync: &coop.Desync{}}
	report := &failed.Desync.Report
	i := slices.IndexFunc(r.Reports, func(known replay.Report) bool { return known.Step == e.Step })
	if i < 0 {
		sinceLastHash := (e.Step - 1) % rules.Step(r.Header.HashInterval)
		*report = replay.Report{Step: e.Step, Earliest: e.Step - min(e.Step, sinceLastHash), Latest: e.Step}
		line := failedLine(failed)
		line.Report = nil // it would only repeat the message
		return line
	}
	*report = r.Reports[i]
	if j := slices.IndexFunc(report.Claims, func(c replay.Claim) bool { return c.Hash == e.Simulated }); j >= 0 {
		failed.Message += fmt.Sprintf(", as slot %d had", report.Claims[j].Slot)
	}
	return failedLine(failed)
}
