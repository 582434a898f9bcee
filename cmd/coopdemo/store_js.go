package main

import (
	"errors"

	"github.com/coopkit/coopkit/coop/profile/kv"
)

func openStore(string) (*kv.Store, error) {
	return nil, errors.New("a wasm build cannot keep a profile in a folder")
}
