package rtc

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/coopkit/coopkit/signal"
)

// ICEServer is a STUN or TURN server.
type ICEServer struct {
	// URLs are such as "stun:example.com:3478" or "turn:example.com?transport=tcp".
	URLs []string
	// Username and Credential are required for TURN.
	Username, Credential string
}

func (s ICEServer) check() error {
	if len(s.URLs) == 0 {
		return errors.New("an ICE server has no URL")
	}
	for _, raw := range s.URLs {
		turn, err := checkICEURL(raw)
		if err != nil {
			return fmt.Errorf("ICE server %q: %w; write it as stun:host:port or turn:host:port", raw, err)
		}
		if turn && (s.Username == "" || s.Credential == "") {
			return fmt.Errorf("ICE server %q: TURN needs a username and a credential", raw)
		}
	}
	return nil
}

// lending returns rooms that also have the signalling server's ICE servers. It
// skips a URL that would fail every link.
func (r *rooms) lending(ice signal.ICE) *rooms {
	lent := *r
	lent.ICEServers = slices.Clone(r.ICEServers)
	for _, url := range ice.URLs {
		server := ICEServer{URLs: []string{url}, Username: ice.Username, Credential: ice.Credential}
		if err := server.check(); err != nil {
			r.Logger.Debug("skipping one of the server's ICE servers", "error", err)
			continue
		}
		lent.ICEServers = append(lent.ICEServers, server)
	}
	return &lent
}

// checkICEURL does not ask pion, which a browser build is better without.
func checkICEURL(raw string) (turn bool, err error) {
	scheme, rest, _ := strings.Cut(raw, ":")
	scheme = strings.TrimSuffix(strings.ToLower(scheme), "s")
	turn = scheme == "turn"
	if !turn && scheme != "stun" {
		return false, errors.New("its scheme is not stun, stuns, turn or turns")
	}
	address, query, _ := strings.Cut(rest, "?")
	u, err := url.Parse("//" + address)
	if err != nil || u.Host != address || !namesHost(u) {
		return false, errors.New("it names no host and port")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return false, errors.New("its port is not from 1 to 65535")
	}
	if query != "" && (!turn || !slices.Contains([]string{"transport=udp", "transport=tcp"}, query)) {
		return false, errors.New("its query is not TURN's transport=udp or transport=tcp")
	}
	return turn, nil
}

// namesHost refuses what url.Parse lets pass: no host, an empty port, and IPv6 without its brackets.
func namesHost(u *url.URL) bool {
	ipv6, bracketed := strings.Contains(u.Hostname(), ":"), strings.HasPrefix(u.Host, "[")
	return u.Hostname() != "" && !strings.HasSuffix(u.Host, ":") && ipv6 == bracketed
}
