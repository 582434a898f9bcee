//go:build !js

package rtc

// newDialPacer returns nil, since nothing holds a native dial back.
func newDialPacer(string) *dialPacer { return nil }
