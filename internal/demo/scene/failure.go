package scene

import (
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
)

// Failure says in plain words why a seat ended, and what to do next.
type Failure struct {
	Reason coop.Reason `json:"reason"`
	Title  string      `json:"title"`
	Advice string      `json:"advice"`
	// Detail is the kit's own message, which may hold other players' text.
	Detail string       `json:"detail"`
	Cause  signal.Cause `json:"cause"`
	// Retry says that the same request may work if it is made again.
	Retry bool `json:"retry"`
	// Recorded says that there is a replay to save, and Report explains a desync.
	Recorded bool   `json:"recorded"`
	Report   string `json:"report"`
}

type words struct {
	title, advice string
	retry         bool
}

const reloadAdvice = "Everyone should reload the page from the same address, and the host open a new room."

var (
	leftOut    = words{title: "The run went on without you", advice: "Your link was not ready in time, or the run was full or over. Ask for a new invitation."}
	removed    = words{title: "The host dropped you", advice: "The line below says why. You can ask for a new invitation."}
	hostGone   = words{title: "The host is gone", advice: "They left or lost their network, and nobody could take over. One of you can host the next."}
	outOfTouch = words{title: "You lost touch with the others", advice: "Check your own network first. The run may be going on without you."}
)

var reasonWords = map[coop.Reason]words{
	coop.ReasonContent:         {title: "The game's data did not load", advice: "Reload the page. If you have edited the content, the line below says what is wrong."},
	coop.ReasonSave:            {title: "That run cannot be continued", advice: "The line below says why. The save is as it was."},
	coop.ReasonRoom:            {title: "The room did not work out", advice: "The server ended your stay. You can try again, or play alone.", retry: true},
	coop.ReasonLeftOut:         leftOut,
	coop.ReasonTooManyPlayers:  {title: "Too many players", advice: "The host's run is larger than your copy of the game allows. " + reloadAdvice},
	coop.ReasonUnknownPick:     {title: "Someone picked a hero that you lack", advice: reloadAdvice},
	coop.ReasonContentMismatch: {title: "The host has another version of the game", advice: reloadAdvice},
	coop.ReasonHostLost:        hostGone,
	coop.ReasonDesync:          {title: "Your games drifted apart", advice: "The players no longer saw the same world, so the run does not count. That is a bug, and no fault of yours."},
	coop.ReasonRemoved:         removed,
	coop.ReasonBadInput:        {title: "The game could not read a move", advice: reloadAdvice},
	coop.ReasonBug:             {title: "The game ran into a bug", advice: "Sorry. A new game should work, and the line below will help whoever fixes it."},
}

var causeWords = map[signal.Cause]words{
	signal.Reopened:     {title: "The server has opened its world anew", advice: "Try again to come back in.", retry: true},
	signal.UnknownCode:  {title: "No room has that code", advice: "Check the code with your friend. A room ends when its players have gone."},
	signal.RoomEnded:    {title: "Your room has ended", advice: "A run lives in its players' pages, so it ends when the last of them closes or reloads. You can host a new one."},
	signal.BadCode:      {title: "That is not a room code", advice: "A code is six letters and digits. You can also paste the whole invite link."},
	signal.Full:         {title: "That room is full", advice: "Wait for someone to leave, or host a game of your own.", retry: true},
	signal.Started:      {title: "That game has already started", advice: "This run takes no newcomers. Ask for the code of the next one."},
	signal.Locked:       {title: "That room is locked", advice: "Ask the host to unlock it.", retry: true},
	signal.UnknownSeat:  {title: "Your seat is gone", advice: "You were away for too long, or the host gave it up. You can join as a new player.", retry: true},
	signal.Replaced:     {title: "You are playing somewhere else", advice: "Another tab or window has taken over your seat."},
	signal.HostLeft:     hostGone,
	signal.LeftOut:      leftOut,
	signal.Removed:      removed,
	signal.WrongVersion: {title: "This page and the server differ in version", advice: "Reload the page to get the one that fits."},
	signal.BadMessage:   {title: "The server did not understand this page", advice: "Reload the page, in case it is out of date.", retry: true},
	signal.TooSlow:      {title: "The server stopped hearing from you", advice: "Your network stalled, or this tab was asleep.", retry: true},
	signal.ShuttingDown: {title: "The server is shutting down", advice: "Try again once it is back. Playing alone needs no server.", retry: true},
	signal.Unavailable:  {title: "The server could not open a room", advice: "Try again in a moment. Playing alone needs no server.", retry: true},
	signal.Unreachable:  {title: "The server cannot be reached", advice: "Check your network, and that the server still runs. Playing alone needs no server.", retry: true},
	signal.Lost:         {title: "The connection to the server broke", advice: "Check your network, and that the server still runs.", retry: true},
	signal.NoLink:       {title: "You could not link to the host", advice: "A firewall or a router stands between you. It helps to be on the same network.", retry: true},

	signal.Kicked:        {title: "The host removed you", advice: "That was their choice, and no fault of your network. You can host a game of your own."},
	signal.NotAdmitted:   {title: "The host does not let you in", advice: "The line below says why. You can host a game of your own."},
	signal.Stalled:       {title: "The host dropped you", advice: "Your game or your network stood still for too long."},
	signal.TooFewPlayers: {title: "Too few players showed up", advice: "The match was called off before it began. Search again, or start with friends and bots."},

	signal.WrongPassword: {title: "That room needs its password", advice: "Ask the host for it. Capitals count.", retry: true},
	signal.Restoring:     {title: "Your room has not come back", advice: "The server was restarted, and none of the others has returned to it yet.", retry: true},

	signal.ServerFull:     {title: "The server is full", advice: "Try again in a while. Playing alone needs no server.", retry: true},
	signal.AddressFull:    {title: "Too many play from your network", advice: "Close other tabs of this game, or try again in a while.", retry: true},
	signal.TooManyGuesses: {title: "Too many wrong tries", advice: "Wait a minute, and check the code and the password with your friend.", retry: true},
	signal.TooFast:        {title: "This page sent the server too much", advice: "Reload the page.", retry: true},
	signal.WrongOrigin:    {title: "The server does not serve this page", advice: "Open the game at the address that its owner gives."},

	signal.SignInRequired:    {title: "This server needs you to sign in", advice: "Open the game from the page of its owner's login."},
	signal.SignInExpired:     {title: "Your sign-in has expired", advice: "Sign in again."},
	signal.SignInInvalid:     {title: "The server does not know your sign-in", advice: "The line below says why. Sign in again."},
	signal.SignInUnavailable: {title: "The server cannot check your sign-in", advice: "Try again in a moment. Playing alone needs no server.", retry: true},
	signal.Banned:            {title: "You are banned from this server", advice: "The line below says for how long. Playing alone needs no server."},
	signal.Closed:            {title: "The room was closed", advice: "The server's operator has ended it. The line below may say why."},
}

// ExplainListed is [Explain] for a room that the player took from the list, and so has typed no code for.
func ExplainListed(failed coop.Failed) Failure {
	if failed.Cause != signal.UnknownCode {
		return Explain(failed)
	}
	return Failure{Reason: failed.Reason, Cause: failed.Cause, Title: "That room has closed", Advice: "Its players have left since the list came. Choose another, or host one."}
}

// Explain puts a failure into plain words, also one that it does not know.
func Explain(failed coop.Failed) Failure {
	w, known := causeWords[failed.Cause]
	if failed.Reason == coop.ReasonHostLost && failed.Cause == signal.Unreachable {
		w = outOfTouch
	}
	if !known {
		w, known = reasonWords[failed.Reason]
	}
	if !known {
		w = words{title: "The game has stopped", advice: "Go back to the menu to start another."}
	}
	return Failure{Reason: failed.Reason, Cause: failed.Cause, Title: w.title, Advice: w.advice, Detail: failed.Message, Retry: w.retry}
}
