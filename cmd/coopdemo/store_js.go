package main

import (
	"errors"

	"github.com/coopkit/coopkit/coop/profile/kv"
)

var errNoFolder = errors.New("a wasm build cannot keep a profile in a folder")

func openStore(string) (*kv.Store, error) { return nil, errNoFolder }

func openDB(string) (kv.DB, error) { return nil, errNoFolder }
