package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/coopkit/coopkit/coop/profile/internal/protocol"
	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/signal"
)

// logIn learns whose connection it is, or tells the client why not.
func (s *session) logIn(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	s.ws.SetReadLimit(smallFrame)
	err := s.challenge(ctx)
	if failure, refused := errors.AsType[*protocol.Failure](err); refused {
		return errors.Join(err, s.write(ctx, failure.Encode()))
	}
	if err != nil {
		return err
	}
	welcome := protocol.Reply{Number: uint64(s.service.options.Limits.maxFrame())}
	return s.write(ctx, welcome.Encode())
}

func (s *session) challenge(ctx context.Context) error {
	_, hello, err := s.ws.Read(ctx)
	switch {
	case err != nil:
		return err
	case string(hello) != protocol.Hello:
		return &protocol.Failure{Cause: signal.WrongVersion, Text: "this server speaks " + protocol.Hello}
	case s.address.pace(ctx, 0) != nil:
		return busy(signal.TooFast)
	}
	var asked protocol.Reply
	_, _ = rand.Read(asked.Challenge[:]) // it never fails
	if err := s.write(ctx, asked.Encode()); err != nil {
		return err
	}
	_, frame, err := s.ws.Read(ctx)
	if err != nil {
		return err
	}
	login, err := protocol.ParseLogin(frame)
	switch {
	case err != nil:
		return &protocol.Failure{Cause: signal.BadMessage, Text: err.Error()}
	case !login.Proves(asked.Challenge):
		return &protocol.Failure{Cause: signal.NotAdmitted, Text: "the player's key is not proven"}
	}
	s.player, s.credential = login.Player, login.Credential
	if err := s.screen(); err != nil {
		return err
	}
	return s.checkName(servername.Name(login.Server))
}

// screen returns a [*protocol.Failure] for a caller whom the server turns away.
func (s *session) screen() (err error) {
	s.caller, err = s.service.options.Screen(s.request, s.credential)
	s.screenedAt = time.Now()
	if err == nil {
		return nil
	}
	refusal, ok := errors.AsType[*signal.Error](err)
	if !ok {
		return s.service.failure(err)
	}
	return &protocol.Failure{Cause: refusal.Cause, Text: refusal.Error(), Temporary: refusal.Cause == signal.SignInUnavailable}
}

// checkName refuses a proof that was made for another server, whose owner may be passing it on.
func (s *session) checkName(dialled servername.Name) error {
	names := s.service.names
	if local, ok := s.request.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok {
		names = append([]string{string(servername.New(local.IP.String(), ""))}, names...)
	}
	if dialled.IsOwn(names, s.caller.Address.Addr()) {
		return nil
	}
	text := fmt.Sprintf("the server does not know itself as %.80q: if that is its name, start signald with --name", dialled)
	s.service.warn("a proof of a key was refused", "why", text)
	return &protocol.Failure{Cause: signal.NotAdmitted, Text: text}
}
