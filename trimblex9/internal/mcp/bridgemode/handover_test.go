package bridgemode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

func TestAHandoverIsMadeOnceForEachStateOfTheProject(t *testing.T) {
	c := quickChat(t)
	assert.Contains(t, c.Fails("scanner_hand_over", c.in(args{})), "not registered yet")
	handOver := func(a args) (result handedOver, report string) {
		for !result.Done {
			result = get[handedOver](c, "scanner_hand_over", c.in(a))
		}
		text, err := os.ReadFile(result.Paths[len(result.Paths)-1])
		require.NoError(t, err)
		return result, string(text)
	}
	made := func() int {
		return strings.Count(c.OK("scanner_log", nil).Text(), "Made the handover")
	}

	c.dome()
	first, report := handOver(args{"name": "a"})
	assert.True(t, strings.HasSuffix(report, "</html>\n"))
	assert.True(t, slices.ContainsFunc(first.Paths, func(p string) bool { return filepath.Base(p) == "a-merged.las" }))
	assert.Equal(t, []string{"The scans come from the simulator, and show no real place."}, first.Warnings)
	assert.Contains(t, c.Fails("scanner_hand_over", c.in(args{"name": "a"})), "overwrite")
	handOver(args{"name": "b"})
	assert.Equal(t, 1, made())

	get[api.Mission](c, "scanner_set_mission", c.in(args{"goal": "Record the study", "kind": "room", "done_when": "Seen"}))
	later, report := handOver(args{"name": "a", "overwrite": true})
	assert.Equal(t, 2, made())
	assert.Contains(t, later.Warnings, "Nobody has signed this visit off.")
	assert.True(t, strings.Contains(report, "Record the study"))

	handOver(args{"name": "feet", "imperial": true})
	assert.Equal(t, 3, made())
	drawing, err := os.ReadFile(filepath.Join(filepath.Dir(first.Paths[0]), "feet-floorplan-1.dxf"))
	require.NoError(t, err)
	assert.True(t, strings.Contains(string(drawing), "Dimensions in feet and inches"))
	assert.Contains(t, c.Fails("scanner_minimap", c.in(args{"storey": 2})), "storey")
}
