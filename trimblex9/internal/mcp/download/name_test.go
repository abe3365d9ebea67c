package download_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
)

func TestAnyTextMakesAPlainName(t *testing.T) {
	assert.Equal(t, "scan_9.tzf", download.Name("../scan 9", "tzf"))
	assert.Equal(t, "K_che_v1_2.copc.laz", download.Name("Küche v1.2", "copc", "laz"))
	assert.Equal(t, "scan.bin", download.Name("..", "/"))
	assert.True(t, filedir.IsPlain(download.Name(strings.Repeat("a", 300), strings.Repeat("b", 300), "laz")))
}
