//go:build !race

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestMeasuringASurveyOfFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	site, places := world.Furnished(1, 8, 6, 2)
	write := func(name string, scanner sitetest.Scanner) {
		f, err := os.Create(filepath.Join(dir, name))
		require.NoError(t, err)
		defer f.Close()
		to, err := format.ForFile(name)
		require.NoError(t, err)
		_, err = to.Write(t.Context(), f, cloud.Cloud{sitetest.Scan(sitetest.Dome(site, scanner))})
		require.NoError(t, err)
	}
	first := sitetest.Tripod(site, places[0], 0.01, 1)
	second := sitetest.Tripod(site, places[1], 0.01, 2)
	write("a.ply", first)
	write("b.e57", second)
	at := func(x, y, z float64) []float64 {
		p := first.Pose.Inverse().Motion().Point(geom.Vec{X: x, Y: y, Z: z})
		return []float64{p.X, p.Y, p.Z}
	}
	from, to := at(-3.9, -2.9, 2.9), at(3.9, 2.9, 2.9)
	flag := func(p []float64) string { return fmt.Sprintf("(%.2f, %.2f, %.2f)", p[0], p[1], p[2]) }

	out := filepath.Join(dir, "out")
	require.Zero(t, program(t).Run(t, nil, "survey", "--out", out, dir).Status)
	diagonal := []string{"measure", "distance", "--survey", out, "--snap", "corner", "--at", flag(from), "--at", flag(to)}
	ran := program(t).Run(t, nil, diagonal...)
	var lengthM float64
	_, err := fmt.Sscanf(ran.Stdout, "%g m", &lengthM)
	require.NoError(t, err, ran.Stderr)
	assert.InDelta(t, 10, lengthM, 0.003)
	written, err := filepath.Glob(filepath.Join(out, "distance-*"))
	require.NoError(t, err)
	assert.Len(t, written, 2)
	evidence := func() int {
		page, err := os.ReadFile(filepath.Join(out, "report.html"))
		require.NoError(t, err)
		require.True(t, bytes.HasSuffix(page, []byte("</html>\n")))
		return bytes.Count(page, []byte(`<img class="evidence"`))
	}
	assert.Equal(t, 1, evidence())
	program(t).Run(t, nil, "measure", "flatness", "--survey", out, "--at", "1,0")
	program(t).Run(t, nil, diagonal...)
	assert.Equal(t, 2, evidence(), "one that is repeated stands once")
	program(t).Run(t, nil, "survey", "--out", out, "--title", "Hall", dir)
	assert.Equal(t, 2, evidence(), "they outlast a survey that places the stations alike")
	alone := program(t).Run(t, nil, "survey", "--out", out, "--leave-out", "2", dir)
	assert.Contains(t, alone.Stdout, "leaves out 2 earlier measurements")
	assert.Zero(t, evidence())

	env := []string{"SCANNER_DOWNLOAD_DIR=" + dir, "SCANNER_BASE=http://" + testenv.DeadAddress(t)}
	client := mcptest.Start(t, program(t).Command(t, env), mcpclient.Options{})
	section := map[string]any{"kind": "section", "points": [][]float64{from, to}}
	assert.Contains(t, client.Fails("scanner_measure_site", section), "run scanner_survey first")
	surveyed := client.OK("scanner_survey", map[string]any{"scan_filenames": []string{"a.ply", "b.e57"}})
	assert.Regexp(t, `w1 from \(\S+, \S+\) to`, surveyed.Text(), "the agent needs places to pick")
	cut := client.OK("scanner_measure_site", section)
	assert.Len(t, cut.Pictures, 1)
	assert.Regexp(t, `survey-section-\w+\.dxf`, cut.Text())

	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(dir, moved))
	floor := []string{"measure", "flatness", "--survey", filepath.Join(moved, "out"), "--at=1,0"}
	assert.Zero(t, program(t).Run(t, nil, floor...).Status)
	require.NoError(t, os.Rename(moved, dir))
	write("a.ply", second)
	assert.Contains(t, program(t).Run(t, nil, diagonal...).Stderr, "a.ply is not known to be the scan that was surveyed")
	assert.Equal(t, 2, program(t).Run(t, nil, "measure", "distance", "--survey", out, "--at", "1;2").Status)
}
