package main

import (
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/web/page"
)

func network() rtc.Options { return page.Network() }

// invitation is the code of the page's link, if it has one.
func invitation() string {
	code, _ := page.Invitation()
	return code
}
