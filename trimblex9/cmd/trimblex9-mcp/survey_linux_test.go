package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// BenchmarkHandover runs the survey command on a folder of ten domes of 6.5 million points.
func BenchmarkHandover(b *testing.B) {
	site, places := world.Furnished(1, 24, 14, 10)
	binary, scans, out := string(program(b)), b.TempDir(), b.TempDir()
	for i, at := range places {
		writeDome(b, filepath.Join(scans, fmt.Sprint(i+1, ".tzf")), site, site.Stand(at, uint64(i+1)).Pose, 6.55e6, true)
	}
	for b.Loop() {
		measure(b, binary, "survey", "--out", out, scans).report(b)
	}
	text, err := os.ReadFile(filepath.Join(out, "registration.json"))
	require.NoError(b, err)
	var registration report.Registration
	require.NoError(b, json.Unmarshal(text, &registration))
	for _, s := range registration.Stations {
		require.True(b, s.Verdict.Trusted(), "station %d would be in no cloud", s.Station)
	}
}
