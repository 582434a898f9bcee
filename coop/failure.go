package coop

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/coopkit/coopkit/internal/desync"
	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/member"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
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
	// own network that is gone, or [signal.Reopened] if a dedicated host is back. Otherwise it is empty.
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
	// ReasonContent is content or a match that did not load, a host's content that was refused, or an
	// error from the game's New or Bind.
	ReasonContent Reason = "content"
	// ReasonSave is a save or a replay that the room could not be opened on.
	ReasonSave Reason = "save"
	// ReasonRoom is signalling or linking that failed before the start.
	ReasonRoom Reason = "room"
	// ReasonLeftOut is a host that started without this player, a run that cannot take it in, or a
	// match that was called off.
	ReasonLeftOut Reason = "leftOut"
	// ReasonTooManyPlayers is a run with more players than this game takes.
	ReasonTooManyPlayers Reason = "tooManyPlayers"
	// ReasonUnknownPick is a run with a pick that this game lacks.
	ReasonUnknownPick Reason = "unknownPick"
	// ReasonContentMismatch is a host with another version, spec, content or size of int. The message
	// says which, and names the files that differ.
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
	// ReasonBadInput is a confirmed input, or this player's own, that fails its codec. It is also a
	// loadout, settings, a couch, a password or info that is too large, and wrong options for a
	// dedicated host.
	ReasonBadInput Reason = "badInput"
	// ReasonBug is a panic in game or kit code, events that went unread, or a snapshot that did not
	// load as it was saved. A panic in an attached [Presentation] counts, but one in the function
	// given to [Client.View] is the caller's own.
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

// failedError is a failure of the client's own, on its way through the machines.
type failedError struct{ Failed }

func (e failedError) Error() string { return e.Message }

var (
	reasonOfKind = map[fault.Kind]Reason{
		fault.Content: ReasonContent, fault.BadInput: ReasonBadInput, fault.Bug: ReasonBug,
		fault.Removed: ReasonRemoved, fault.HostLost: ReasonHostLost, fault.Unreachable: ReasonHostLost,
	}
	reasonOfError = map[error]Reason{
		lobby.ErrLeftOut: ReasonLeftOut, lobby.ErrTooManyPlayers: ReasonTooManyPlayers, lobby.ErrUnknownPick: ReasonUnknownPick,
		lobby.ErrMismatch: ReasonContentMismatch, lobby.ErrLoadTimeout: ReasonContent,
		lockstep.ErrHostLost: ReasonHostLost, lockstep.ErrRunOver: ReasonLeftOut,
	}
)

// failureOf explains an error of any of the machines.
func failureOf(err error) Failed {
	switch e := err.(type) { //nolint:errorlint // only the outermost counts, since the game's own errors lie within
	case failedError:
		return e.Failed
	case *fault.Error:
		f := failure(reasonOfKind[e.Kind], e.Err)
		if e.Kind == fault.Unreachable {
			f.Cause = signal.Unreachable
		}
		return f
	case *desync.Error:
		f := failure(ReasonDesync, e.Err)
		f.Desync = (*Desync)(e.Report)
		return f
	case *lockstep.RemovedError:
		f := failure(ReasonRemoved, err)
		f.Cause = member.DetailOf(e.Cause)
		return f
	case *lockstep.BadInputError:
		return failure(ReasonBadInput, err)
	}
	for known, reason := range reasonOfError {
		if errors.Is(err, known) {
			return failure(reason, err)
		}
	}
	return roomFailure(err)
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
		if e.Detail == signal.Reopened {
			f.Cause = e.Detail
		}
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

// believedDetail keeps only what a guest takes from its host as the cause of a failure. Any other
// word could pass for the server's, or for the guest's own.
func believedDetail(detail signal.Cause) signal.Cause {
	switch detail {
	case signal.Kicked, signal.NotAdmitted, signal.Stalled, signal.TooFewPlayers:
		return detail
	}
	return ""
}
