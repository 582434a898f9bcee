// Package e2e tests the kit whole: clients over real sockets and real WebRTC,
// the built programs as separate processes, and the game in Chromium. Nothing
// leaves the machine. Its tests need the build tag "integration".
package e2e
