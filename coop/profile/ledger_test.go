package profile_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func TestAKeyIsMadeOnFirstUseAndKept(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(profile.Secret{})
		key := p.Key()
		assert.True(w, ed25519.Verify(key[:], []byte("nonce"), p.Sign([]byte("nonce"))))
		p.close()
		assert.Equal(w, key, w.open(profile.Secret{}).Key())

		_, err := profile.Open(w.Context(), struct{ profile.Store }{w.store()}, profile.Options{})
		assert.ErrorContains(w, err, "Options.Secret")
		_, err = profile.Open(w.Context(), w.store(), profile.Options{Outbox: -1})
		assert.ErrorContains(w, err, "negative")
	})
}

func TestASecretStaysOutOfLogs(t *testing.T) {
	simulate(t, func(w world) {
		assert.Equal(w, "(secret) (secret) (secret)", fmt.Sprintf("%v %x %#v", ann, ann, ann))
		secret := profile.Secret(bytes.Repeat([]byte{'w'}, len(ann)))
		p := w.open(secret).Profile
		assert.Equal(w, "the profile of "+secret.Key().String(), fmt.Sprintf("%+v", p))

		var log bytes.Buffer
		slog.New(slog.NewJSONHandler(&log, nil)).Info("opened", "secret", secret)
		assert.Contains(w, log.String(), `"secret":"!ERROR`)

		require.NoError(w, p.Close()) // fmt reads its fields without the lock
		type game struct{ kept *profile.Profile }
		for _, value := range []any{secret, &secret, []profile.Secret{secret}, profile.Options{Secret: secret}, p, game{p}} {
			slog.New(slog.NewJSONHandler(&log, nil)).Info("opened", "value", value)
			slog.New(slog.NewTextHandler(&log, nil)).Info("opened", "value", value)
			for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%d", "%x"} {
				fmt.Fprintf(&log, verb, value)
			}
		}
		leak := regexp.MustCompile(`w{8}|(77){8}|(d3){8}|((119|0x77),? ?){8}`) // as text, hex, base64 and numbers
		assert.Empty(w, leak.FindString(log.String()))
	})
}

func TestARunPaysOnce(t *testing.T) {
	simulate(t, func(w world) {
		reward := []profile.Change{coins(30), profile.Earn("gem", 1), coins(5), profile.GainExperience(7), profile.CountRun()}
		p := w.open(ann)
		p.post(profile.RunKey(0xABC), reward...)
		for range 2 {
			assert.ErrorIs(w, errOf(p.Post(profile.RunKey(0xABC), reward...)), profile.ErrDuplicate)
			assert.Equal(w, map[profile.Item]int64{"coins": 35, "gem": 1}, p.Balances())
			assert.Equal(w, []int64{7, 1}, []int64{p.Experience(), p.Runs()})
			assert.True(w, p.Posted("run/0000000000000abc"))
			p.close()
			p = w.open(ann)
		}
		assert.ErrorIs(w, errOf(p.Post(profile.RunKey(0), reward...)), profile.ErrInvalid)
	})
}

func TestAPostThatFailsChangesNothing(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.post("a", coins(5))
		var many []profile.Change
		for i := range profile.MaxMoves + 1 {
			many = append(many, profile.Earn(profile.Item(fmt.Sprint(i)), 1))
		}
		for name, changes := range map[string][]profile.Change{
			"a negative earning": {coins(-1)}, "a negative price": {spend(math.MinInt64)},
			"a balance that overflows": {coins(math.MaxInt64)}, "a sum that overflows": {spend(math.MaxInt64), spend(5)},
			"no item": {profile.Earn("", 1)}, "a long name": {profile.Unlock(strings.Repeat("x", profile.MaxName+1))},
			"a control character": {profile.Count("a\x00b", 1)}, "no text": {profile.Wear("head", "\xff")}, "a zero change": {{}},
			"too many items": many,
		} {
			assert.ErrorIs(w, errOf(p.Post("b", append(changes, profile.CountRun())...)), profile.ErrInvalid, name)
		}
		err := errOf(p.Post("b", profile.Earn("hat", 1), spend(6), profile.CountRun()))
		assert.ErrorIs(w, err, profile.ErrInsufficient)
		assert.ErrorContains(w, err, `5 of "coins", and 6 are needed`)
		assert.ErrorIs(w, p.Save(profile.CountRun(), coins(1)), profile.ErrInvalid)
		assert.Equal(w, map[profile.Item]int64{"coins": 5}, p.Balances())
		assert.Zero(w, p.Runs())

		p.post("b", spend(5))
		p.close()
		assert.ErrorIs(w, errOf(p.Post("c", coins(1))), profile.ErrClosed)
		assert.ErrorIs(w, p.Save(profile.CountRun()), profile.ErrClosed)
		assert.Len(w, w.stored(ann).Journal, 2)
	})
}

func TestOnlySettlingRemovesAWrite(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.store.SetFaults(profiletest.Always(profiletest.FailAfter))
		ticket := p.post("a", coins(5))
		pass(time.Minute)
		assert.Len(w, w.stored(ann).Journal, 1)
		assert.Len(w, p.Waiting(), 1)
		settled, _ := p.Settled(ticket)
		assert.False(w, settled)
		assert.Equal(w, []profile.EventKind{profile.Warmed, profile.StoreFailing}, p.told())
		assert.InDelta(w, 35, p.Stats().Failures, 5, "it backs off")

		ctx, cancel := context.WithTimeout(w.Context(), time.Second)
		defer cancel()
		err := p.Wait(ctx, ticket)
		assert.ErrorIs(w, err, profile.ErrUnsaved)
		assert.ErrorIs(w, err, profiletest.ErrInjected)

		p.store.SetFaults(nil)
		p.durably(ticket, nil)
		assert.Equal(w, []profile.Event{{Kind: profile.StoreRecovered}, {Kind: profile.Durable, Ticket: ticket}}, p.events(),
			"so that one who waits for the write finds the store well")
		assert.Empty(w, p.Waiting())
		assert.EqualValues(w, 5, p.Balance("coins"))
	})
}

func TestAFullOutboxRefusesAndDropsNothing(t *testing.T) {
	simulate(t, func(w world) {
		p := w.openOn(w.store(), profile.Options{Secret: ann, Outbox: 600})
		p.store.SetFaults(stalled)
		for i := range 600 {
			p.post(profile.RowKey(fmt.Sprint(i)), coins(1))
		}
		assert.ErrorIs(w, errOf(p.Post("more", coins(1))), profile.ErrFull)
		assert.ErrorIs(w, errOf(p.SetTie(profile.Tie{Player: bob.Key(), Kind: profile.Friend})), profile.ErrFull)
		assert.ErrorIs(w, errOf(p.FoundCrew("Owls")), profile.ErrFull)
		assert.EqualValues(w, 3, p.Stats().Overflows)
		assert.Empty(w, p.Ties())
		p.save(profile.Count("steps", 1))
		pass(time.Hour)
		assert.Equal(w, 601, p.Stats().Waiting)

		p.store.SetFaults(nil)
		p.flush()
		p.post("more", coins(1))
		p.close()
		p = w.open(ann)
		assert.EqualValues(w, 601, p.Balance("coins"))
		for i := range 1200 {
			assert.Equal(w, i < 600, p.Posted(profile.RowKey(fmt.Sprint(i))), i)
		}
	})
}

func TestAColdProfileEarnsAndDoesNotSpend(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.post("old", coins(50), profile.CountRun())
		p.close()

		p = w.cold(ann)
		assert.Zero(w, p.Balance("coins"))
		p.post("old", coins(50), profile.CountRun())
		p.post("new", coins(1), profile.CountRun())
		p.save(profile.Count("steps", 3))
		assert.ErrorIs(w, errOf(p.Post("new", coins(1))), profile.ErrDuplicate)
		assert.Zero(w, p.Balance("coins"), "an old key may not offer its money again")
		err := errOf(p.Post("buy", spend(1)))
		assert.ErrorIs(w, err, profile.ErrInsufficient)
		assert.ErrorIs(w, err, profile.ErrCold)
		assert.ErrorIs(w, p.Save(profile.Hit("chest")), profile.ErrCold)

		p.store.SetFaults(only("Apply", profiletest.Stall))
		p.warm()
		for range 2 {
			assert.Equal(w, []int64{51, 2, 3}, []int64{p.Balance("coins"), p.Runs(), p.Counter("steps")})
			p.store.SetFaults(nil)
			p.flush()
		}
		assert.Zero(w, p.Stats().Refused)
	})
}

func only(method string, fault profiletest.Fault) func(profiletest.Call) profiletest.Fault {
	return func(c profiletest.Call) profiletest.Fault {
		if c.Method == method {
			return fault
		}
		return profiletest.NoFault
	}
}

// strict is a game's server that refuses the keys that begin with "cheat".
type strict struct{ profile.Store }

func (s strict) Apply(ctx context.Context, lease profile.Lease, writes []profile.Write) ([]profile.Verdict, error) {
	var verdicts []profile.Verdict
	for _, w := range writes {
		verdict := []profile.Verdict{"not earned"}
		if !strings.HasPrefix(string(w.Row.Key), "cheat") {
			var err error
			if verdict, err = s.Store.Apply(ctx, lease, []profile.Write{w}); err != nil {
				return nil, err
			}
		}
		verdicts = append(verdicts, verdict...)
	}
	return verdicts, nil
}

func (w world) strictly() player {
	store := w.store()
	p, err := profile.Open(w.Context(), strict{store}, profile.Options{Secret: ann})
	require.NoError(w, err)
	w.Cleanup(func() { assert.NotErrorIs(w, p.Close(), profile.ErrUnsaved) })
	return player{p, w.T, store}
}

func TestARefusedWriteIsToldCountedAndSetAside(t *testing.T) {
	simulate(t, func(w world) {
		p := w.strictly()
		p.durably(p.Post("a", coins(5)))
		p.events()
		p.store.SetFaults(only("Load", profiletest.FailBefore))
		cheat := p.post("cheat", coins(100), profile.GainExperience(9))
		pass(time.Second)
		assert.ErrorIs(w, errOf(p.Post("buy", spend(50))), profile.ErrCold, "the view is known to be wrong")
		after := p.post("b", coins(1))

		p.store.SetFaults(nil)
		assert.ErrorIs(w, p.Wait(w.Context(), cheat), profile.Verdict("not earned"))
		p.durably(after, nil)
		assert.Contains(w, p.events(), profile.Event{Kind: profile.Refused, Ticket: cheat, Err: profile.Verdict("not earned")})
		assert.EqualValues(w, 1, p.Stats().Refused)
		require.Len(w, p.SetAside(), 1)
		assert.Equal(w, profile.Row{Key: "cheat", Moves: []profile.Move{{Item: "coins", Amount: 100}}}, p.SetAside()[0].Write.Row)
		assert.Equal(w, []int64{6, 0}, []int64{p.Balance("coins"), p.Experience()})
		p.durably(p.Post("buy", spend(6)))
	})
}

func TestWhatTheGameIsToldIsBounded(t *testing.T) {
	simulate(t, func(w world) {
		p := w.strictly()
		for i := range 1100 {
			p.post(profile.RowKey(fmt.Sprint("cheat", i)), coins(1))
		}
		assert.ErrorContains(w, p.Flush(w.Context()), "1024 writes were refused")
		assert.Len(w, p.events(), 256)
		assert.Greater(w, p.Stats().EventsDropped, uint64(800))
		assert.EqualValues(w, 1100, p.Stats().Refused)
		assert.Len(w, p.SetAside(), 1024)
		assert.ErrorContains(w, p.Wait(w.Context(), 1), "forgotten", "it must not pass for durable")
		assert.Error(w, p.Close())
		assert.Len(w, w.stored(ann).Entries, 1024)
	})
}

func TestCloseSaysWhatItCouldNotSave(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.store.SetFaults(only("Apply", profiletest.Stall))
		ticket := p.post("a", coins(1))
		p.save(profile.Count("steps", 1))
		began := time.Now()
		assert.ErrorIs(w, p.Close(), profile.ErrUnsaved)
		assert.Equal(w, 5*time.Second, time.Since(began))
		assert.ErrorIs(w, p.Close(), profile.ErrUnsaved)
		assert.ErrorIs(w, p.Wait(w.Context(), ticket), profile.ErrClosed)
		assert.Len(w, p.Waiting(), 2)
		assert.Zero(w, w.open(ann).Balance("coins"))
	})
}

func TestAWarmingDoesNotCountAWriteWhoseAnswerWasLost(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.store.SetFaults(only("Apply", profiletest.FailAfter))
		p.post("a", coins(5))
		p.save(profile.Count("steps", 1))
		p.post("b", profile.Count("steps", 1))
		pass(time.Minute)
		p.warm()
		assert.Equal(w, 3, p.Stats().Waiting)
		assert.Equal(w, []int64{5, 2}, []int64{p.Balance("coins"), p.Counter("steps")})
	})
}

func TestKeysCountOnceInALongSession(t *testing.T) {
	simulate(t, func(w world) {
		const rows = 7000 // more than the view's table has room for
		p := w.openOn(w.store(), profile.Options{Secret: ann, Outbox: rows})
		for i := range rows {
			p.post(profile.RowKey(fmt.Sprint(i)), coins(1))
		}
		for range 2 {
			for i := range 2 * rows {
				require.Equal(w, i < rows, p.Posted(profile.RowKey(fmt.Sprint(i))), i)
			}
			p.close()
			p = w.open(ann)
		}
	})
}
