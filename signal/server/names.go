package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/signal"
)

// machineLife is how long the machine's addresses are taken to stay the same.
const machineLife = 5 * time.Second

// names tells members what the server is called.
type names struct {
	// given is the frame of Options.Names, or nil.
	given []byte
	list  []string
	// clustered says that the server is on other machines too, so this one's names are not all.
	clustered bool

	mu sync.Mutex
	// machine is the frame that adds the machine's own names, with port.
	machine []byte
	port    uint16
	readAt  time.Time
}

func newNames(options *Options) (*names, error) {
	given := options.Names
	if len(given) > signal.MaxNames/2 {
		return nil, fmt.Errorf("a server has at most %d names, not %d", signal.MaxNames/2, len(given))
	}
	n := &names{clustered: options.Cluster != nil}
	for _, text := range given {
		u, err := url.Parse("//" + text)
		isHost := err == nil && u.Host == text && u.Hostname() != ""
		if !isHost || len(text) > signal.MaxText {
			return nil, fmt.Errorf("a server's name is such as game.example, 203.0.113.7:8080 or [2001:db8::7], not %q", text)
		}
		n.list = append(n.list, string(servername.New(u.Hostname(), u.Port())))
	}
	if n.list != nil {
		n.given = signal.Encode(signal.Names{Names: n.list, Public: true})
	}
	return n, nil
}

func wantsNames(first signal.Message) bool {
	create, _ := first.(signal.Create)
	join, _ := first.(signal.Join)
	return create.WantsNames || join.WantsNames
}

// frameFor returns what a client is told, or nil. The machine's own names go only to one
// that has dialled the machine itself: to any other they are of no use, and a proxy may be
// there to hide them.
func (n *names) frameFor(r *http.Request, forwarded bool) []byte {
	local, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if !isTCP || n.clustered || forwarded {
		return n.given
	}
	dialled := &url.URL{Scheme: "ws", Host: r.Host}
	if r.TLS != nil {
		dialled.Scheme = "wss"
	}
	if servername.OfURL(dialled) != servername.New(local.IP.String(), strconv.Itoa(local.Port)) {
		return n.given
	}
	return n.withMachine(local.AddrPort().Port())
}

func (n *names) withMachine(port uint16) []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	if port != n.port || time.Since(n.readAt) >= machineLife {
		all := append([]string(nil), n.list...)
		for _, host := range machineHosts() {
			all = append(all, string(servername.New(host, strconv.Itoa(int(port)))))
		}
		n.machine = signal.Encode(signal.Names{Names: all[:min(len(all), signal.MaxNames)], Public: n.list != nil})
		n.port, n.readAt = port, time.Now()
	}
	return n.machine
}

// machineHosts leaves out what the system will not tell.
func machineHosts() []string {
	hosts := []string{"localhost"}
	if hostname, err := os.Hostname(); err == nil {
		short, _, _ := strings.Cut(hostname, ".")
		hosts = append(hosts, hostname)
		for _, domain := range servername.LocalDomains {
			hosts = append(hosts, short+domain)
		}
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		prefix, err := netip.ParsePrefix(address.String())
		if err == nil && prefix.Addr().IsGlobalUnicast() {
			hosts = append(hosts, prefix.Addr().String())
		}
	}
	return hosts
}
