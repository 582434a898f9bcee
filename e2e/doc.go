// Package e2e tests the kit whole: clients over real sockets and real WebRTC,
// and the built programs as separate processes. Nothing leaves the loopback
// address.
package e2e
