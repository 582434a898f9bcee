// Package socket is a client's WebSocket to a signalling server, natively and in a browser.
package socket

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
)

// ErrNoConnection is all that a browser says of a dial that failed.
var ErrNoConnection = errors.New("the browser could not connect")

var schemes = map[string]string{"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}

// ParseURL takes a ws, wss, http or https URL, or a bare host:port, and returns a ws or wss URL.
func ParseURL(server string) (*url.URL, error) {
	server = strings.TrimSpace(server)
	bare := !strings.Contains(server, "://")
	if bare {
		server = "ws://" + server
	}
	u, err := url.Parse(server)
	if err != nil {
		return nil, errors.Unwrap(err) // the cause, without the URL once more
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16)
	switch {
	case schemes[u.Scheme] == "":
		return nil, errors.New("its scheme is not ws, wss, http or https")
	case u.Hostname() == "":
		return nil, errors.New("it names no host")
	case bare && u.Port() == "":
		return nil, errors.New("it has neither a scheme nor a port")
	case err != nil || port == 0:
		return nil, errors.New("its port is not from 1 to 65535")
	}
	u.Scheme, u.Fragment = schemes[u.Scheme], "" // browsers refuse a fragment
	return u, nil
}
