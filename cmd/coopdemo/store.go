//go:build !js

package main

import "github.com/coopkit/coopkit/coop/profile/bolt"

var openStore, openDB = bolt.OpenStore, bolt.OpenDB
