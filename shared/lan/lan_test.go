package lan

import (
	"net"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHintIsForNoRouteOnMacOS(t *testing.T) {
	noRoute := &net.OpError{Op: "dial", Err: syscall.EHOSTUNREACH}
	assert.Contains(t, hint("darwin", noRoute), "Local Network")
	assert.Empty(t, hint("linux", noRoute))
	assert.Empty(t, hint("darwin", &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}))
}
