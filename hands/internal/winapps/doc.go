// Package winapps holds the tests that work a Windows desktop through the built
// program. They take over the desktop that they run on:
//
//	go test -tags desktop ./hands/internal/winapps
//
// `make test-shipped` runs them under Wine, on a desktop of their own.
package winapps
