//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

// BenchmarkExport runs the whole command: reading, ordering and writing.
func BenchmarkExport(b *testing.B) {
	var many strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		fmt.Fprintf(
			&many,
			"<line x1=\"%.3f\" y1=\"%.3f\" x2=\"%.3f\" y2=\"%.3f\"/>\n",
			100*random.Float64(),
			100*random.Float64(),
			100*random.Float64(),
			100*random.Float64(),
		)
	}
	for name, file := range map[string]string{
		"7k": testenv.Data(b, "lineus/svg/plot-7k-lines.svg"),
		"100k": write(b, "100k.svg", `<svg width="100mm" height="100mm" viewBox="0 0 100 100" stroke="black">`+
			many.String()+`</svg>`),
	} {
		b.Run(name, func(b *testing.B) {
			binary := mcptest.Build(b, command)
			for b.Loop() {
				cmd := binary.Command(b, nil, "export", file, "out.svg", "--true-size", "--order", "fast")
				out, err := cmd.Output()
				require.NoError(b, err)
				var strokes, ink, travel float64
				_, err = fmt.Sscanf(string(out), "%g strokes on 100 by 100 mm, %g mm of line and %g mm", &strokes, &ink, &travel)
				require.NoError(b, err)
				b.ReportMetric(travel, "mm-travel")
				if runtime.GOOS == "linux" { // where the unit is KB
					b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
				}
			}
		})
	}
}

// BenchmarkSaxi gives the same 7,000 lines to saxi's sorter, and times the sorting alone.
func BenchmarkSaxi(b *testing.B) {
	sorter, err := filepath.Abs("../../../tools/clients/node_modules/optimize-paths")
	require.NoError(b, err)
	if _, err := os.Stat(sorter); err != nil {
		testenv.Missing(b, "optimize-paths, which make setup installs")
	}
	data, err := os.ReadFile(testenv.Data(b, "lineus/svg/plot-7k-lines.svg"))
	require.NoError(b, err)
	doc, err := svg.Parse(data, nil)
	require.NoError(b, err)
	drawing, err := doc.AtTrueSize(b.Context(), geom.Identity, svg.Options{})
	require.NoError(b, err)
	lines, err := json.Marshal(drawing.Lines())
	require.NoError(b, err)
	const script = `const lines = JSON.parse(fs.readFileSync(0, "utf8").toLowerCase());
const {reorder} = require(process.argv[1]);
		const start = performance.now(), strokes = reorder(lines);
		console.log(JSON.stringify({ms: performance.now() - start, strokes}))`
	for b.Loop() {
		cmd := exec.Command(testenv.Program(b, "node"), "-e", script, sorter)
		cmd.Stdin = strings.NewReader(string(lines))
		out, err := cmd.Output()
		require.NoError(b, err)
		var sorted struct {
			MS      float64
			Strokes []geom.Stroke
		}
		require.NoError(b, json.Unmarshal(out, &sorted))
		assert.Len(b, sorted.Strokes, len(drawing.Lines()))
		b.ReportMetric(sorted.MS, "ms-sorting")
		b.ReportMetric(geom.Travel(sorted.Strokes), "mm-travel")
	}
}
