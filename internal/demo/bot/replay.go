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
			say(Hash{Step: p.Step(), Hash: p.Hash().String()})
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
	for i := range r.Reports {
		say(Desynced{desyncOf(&r.Reports[i])})
	}
	end.Step, end.Hash = p.Step(), p.Hash().String()
	say(end)
	return nil
}

// mismatchLine says whose side this machine is on, if the recording knows the sides.
func mismatchLine(r *replay.Replay, e *replay.MismatchError) Failed {
	line := Failed{Reason: coop.ReasonDesync, Message: e.Error()}
	line.Desync = &Desync{Step: e.Step, Odd: listed(nil), Latest: e.Step, Fields: []string{}}
	line.Earliest = e.Step - min(e.Step, (e.Step-1)%rules.Step(r.Header.HashInterval))
	if i := slices.IndexFunc(r.Reports, func(report replay.Report) bool { return report.Step == e.Step }); i >= 0 {
		line.Desync = desyncOf(&r.Reports[i])
		claims := r.Reports[i].Claims
		if j := slices.IndexFunc(claims, func(c replay.Claim) bool { return c.Hash == e.Simulated }); j >= 0 {
			line.Message += fmt.Sprintf(", as slot %d had", claims[j].Slot)
		}
	}
	return line
}
