//go:build !js

package load

// breathe has nothing to do where goroutines are preempted.
func breathe() {}
