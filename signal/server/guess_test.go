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
		r.from(campus).refused(join, signal.WrongPassword)
		join.Password = "right"
		r.from(campus).refused(join, signal.TooManyGuesses)
		r.from(home).enter(join)
	})
	assert.Equal(t, map[Guard]uint64{GuardGuesses: 1}, tripped)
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
