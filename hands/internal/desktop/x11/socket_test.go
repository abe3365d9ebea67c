//go:build unix

package x11

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFindCookie(t *testing.T) {
	entry := func(host, number, key string) string {
		text := "\x01\x00"
		for _, field := range []string{host, number, cookieScheme, key} {
			text += "\x00" + string(rune(len(field))) + field
		}
		return text
	}
	file := []byte(entry("other", "0", "a") + entry("here", "1", "b") + entry("here", "0", "c"))
	assert.Equal(t, "c", string(findCookie(file, "here", "0")))
	assert.Nil(t, findCookie(file, "here", "2"))
}

func FuzzFindCookie(f *testing.F) {
	f.Add(Authority([]byte("key")))
	f.Fuzz(func(t *testing.T, data []byte) {
		assert.LessOrEqual(t, len(findCookie(data, "here", "0")), len(data))
		if len(data) < 1<<16 {
			assert.Equal(t, string(data), string(findCookie(Authority(data), "here", "0")))
		}
	})
}
