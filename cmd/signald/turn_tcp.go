package main

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
)

// checkTURNOverTCP judges --turn-tcp-addr and --turn-tls-addr beside the other flags.
func (c *command) checkTURNOverTCP() error {
	f := &c.TURN
	for flag, addr := range map[string]string{"--turn-tcp-addr": f.TCPAddr, "--turn-tls-addr": f.TLSAddr} {
		if addr == "" {
			continue
		}
		if f.Addr == "" {
			return fmt.Errorf("%s needs --turn-addr", flag)
		}
		if err := checkAddr(flag, addr); err != nil {
			return err
		}
	}
	hasCertificate := c.ACME.Domain != "" || c.TLS.Cert != ""
	switch {
	case f.TLSAddr != "" && !hasCertificate:
		return errors.New("--turn-tls-addr needs a certificate, from --domain or --tls-cert")
	case samePort(f.TCPAddr, c.Addr) || samePort(f.TCPAddr, f.TLSAddr):
		return errors.New("--turn-tcp-addr needs a port of its own; only --turn-tls-addr can share that of --addr")
	}
	return nil
}

// samePort is false for port 0, which is a new one each time.
func samePort(a, b string) bool { return a != "" && a == b && !strings.HasSuffix(a, ":0") }

// urls are what players are told of the embedded server, the fastest first.
func (f *turnFlags) urls(udp net.Addr, l listeners, cert certificate) ([]string, error) {
	if len(f.URLs) > 0 {
		return f.URLs, nil
	}
	ip := f.PublicIP.Unmap().String()
	urls := []string{turnURL("turn", ip, udp, "udp")}
	if l.turnTCP != nil {
		urls = append(urls, turnURL("turn", ip, l.turnTCP.Addr(), "tcp"))
	}
	if l.turnTLS == nil {
		return urls, nil
	}
	i := slices.IndexFunc(cert.hosts, func(host string) bool { return !strings.HasPrefix(host, "*") })
	if i < 0 {
		return nil, errors.New("--turn-tls-addr needs --turn-url, since the certificate names no single host")
	}
	return append(urls, turnURL("turns", cert.hosts[i], l.turnTLS.Addr(), "tcp")), nil
}

func turnURL(scheme, host string, bound net.Addr, transport string) string {
	_, port, _ := net.SplitHostPort(bound.String()) // a bound address has one
	return fmt.Sprintf("%s:%s?transport=%s", scheme, net.JoinHostPort(host, port), transport)
}
