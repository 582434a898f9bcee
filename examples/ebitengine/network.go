//go:build !js

package main

import (
	"flag"

	"github.com/coopkit/coopkit/coop/rtc"
)

func network() (options rtc.Options) {
	flag.StringVar(&options.Server, "server", "ws://127.0.0.1:8080", "the signalling server")
	flag.BoolVar(&options.LoopbackOnly, "loopback", false, "link only on this machine")
	flag.Parse()
	return options
}

// invitation is the code after the flags, if there is one.
func invitation() string { return flag.Arg(0) }
