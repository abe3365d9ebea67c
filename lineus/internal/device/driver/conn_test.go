package driver

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

func TestReplyFields(t *testing.T) {
	r := reply(`hello VERSION:"3.2.0 Nov 17 2019 SERIAL:17:54" mac:5C:CF:7F SERIAL:123`)
	assert.Equal(t, "5C:CF:7F", r.field("mac"))
	assert.Equal(t, "123", r.field("SERIAL"))
	at, given := reply("ok X:1000.00 Y:-3.00 Z:300.00").position()
	assert.True(t, given)
	assert.Equal(t, motion.Pos{X: 1000, Y: -3, Z: 300}, at)
}

func FuzzReply(f *testing.F) {
	f.Add("ok X:1000.00 Y:NaN Z:\"1e99\"\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = printable(text)
		assert.NotContains(t, text, "\x1b")
		at, _ := reply(text).position()
		assert.Less(t, max(at.X, -at.X, at.Y, -at.Y), 1_000_000)
	})
}
