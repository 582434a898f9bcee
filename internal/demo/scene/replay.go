package scene

import (
	"errors"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/replay"
)

// ReasonReplay is the reason of a failure that is a file's, and no seat's.
const ReasonReplay coop.Reason = "replay"

const recorderAdvice = "Open it in the copy of the game that recorded it."

var replayWords = []struct {
	err           error
	title, advice string
}{
	{replay.ErrNotReplay, "That file is not a replay", "Choose one that the game saved. Its name ends in .replay."},
	{replay.ErrFormat, "That replay is in another format", recorderAdvice},
	{replay.ErrDamaged, "That replay is damaged", "It has changed since it was saved. Ask for another copy."},
	{replay.ErrCutOff, "That replay is cut off", "It ends before its run begins, so there is nothing to play."},
	{replay.ErrGame, "That replay is of another game", "Open it in the game that recorded it."},
	{replay.ErrVersion, "That replay is of another version", recorderAdvice},
	{replay.ErrContent, "That replay was made with other content", "Play it with coopdemo replay, and give its content with --content."},
}

// ExplainReplay puts an error of package replay into plain words.
func ExplainReplay(err error) Failure {
	failure := Failure{Reason: ReasonReplay, Title: "That replay cannot be played", Advice: recorderAdvice, Detail: err.Error()}
	if _, ok := errors.AsType[*replay.MismatchError](err); ok {
		failure.Title = "The run went differently here"
	}
	for _, w := range replayWords {
		if errors.Is(err, w.err) {
			failure.Title, failure.Advice = w.title, w.advice
			break
		}
	}
	return failure
}

// EndOfReplay says how a replay ends, given its last state.
func EndOfReplay(file *replay.Replay, last *demo.Game) string {
	switch {
	case file.CutOff:
		return "The replay is cut off here: it was saved in mid-run, or the rest is lost."
	case file.Ended:
		return "The end. " + titles[last.Outcome] + "."
	case len(file.Reports) > 0:
		return "The recording stops here. The run had a desync."
	}
	return "The recording stops here, before the end of the run."
}
