//go:build !js

package socket

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// maxProxyResponse bounds the answer to a CONNECT.
const maxProxyResponse = 64 << 10

// ProxyFor returns the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY name for a ws or wss URL, or nil.
func ProxyFor(server string) (*url.URL, error) {
	u, err := url.Parse("http" + strings.TrimPrefix(server, "ws"))
	if err != nil || onLAN(u.Hostname()) {
		return nil, err
	}
	return http.ProxyFromEnvironment(&http.Request{URL: u})
}

// onLAN reports whether a host is on the player's own network, which a proxy seldom reaches.
func onLAN(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || ip.IsLinkLocalUnicast()
	}
	return strings.HasSuffix(host, ".local") || !strings.Contains(host, ".")
}

// dialTunnel connects to an address through an HTTP proxy. net/http does so only for TLS,
// and would send a plain WebSocket's request to the proxy, which drops its Upgrade.
func dialTunnel(life context.Context, proxy *url.URL, address string) (net.Conn, error) {
	defaultPort := map[string]string{"http": "80", "https": "443"}[proxy.Scheme]
	if defaultPort == "" {
		return nil, errors.New("its scheme is not http, https or socks5")
	}
	conn, err := dialTCP(life, net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), defaultPort)))
	if err != nil {
		return nil, err
	}
	if proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname()})
	}
	if err := requestTunnel(conn, proxy.User, address); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, user *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// The buffer takes nothing of the tunnel's, in which the client speaks first.
	reader := bufio.NewReader(io.LimitReader(conn, maxProxyResponse))
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
