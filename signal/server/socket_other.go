//go:build !unix

package server

import "errors"

// Elsewhere a socket may block, so it is left to package net.
const rawSockets = false

func readNow(uintptr, []byte) (int, error) { return 0, errors.ErrUnsupported }
func writeNow(uintptr, []byte) int         { return 0 }
