//go:build !race

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/ply"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// bareHall writes two scans of a hall that looks the same from both ends, so that the second has two places.
func bareHall(t *testing.T) (dir string, paths []string) {
	dir = t.TempDir()
	hall := world.Hall(8, 5)
	for i, at := range []geom.XY{{-2, -1}, {1, 0.5}} {
		f, err := os.Create(filepath.Join(dir, fmt.Sprintf("%d.ply", i+1)))
		require.NoError(t, err)
		scan := sitetest.Scan(sitetest.Dome(hall, sitetest.Tripod(hall, at, 0.02, uint64(i+1))))
		_, err = ply.Write(t.Context(), f, cloud.Cloud{scan})
		require.NoError(t, err)
		require.NoError(t, f.Close())
		paths = append(paths, f.Name())
	}
	return dir, paths
}

func TestThePersonSteersByFlag(t *testing.T) {
	t.Parallel()
	dir, paths := bareHall(t)
	run := func(flags ...string) mcptest.Output {
		return program(t).Run(t, nil, append([]string{"survey", "--out", dir, paths[0], paths[1]}, flags...)...)
	}
	places := filepath.Join(dir, "places-2.png")
	assert.Regexp(t, `(?s)2\.ply\): ambiguous.*place B.*--accept`, run().Stdout)
	assert.FileExists(t, places)

	assert.Regexp(t, `2\.ply\): accepted.*on the command line\) accepted`, run("--accept", "2:b").Stdout)
	assert.NoFileExists(t, places)
	stored, err := os.ReadFile(filepath.Join(dir, "registration.json"))
	require.NoError(t, err)
	assert.Regexp(t, `"by": ".*on the command line`, string(stored))

	assert.Contains(t, run("--leave-out", "2").Stdout, "holds the 1 trusted of 2")
	assert.Contains(t, run("--forbid", "1,2").Stdout, "forbade a tie")
	assert.Contains(t, run("--near", "2:7").Stderr, "there is no station 7")
	assert.Equal(t, 1, run("--accept", "2:Z").Status)
	assert.Equal(t, 2, run("--near", "2").Status)
	assert.Equal(t, 2, run("--refine", "--afresh").Status)
}

func TestAnAgentCannotAcceptAPlaceAlone(t *testing.T) {
	t.Parallel()
	dir, _ := bareHall(t)
	connect := func(answer func(mcpclient.Form) mcpclient.Reply, env ...string) *mcptest.Client {
		env = append(env, "SCANNER_MOCK=1", "SCANNER_DOWNLOAD_DIR="+dir)
		return mcptest.Start(t, program(t).Command(t, env), mcpclient.Options{Answer: answer})
	}
	const (
		scans  = `{"scan_filenames": ["1.ply", "2.ply"], "overwrite": true`
		accept = scans + `, "choices": [{"kind": "accept", "station": 2, "place": "A"}]`
	)
	noForms := connect(nil, "SCANNER_ALLOW_RELAY=false")
	assert.Equal(t, 2, len(noForms.OK("scanner_survey", scans+"}").Pictures), "the minimap, and the places")
	assert.Contains(t, noForms.Fails("scanner_survey", accept+`, "person_said": "yes"}`), "needs the person")
	leaveOut := scans + `, "choices": [{"kind": "leave_out", "station": 2}]}`
	assert.Contains(t, noForms.OK("scanner_survey", leaveOut).Text(), "the agent left station 2 out")

	unticked := func(mcpclient.Form) mcpclient.Reply {
		return mcpclient.Reply{Action: "accept", Values: map[string]any{"accept": false}}
	}
	assert.Contains(t, connect(unticked).Fails("scanner_survey", accept+"}"), "did not accept")
	assert.Contains(
		t,
		connect(mcpclient.Agree).OK("scanner_survey", accept+"}").Text(),
		"the person (asked in the chat) accepted",
	)
}
