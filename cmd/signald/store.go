//go:build !js

package main

import "github.com/coopkit/coopkit/coop/profile/bolt"

var openFolder = bolt.OpenDB
