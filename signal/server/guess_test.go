package server

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func TestAGuesserLearnsNothingAndLocksNoSeatOut(t *testing.T) {
	tripped := besideAnHonestRoom(t, Options{Limits: Limits{GuessesPerMinute: 3}}, func(t *testing.T, r *rig) {
		seated := r.from(campus).enter(durable)
		seated.hangUp()
		forged := func(code signal.Code) signal.Join {
			return signal.Join{Version: signal.Version, Code: code, Token: "forged"}
		}
		r.from(campus).refused(joining("ABC234"), signal.UnknownCode)
		r.from(campus).refused(joining("nope"), signal.BadCode)
		r.from(campus).refused(forged(seated.Code), signal.UnknownSeat)
		for _, guess := range []signal.Join{joining("ABC234"), joining(seated.Code), forged("ABC234"), forged(seated.Code)} {
			r.from(campus).refused(guess, signal.TooManyGuesses)
		}

		assert.Equal(t, seated.Self, r.from(campus).enter(seated.returning()).Self)
		r.from(campus).enter(create)
		r.from(home).enter(joining(seated.Code))
		time.Sleep(20 * time.Second)
		r.from(campus).enter(joining(seated.Code))
		r.from(campus).refused(joining("ABC234"), signal.UnknownCode)
	})
	assert.Equal(t, map[Guard]uint64{GuardGuesses: 4}, tripped)
}

func TestWrongPasswordsAreGuesses(t *testing.T) {
	tripped := besideAnHonestRoom(t, Options{Limits: Limits{GuessesPerMinute: 1}}, func(_ *testing.T, r *rig) {
		join := joining(r.from(home).enter(signal.Create{Version: signal.Version, Password: "right"}).Code)
		join.Password = "wrong"
		r.from(campus).refused(join, signal.WrongPassword)
		join.Password = "right"
		r.from(campus).refused(join, signal.TooManyGuesses)
		r.from(home).enter(join)
	})
	assert.Equal(t, map[Guard]uint64{GuardGuesses: 1}, tripped)
}

func (r *rig) openWithPassword() signal.Code {
	return r.from(home).enter(signal.Create{Version: signal.Version, Password: "right", GraceSeconds: 600}).Code
}

func giving(code signal.Code, password string) signal.Join {
	return signal.Join{Version: signal.Version, Code: code, Password: password}
}

// answer returns the cause that a Join is refused with, or "".
func (c *client) answer(join signal.Join) signal.Cause {
	defer c.hangUp()
	c.say(join)
	refusal, _ := c.next().(signal.Error)
	return refusal.Cause
}

func TestAPasswordGuesserShutsItsAddressOutOfOneRoomOnly(t *testing.T) {
	besideAnHonestRoom(t, Options{}, func(t *testing.T, r *rig) {
		target := r.openWithPassword()
		answers := map[signal.Cause]int{}
		for i := range 600 {
			guess := giving(target, strconv.Itoa(i))
			guess.Nonce = signal.Nonce{1, byte(i), byte(i >> 8)}
			answers[r.from(campus).answer(guess)]++
			if i%50 == 49 {
				other := r.openWithPassword()
				assert.Empty(t, r.from(campus).answer(joining(r.from(home).enter(create).Code)))
				assert.Equal(t, signal.WrongPassword, r.from(campus).answer(giving(other, "a typing error")))
				assert.Empty(t, r.from(campus).answer(giving(other, "right")))
				assert.Equal(t, signal.TooManyGuesses, r.from(campus).answer(giving(target, "right")))
				assert.Empty(t, r.from(elsewhere).answer(giving(target, "right")))
			}
			time.Sleep(100 * time.Millisecond)
		}
		assert.Equal(t, map[signal.Cause]int{signal.WrongPassword: 59, signal.TooManyGuesses: 541}, answers)
		assert.Empty(t, r.from(campus).answer(giving(target, "right")))
	})
}

func TestGuessingAtManyRoomsGainsOneTryARoomEachMinute(t *testing.T) {
	const perMinute, rooms = 8, 20
	besideAnHonestRoom(t, Options{Limits: Limits{GuessesPerMinute: perMinute}}, func(t *testing.T, r *rig) {
		var targets []signal.Code
		for range rooms {
			targets = append(targets, r.openWithPassword())
		}
		tries := 0
		for range 60 {
			for _, target := range targets {
				if r.from(campus).answer(giving(target, "wrong")) == signal.WrongPassword {
					tries++
				}
			}
			time.Sleep(time.Second)
		}
		assert.InDelta(t, rooms+perMinute, tries, perMinute)
		assert.Empty(t, r.from(campus).answer(giving(r.openWithPassword(), "right")))
	})
}

func TestWhatIsNoGuessCostsNone(t *testing.T) {
	tripped := besideAnHonestRoom(t, Options{Limits: Limits{GuessesPerMinute: 1}}, func(t *testing.T, r *rig) {
		code := r.openWithPassword()
		for range 3 {
			assert.Equal(t, signal.WrongPassword, r.from(campus).answer(joining(code)))
			guest := r.from(campus).enter(giving(code, "right"))
			forfeiter := r.from(campus)
			forfeiter.say(signal.Join{Version: signal.Version, Code: code, Claim: 1, Forfeit: guest.Token.Forfeit()})
			guest.expectEnd(signal.Replaced)
			assert.Equal(t, signal.UnknownSeat, r.from(campus).answer(guest.returning()))
		}
	})
	assert.Empty(t, tripped)
}

func TestACampusRestoresOthersRoomsBesideAGuesser(t *testing.T) {
	const rooms = 20
	options := Options{
		Secret: []byte("sixteen or more bytes"), TrustedProxies: proxy,
		Limits: Limits{ConnectionsPerAddress: rooms, RoomsPerAddress: 1, GuessesPerMinute: 1},
	}
	onFakeClock(t, options, func(t *testing.T, r *rig) {
		var returns []signal.Join
		for i := range rooms {
			guest := r.from(campus).enter(joining(r.from("198.51.100." + strconv.Itoa(i)).enter(durable).Code))
			join := guest.returning()
			join.Record = guest.expectMembers(2).Record
			returns = append(returns, join)
		}
		require.NoError(t, r.server.Shutdown(t.Context()))

		r = newRig(t, options)
		r.from(campus).refused(joining("ABC234"), signal.UnknownCode)
		r.from(campus).refused(joining("ABC234"), signal.TooManyGuesses)
		for _, join := range returns {
			r.from(campus).enter(join)
		}
		assert.Equal(t, rooms, r.server.Stats().Rooms)
	})
}
