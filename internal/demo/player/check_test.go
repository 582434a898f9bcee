package player

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/demo"
)

func TestATextThatWouldBeCutIsNamed(t *testing.T) {
	for want, request := range map[string]Request{
		"Your name is 1 character too long":     {Name: strings.Repeat("a", 65)},
		"Your name is 9 characters too long":    {Name: strings.Repeat("猫", 30)},
		"The title is 16 characters too long":   {Title: strings.Repeat("ж", 48)},
		"The password is 2 characters too long": {Password: strings.Repeat(" ", 130)},
	} {
		require.NotNil(t, request.Check(), want)
		assert.Equal(t, want, request.Check().Title)
	}
	assert.Nil(t, Request{Name: strings.Repeat("a", 65), Token: "a seat's"}.Check())
}

func TestTheLongestTextsThatPassArriveWhole(t *testing.T) {
	w := newWorld(t)
	request := Request{Name: strings.Repeat("ж", 32), Title: strings.Repeat("🦉", 16), Password: strings.Repeat("p", 128), Public: true}
	require.Nil(t, request.Check())
	host := w.open(demo.Rules{}, request)
	w.until("the room", func() bool { return host.lobby.Public })
	guest := w.open(demo.Rules{}, Request{Code: string(host.lobby.Code), Password: request.Password})
	w.until("the guest", func() bool { return len(host.lobby.Members) == 2 })
	room := w.browse(guest, false).Rooms[0]
	assert.Equal(t, []string{request.Name, request.Title}, []string{room.Host, room.Title})
}
