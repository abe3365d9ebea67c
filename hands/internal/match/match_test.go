package match_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/match"
)

func TestSimilarity(t *testing.T) {
	assert.InDelta(t, 14.0/18, match.Similarity("WIKIMEDIA", "wikimania"), 1e-9)
	assert.InDelta(t, 0.75, match.Similarity("abcd", "bcde"), 1e-9)
	assert.InDelta(t, 0.5, match.Similarity("测试", "测验"), 1e-9)
	assert.Zero(t, match.Similarity("", "a"))
	assert.Less(t, match.Similarity(strings.Repeat("a", 1e5), strings.Repeat("ab", 1e5)), 0.1)
}

func TestOverlap(t *testing.T) {
	assert.Equal(t, 1.0, match.Overlap("Report", "report — edited"))
	assert.Equal(t, 0.875, match.Overlap("Report 1", "Report 2"))
	assert.Zero(t, match.Overlap("", ""))
}
