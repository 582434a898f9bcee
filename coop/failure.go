package coop

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/signal"
)

// Failed is a seat's last event. It comes once everything is released.
type Failed struct {
	Reason Reason
	// Message says what happened, in English. Show it as plain text.
	Message string
	// Cause says which kind of [ReasonRoom] it is. A [ReasonRemoved] may have [signal.Kicked],
	// [signal.NotAdmitted], [signal.Stalled] or [signal.Replaced], and a [ReasonLeftOut]
	// [signal.TooFewPlayers]. A [ReasonHostLost] has [signal.Unreachable] if it may be this player's
	// own network that is gone. Otherwise it is empty.
	Cause signal.Cause
	// Matched says that the seat was in a match that a search found, so that
	// [Returned] follows.
	Matched bool
	// Desync explains a [ReasonDesync].
	Desync *Desync
	// Err is the whole cause, to return or to log, and is never nil. It wraps any error
	// of the game's own, and a [*signal.Error] of the server. After a panic it holds the stack.
	Err error
}

// Reason is why a seat failed. A later release may add others.
type Reason string

const (
	// ReasonContent is content or a match that did not load, or that the game could not
	// start from.
	ReasonContent Reason = "content"
	// ReasonRoom is signalling or linking that failed before the start.
	ReasonRoom Reason = "room"
	// ReasonLeftOut is a host that started without this player.
	ReasonLeftOut Reason = "leftOut"
	// ReasonTooManyPlayers is a run with more players than this game takes.
	ReasonTooManyPlayers Reason = "tooManyPlayers"
	// ReasonUnknownPick is a run with a pick that this game lacks.
	ReasonUnknownPick Reason = "unknownPick"
	// ReasonContentMismatch is a host with another version, spec or content.
	ReasonContentMismatch Reason = "contentMismatch"
	// ReasonHostLost is a host that left or could not be reached: for 10 seconds, or
	// under [rules.Rejoin] for the grace.
	ReasonHostLost Reason = "hostLost"
	// ReasonDesync is states whose hashes differ. Under [rules.Healing] it is a
	// state, this player's or its host's, that could not be kept sound.
	ReasonDesync Reason = "desync"
	// ReasonRemoved is a host that dropped this player: for stalling, for
	// unreadable input, by a kick or by its admission check. It is also a newer
	// program that took the seat with its token.
	ReasonRemoved Reason = "removed"
	// ReasonBadInput is a confirmed input, or this player's own, that fails its
	// codec or its limit.
	ReasonBadInput Reason = "badInput"
	// ReasonBug is a panic in game or kit code, or events that went unread.
	ReasonBug Reason = "bug"
)

func failure(reason Reason, err error) Failed {
	return Failed{Reason: reason, Message: err.Error(), Err: err}
}

// panicked must be called while the panic's stack is still there.
func panicked(value any) Failed {
	err, ok := value.(error)
	if !ok {
		err = fmt.Errorf("%v", value)
	}
	return Failed{
		Reason:  ReasonBug,
		Message: "the game crashed: " + err.Error(),
		Err:     fmt.Errorf("panic: %w\n\n%s", err, debug.Stack()),
	}
}

// roomFailure explains an error from the signalling server or its connection.
func roomFailure(err error) Failed {
	f := failure(ReasonRoom, err)
	e, ok := errors.AsType[*signal.Error](err)
	if !ok {
		e = &signal.Error{Cause: signal.Lost}
	}
	if e.Detail == signal.RoomEnded && (e.Cause == signal.UnknownCode || e.Cause == signal.HostLeft) {
		f.Cause = signal.RoomEnded
		return f
	}
	switch e.Cause {
	case signal.HostLeft:
		f.Reason = ReasonHostLost
	case signal.LeftOut:
		f.Reason, f.Cause = ReasonLeftOut, believedDetail(e.Detail)
	case signal.Removed:
		f.Reason, f.Cause = ReasonRemoved, believedDetail(e.Detail)
	case signal.Replaced:
		f.Reason, f.Cause = ReasonRemoved, e.Cause
	default:
		f.Cause = e.Cause
	}
	return f
}

func planFailure(err error) Failed {
	switch {
	case errors.Is(err, lobby.ErrLeftOut):
		return failure(ReasonLeftOut, err)
	case errors.Is(err, lobby.ErrTooManyPlayers):
		return failure(ReasonTooManyPlayers, err)
	case errors.Is(err, lobby.ErrUnknownPick):
		return failure(ReasonUnknownPick, err)
	}
	return failure(ReasonContentMismatch, err)
}

func sessionFailure(err error) Failed {
	if e, ok := errors.AsType[*lockstep.RemovedError](err); ok {
		f := failure(ReasonRemoved, err)
		f.Cause = detailOf(e.Cause)
		return f
	}
	if errors.As(err, new(*lockstep.BadInputError)) {
		return failure(ReasonBadInput, err)
	}
	return failure(ReasonHostLost, err)
}
