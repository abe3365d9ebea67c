//go:build unix

package x11

// Jobs are the helpers that the driver starts, for helper.Main.
var Jobs = map[string]func() int{keeperName: keep, watchdogName: watchOver}
