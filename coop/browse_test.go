package coop_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/testgame"
)

func browse(tb *table, p *player) (page *signal.Page, err error) {
	return awaitPage(tb, p.Browse(0))
}

func awaitPage(tb *table, search *coop.PageRequest) (page *signal.Page, err error) {
	tb.Until("the search ends", func() bool {
		page, err = search.Poll()
		return page != nil || err != nil
	})
	return page, err
}

func TestAListingOutlivesItsHost(t *testing.T) {
	tb := lobbyOf(t, 2, resilient)
	host, heir, seeker := tb.Players[0], tb.Players[1], tb.Add(resilient, coop.Options{})
	require.NoError(t, host.SetListing(true, []byte("caves")))
	require.NoError(t, heir.SetListing(false, nil), "a guest's is ignored")
	tb.Advance(time.Second)
	host.Leave()
	tb.Advance(time.Second)
	page, err := browse(tb, seeker)
	require.NoError(t, err)
	require.Len(t, page.Rooms, 1)
	assert.Equal(t, []any{tb.Code, "Guest 2", "caves"}, []any{page.Rooms[0].Code, page.Rooms[0].Host, string(page.Rooms[0].Info)})

	page, _ = browse(tb, tb.Add(variant{Rules: resilient, spec: func(s *rules.Spec) { s.Version = "next" }}, coop.Options{}))
	assert.Empty(t, page.Rooms)

	require.NoError(t, heir.SetListing(false, nil))
	tb.Advance(time.Second)
	page, _ = browse(tb, seeker)
	assert.Empty(t, page.Rooms)
}

func TestASearchThatFailsOrIsClosedLeavesNothingOpen(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	p := tb.Players[0]
	p.Leave()
	search := p.Browse(0)
	search.Close()
	_, err := search.Poll()
	assert.ErrorContains(t, err, "closed")

	tb.Network.SetServerDown(true)
	_, err = browse(tb, p)
	assert.Equal(t, &signal.Error{Cause: signal.Unreachable}, err)
	assert.Zero(t, tb.Network.Unclosed())

	offline, err := coop.NewClient(testgame.Rules{}, coop.Options{})
	require.NoError(t, err)
	_, err = offline.Browse(0).Poll()
	assert.ErrorContains(t, err, "no Rooms to browse: set Options.Rooms")
}

func TestAPasswordOrInfoThatIsTooLongIsRefused(t *testing.T) {
	long := make([]byte, signal.MaxInfo+1)
	for what, options := range map[string]coop.HostOptions{"password": {Password: strings.Repeat("x", signal.MaxPassword+1)}, "info": {Info: long}} {
		tb := lobbyOf(t, 1, testgame.Rules{})
		host := tb.Players[0]
		assert.Error(t, host.SetListing(true, long))
		host.Host(options)
		assert.Contains(t, fails(t, tb, host, coop.ReasonBadInput).Message, what)
	}
}

func TestAFilterFindsARoomByItsAttributes(t *testing.T) {
	tb := lobbyOf(t, 2, resilient)
	host, heir, seeker := tb.Players[0], tb.Players[1], tb.Add(resilient, coop.Options{})
	caves := signal.Attributes{"map": "caves", "mode": "race"}
	require.NoError(t, host.SetAttributes(caves))
	require.NoError(t, host.SetListing(true, nil), "which keeps the attributes")
	tb.Add(resilient, coop.Options{}).Host(coop.HostOptions{Public: true, Attributes: signal.Attributes{"map": "keep", "mode": "race"}})
	found := func(filter signal.Filter) (maps []string) {
		tb.Advance(time.Second)
		page, err := awaitPage(tb, seeker.BrowseWhere(filter, 0))
		require.NoError(t, err)
		for _, room := range page.Rooms {
			maps = append(maps, room.Attributes["map"])
		}
		return maps
	}
	assert.ElementsMatch(t, []string{"caves", "keep"}, found(signal.Filter{Attributes: signal.Attributes{"mode": "race"}}))
	assert.Equal(t, []string{"caves"}, found(signal.Filter{Attributes: caves}))
	assert.Equal(t, []string{"keep"}, found(signal.Filter{FreeSlots: uint8(host.Lobby().MaxPlayers - 1)}))

	host.Leave()
	tb.Advance(time.Second)
	require.NoError(t, heir.SetListing(true, []byte("mine now")))
	assert.Equal(t, []string{"caves"}, found(signal.Filter{Attributes: caves}))

	bad := signal.Attributes{"map": strings.Repeat("x", signal.MaxAttributeValue+1)}
	assert.ErrorContains(t, heir.SetAttributes(bad), "attribute")
	_, err := seeker.BrowseWhere(signal.Filter{Attributes: bad}, 0).Poll()
	assert.ErrorContains(t, err, "attribute")
	seeker.Host(coop.HostOptions{Attributes: bad})
	assert.Contains(t, fails(t, tb, seeker, coop.ReasonBadInput).Message, "attribute")
}

// oldServer lists one room a page, whatever the filter. Only the last is on the map "caves".
type oldServer struct {
	coop.Conn

	from signal.Cursor
}

func (*oldServer) Dial() coop.Conn         { return &oldServer{} }
func (s *oldServer) Send(m signal.Message) { s.from = m.(signal.List).From }
func (*oldServer) Close(func())            {}

func (s *oldServer) Poll() (signal.Message, error) {
	if s.from < 3 {
		return signal.Page{Rooms: []signal.PublicRoom{{Code: "ABC234"}}, Next: s.from + 1}, nil
	}
	return signal.Page{Rooms: []signal.PublicRoom{{Code: "XYZ234", Attributes: signal.Attributes{"map": "caves"}}}}, nil
}

func TestARequestPassesOverPagesWithNoMatch(t *testing.T) {
	client, err := coop.NewClient(testgame.Rules{}, coop.Options{Rooms: &oldServer{}})
	require.NoError(t, err)
	page, err := client.BrowseWhere(signal.Filter{Attributes: signal.Attributes{"map": "caves"}}, 0).Poll()
	require.NoError(t, err)
	require.Len(t, page.Rooms, 1)
	assert.EqualValues(t, "XYZ234", page.Rooms[0].Code)
}
