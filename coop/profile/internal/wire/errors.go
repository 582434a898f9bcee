package wire

import "errors"

// ErrNoRoom is kv.ErrNoRoom. It is here because package profile cannot import kv.
var ErrNoRoom = errors.New("the server has no more room for profiles")
