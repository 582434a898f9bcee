package main

import (
	"strings"
	"syscall/js"

	"github.com/coopkit/coopkit/coop/rtc"
)

// network names the page's own server, which has the rooms and STUN on one port.
func network() rtc.Options {
	page := js.Global().Get("location")
	return rtc.Options{
		Server:     page.Get("origin").String(),
		ICEServers: []rtc.ICEServer{{URLs: []string{"stun:" + page.Get("host").String()}}},
	}
}

// invitation is the code of a link that ends in ?join=CODE.
func invitation() string {
	_, code, _ := strings.Cut(js.Global().Get("location").Get("search").String(), "?join=")
	return code
}
