package server

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/netip"
	"time"

	"github.com/coopkit/coopkit/signal"
)

const (
	// signInLimit is how long a check of a credential may take.
	signInLimit = 4 * time.Second
	// returnPatience is how long a player who comes back to its seat waits for that. Its run may stand still.
	returnPatience = 250 * time.Millisecond
	// signInsPerSecond is a connection's rate of them, since each costs a signature's check.
	signInsPerSecond = 2
)

// SignIn checks a credential from the game's own login. Package signin has one for JWTs. A
// [*signal.Error] goes to the client as it is. Any other error is logged, and the client hears
// [signal.SignInUnavailable]. Calls overlap, and each must return soon after ctx ends.
type SignIn func(ctx context.Context, credential string) (Account, error)

// Account is what a credential proves.
type Account struct {
	Subject signal.Subject
	// Expires is zero for a credential that never does.
	Expires time.Time
}

func (a Account) current() bool {
	return a.Subject != "" && (a.Expires.IsZero() || time.Now().Before(a.Expires))
}

// Caller is who a request or a connection counts against.
type Caller struct {
	// Address is one IPv4 address, or an IPv6 prefix of [Limits.IPv6Prefix] bits.
	Address netip.Prefix
	// Subject is empty without [Options.SignIn].
	Subject signal.Subject
}

// Address returns what a request counts against, as [Caller.Address].
func (s *Server) Address(r *http.Request) netip.Prefix { return s.options.clientAddress(r) }

// Screen holds a request for a service beside the rooms to the server's origins, sign-in
// and bans. It may wait for [Options.SignIn]. The error is a [*signal.Error] to send back.
func (s *Server) Screen(r *http.Request, credential string) (Caller, error) {
	caller := Caller{Address: s.Address(r)}
	var refusal *signal.Error
	if s.options.SignIn != nil {
		var account Account
		account, refusal = s.checkCredential(r.Context(), credential)
		caller.Subject = account.Subject
	}
	s.mu.Lock()
	defer s.unlock()
	switch ban := s.gate.bans.on(caller); {
	case ban != nil:
		_ = s.trip(GuardBan, caller.Address)
		return caller, ban
	case !s.options.allowsOrigin(r):
		return caller, s.trip(GuardOrigin, caller.Address)
	case refusal != nil:
		_ = s.trip(GuardSignIn, caller.Address)
		return caller, refusal
	}
	return caller, nil
}

// checkCredential asks the hook. The caller holds no lock.
func (s *Server) checkCredential(ctx context.Context, credential string) (Account, *signal.Error) {
	if credential == "" {
		return Account{}, &signal.Error{Cause: signal.SignInRequired}
	}
	ctx, cancel := context.WithTimeout(ctx, signInLimit)
	defer cancel()
	account, err := s.options.SignIn(ctx, credential)
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		return Account{}, refusal
	}
	if err != nil {
		s.warnOfSignIn(err)
		return Account{}, &signal.Error{Cause: signal.SignInUnavailable}
	}
	if err := account.Subject.Check(); err != nil {
		return Account{}, &signal.Error{Cause: signal.SignInInvalid, Text: "the server cannot use your sign-in: " + err.Error()}
	}
	if !account.current() {
		return Account{}, &signal.Error{Cause: signal.SignInExpired}
	}
	return account, nil
}

func (s *Server) warnOfSignIn(err error) {
	s.mu.Lock()
	defer s.unlock()
	if now := time.Now(); !errors.Is(err, context.Canceled) && now.Sub(s.signInWarnedAt) >= warnEvery {
		s.signInWarnedAt = now
		s.warn("a credential could not be checked", "error", err)
	}
}

// signInCheck is a call of the hook. It has a goroutine of its own, so that a slow
// one holds up none of the packets that the connection carries.
type signInCheck struct {
	done   chan struct{}
	cancel context.CancelFunc
	// awaited says that a first message has had its wait for it.
	awaited bool
}

// end waits for the goroutine. It does nothing to nil.
func (check *signInCheck) end() {
	if check != nil {
		check.cancel()
		<-check.done
	}
}

// beginSignIn takes a SignIn in place of any that is under way, and returns its cost. The reader calls it.
func (c *conn) beginSignIn(frame []byte) (cost int) {
	s := c.server
	m, err := signal.Decode(frame)
	c.check.end()
	ctx, cancel := context.WithCancel(context.Background())
	check := &signInCheck{done: make(chan struct{}), cancel: cancel}
	c.check = check
	go func() {
		defer close(check.done)
		account, refusal := Account{}, &signal.Error{Cause: signal.SignInInvalid, Text: "the credential is too long, or is not text"}
		if err == nil {
			account, refusal = s.checkCredential(ctx, m.(signal.SignIn).Credential)
		}
		if ctx.Err() == nil {
			c.signedIn(account, refusal)
		}
	}()
	return s.options.Limits.BytesPerSecond / signInsPerSecond
}

// awaitSignIn holds a first message back until the gate can know who sent it. The reader calls it.
func (c *conn) awaitSignIn(frame []byte) {
	if c.check == nil || c.check.awaited || c.isAnswered() {
		return
	}
	c.check.awaited = true
	var patience <-chan time.Time // any other waits for the check's own limit
	if m, _ := signal.Decode(frame); returnsToSeat(m) {
		patience = time.After(returnPatience)
	}
	select {
	case <-c.check.done:
	case <-c.closing:
	case <-patience:
	}
}

// returnsToSeat reports whether a message is that of a program which only reconnects.
func returnsToSeat(m signal.Message) bool {
	join, _ := m.(signal.Join)
	return join.Token != "" && join.Claim != 0
}

// signedIn takes what came of a check. A refusal ends nothing, and leaves an earlier credential in force.
func (c *conn) signedIn(account Account, refusal *signal.Error) {
	s := c.server
	s.mu.Lock()
	if refusal == nil {
		refusal = s.gate.signIn(c, account)
	}
	c.unsigned = refusal
	var answer signal.SignedIn
	if refusal != nil {
		answer.Refusal = refusal.Cause
	} else if !account.Expires.IsZero() {
		answer.LeftSeconds = uint32(min(math.MaxUint32, max(1, time.Until(account.Expires).Seconds())))
	}
	claimed := c.answerSignIn(answer)
	s.unlock()
	if claimed {
		c.flush()
	}
}

// answerSignIn returns whether the caller owes a flush.
func (c *conn) answerSignIn(answer signal.SignedIn) (claimed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosing() {
		return false
	}
	c.queue.push(item{frame: signal.Encode(answer)})
	if c.turnIsDue() {
		c.lendTURN()
	}
	return c.claim()
}
