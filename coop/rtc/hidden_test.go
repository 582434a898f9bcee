//go:build !js

package rtc

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/turn"
)

// serveWithTURN lends a TURN server whose relays are at relayIP, and whose clients
// reach it at 127.0.0.1.
func serveWithTURN(t *testing.T, relayIP string) (url string) {
	socket := listenUDP(t).(*net.UDPConn)
	relay, err := turn.New(socket, turn.Options{
		PublicIP: netip.MustParseAddr(relayIP), URLs: []string{"turn:" + socket.LocalAddr().String() + "?transport=udp"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { relay.Shutdown(t.Context()) })
	_, url = serveWith(t, server.Options{TURN: relay})
	return url
}

// seated returns a connection that has been lent what its server has.
func seated(t *testing.T, options Options) coop.Conn {
	c := connect(t, options)
	c.Send(signal.Create{Version: signal.Version})
	await[signal.Roster](t, c)
	return c
}

func TestTheServersTURNIsUsedUnasked(t *testing.T) {
	guest := newEnd(t, seated(t, Options{Server: serveWithTURN(t, "127.0.0.1")}), true)
	for _, kind := range []string{" typ srflx", " typ relay"} {
		until(t, "there is a candidate of"+kind, func() bool {
			return slices.ContainsFunc(guest.poll().signals, func(s []byte) bool { return strings.Contains(string(s), kind) })
		})
	}
}

func TestNewLinksGetTheLatestCredentials(t *testing.T) {
	own := ICEServer{URLs: []string{"stun:127.0.0.1:1"}}
	c := connect(t, Options{ICEServers: []ICEServer{own}}).(*conn)
	c.receive(signal.ICE{URLs: []string{"turn:old"}, Username: "old", Credential: "old"})
	c.receive(signal.ICE{URLs: []string{"quic:h", "turn:new"}, Username: "u", Credential: "c"})
	assert.Equal(t, []ICEServer{own, {URLs: []string{"turn:new"}, Username: "u", Credential: "c"}}, c.lent.Load().ICEServers)
	assert.Len(t, c.rooms.ICEServers, 1, "other seats share these")
}

func TestARelayedOnlyPlayerSendsNoAddressOfItsOwn(t *testing.T) {
	const relayIP = "127.0.0.2"
	url := serveWithTURN(t, relayIP)
	for _, offers := range []bool{true, false} {
		hidden := newEnd(t, seated(t, Options{Server: url, RelayedOnly: true}), offers)
		other := newEnd(t, seated(t, Options{Server: url}), !offers)
		var said string
		until(t, "the link opens", func() bool {
			for _, data := range hidden.poll().signals {
				said += string(data[1:]) + "\n"
				other.Signal(data)
			}
			hidden.signals = nil
			other.signalTo(hidden)
			return hidden.opened && other.opened
		})
		hidden.Send(coop.Reliable, []byte("relayed"))
		assert.Equal(t, []string{"relayed"}, other.awaitMessages(1))
		assert.Equal(t, coop.PathTURN, hidden.Path())
		assert.Equal(t, coop.PathTURN, other.Path())

		addresses := regexp.MustCompile(`\d+\.\d+\.\d+\.\d+|\S*::\S*|\S+\.local`).FindAllString(said, -1)
		slices.Sort(addresses)
		assert.Equal(t, []string{"0.0.0.0", relayIP}, slices.Compact(addresses), said)
	}
}

func TestScrubbingCandidates(t *testing.T) {
	line, relayed := scrubCandidate("candidate:842163049 1 udp 41885439 192.0.2.1 50000 typ relay raddr 192.0.2.9 rport 4000 generation 0 network-id 1")
	assert.True(t, relayed)
	assert.Equal(t, "candidate:50000 1 udp 41885439 192.0.2.1 50000 typ relay raddr 0.0.0.0 rport 0", line)
	for _, line := range []string{"", "candidate:1 1 udp 1 192.0.2.9 4000 typ host", "candidate:1 1 udp 1 192.0.2.9 4000 typ srflx raddr relay"} {
		_, relayed := scrubCandidate(line)
		assert.False(t, relayed, line)
	}
}

// toldConnection keeps what it is told of the other end.
type toldConnection struct {
	connection

	told []string
}

func (c *toldConnection) addCandidate(line string) error {
	c.told = append(c.told, line)
	return nil
}

func (c *toldConnection) setRemote(_ signalKind, sdp string) error { return c.addCandidate(sdp) }

func TestARelayedOnlyPlayerLooksUpNoNameOfAnothersChoice(t *testing.T) {
	const named, numbered = "candidate:1 1 udp 1 name.invalid 9 typ host", "candidate:1 1 udp 1 192.0.2.9 9 typ host"
	var inner toldConnection
	c := hiddenConnection{&inner}
	assert.NoError(t, c.setRemote(signalOffer, "v=0\r\na="+named+"\na=mid:0\r\n"))
	assert.Error(t, c.addCandidate(named))
	assert.NoError(t, c.addCandidate(numbered))
	assert.Equal(t, []string{"v=0\r\na=mid:0\r\n", numbered}, inner.told)
}
