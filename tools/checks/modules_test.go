package checks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/tools/internal/product"
)

func TestNoModuleOnMainNamesAnother(t *testing.T) {
	for _, name := range projectFiles(t, "*/go.mod") {
		assert.Equal(
			t,
			1,
			strings.Count(read(t, root(t), name), product.Repository),
			"%s: run `make tidy`, never `go mod tidy`",
			name,
		)
	}
}
