package rtc

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/signal"
)

const (
	// returnPatience is how long a return to a seat waits for the login. It needs no credential.
	returnPatience = 250 * time.Millisecond
	// soonestRenewal spares a login that hands out one token until it has expired.
	soonestRenewal = 10 * time.Second
	// signInRetry is the wait after the login has failed, or the server has refused its token.
	signInRetry = 30 * time.Second
)

var errLongCredential = errors.New("its token is over 8 KiB")

// signIn keeps one connection signed in. Its methods do nothing to nil.
type signIn struct {
	login func(context.Context) (string, error)
	// frames are for the writer, and answers from the reader.
	frames  chan []byte
	answers chan signal.SignedIn
	// returning is notified if the connection only takes its seat back.
	returning chan struct{}
	// failure is what a server that got no credential leads to, if the login has failed.
	failure atomic.Pointer[signal.Error]
}

func newSignIn(login func(context.Context) (string, error)) *signIn {
	return &signIn{login: login, frames: make(chan []byte), answers: make(chan signal.SignedIn, 1), returning: make(chan struct{}, 1)}
}

// run signs in and renews until ctx ends. A server that asks for no sign-in never answers.
func (si *signIn) run(ctx context.Context) {
	for {
		select {
		case si.frames <- si.fetch(ctx):
		case <-ctx.Done():
			return
		}
		var answer signal.SignedIn
		select {
		case answer = <-si.answers:
		case <-ctx.Done():
			return
		}
		select {
		case <-renewal(answer):
		case <-ctx.Done():
			return
		}
	}
}

// fetch returns a SignIn, which is empty if the login fails: only the server knows whether that matters.
func (si *signIn) fetch(ctx context.Context) []byte {
	credential, err := si.login(ctx)
	if len(credential) > signal.MaxCredential {
		err = errLongCredential
	}
	if err != nil {
		credential = ""
		si.failure.Store(&signal.Error{Cause: signal.SignInRequired, Text: "the game's login has failed: " + err.Error()})
	}
	return signal.Encode(signal.SignIn{Credential: credential})
}

func renewal(answer signal.SignedIn) <-chan time.Time {
	switch {
	case answer.Refusal != "":
		return time.After(signInRetry)
	case answer.LeftSeconds == 0:
		return nil
	}
	left := time.Duration(answer.LeftSeconds) * time.Second
	return time.After(max(soonestRenewal, left-left/5))
}

// first returns the frame that goes ahead of the connection's first message, or nil if that cannot wait.
func (si *signIn) first(ctx context.Context) []byte {
	var patience <-chan time.Time
	for si != nil {
		select {
		case frame := <-si.frames:
			return frame
		case <-si.returning:
			patience = time.After(returnPatience)
		case <-patience:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// later has the frames after that.
func (si *signIn) later() <-chan []byte {
	if si == nil {
		return nil
	}
	return si.frames
}

func (si *signIn) sending(m signal.Message) {
	if join, _ := m.(signal.Join); si != nil && join.Claim != 0 {
		notify(si.returning)
	}
}

func (si *signIn) hear(answer signal.SignedIn) {
	if si != nil && len(si.answers) == 0 { // only the reader adds to it
		si.answers <- answer
	}
}

// explain puts the login's own failure in the place of the server's refusal.
func (si *signIn) explain(refusal *signal.Error) *signal.Error {
	if si != nil && refusal.Cause == signal.SignInRequired && si.failure.Load() != nil {
		return si.failure.Load()
	}
	return refusal
}
