//go:build !js

package load

// yield has nothing to do where goroutines are preempted.
func yield() {}
