//go:build linux

package checks

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// BenchmarkStart times each server, with default settings, from its launch to
// its first reply, and reads its resident memory once it has listed its tools.
func BenchmarkStart(b *testing.B) {
	for _, server := range product.Servers {
		binary := mcptest.Build(b, server.Command())
		b.Run(server.Name, func(b *testing.B) {
			var times, sizes []float64
			for b.Loop() {
				cmd := binary.Command(b, nil)
				start := time.Now()
				c := mcptest.Start(b, cmd, mcpclient.Options{Legacy: true})
				times = append(times, time.Since(start).Seconds()*1000)
				c.List()
				time.Sleep(20 * time.Millisecond)
				sizes = append(sizes, memoryMB(b, cmd.Process.Pid, "VmRSS"))
				require.NoError(b, c.Close())
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2], "first-reply-ms")
			b.ReportMetric(slices.Max(sizes), "idle-MB")
		})
	}
}

// memoryMB reads one figure of a process's status, in millions of bytes.
func memoryMB(t testing.TB, pid int, name string) float64 {
	match := regexp.MustCompile(name + `:\s*(\d+) kB`).FindStringSubmatch(read(t, fmt.Sprintf("/proc/%d/status", pid)))
	require.NotNil(t, match)
	kB, err := strconv.ParseFloat(match[1], 64)
	require.NoError(t, err)
	return kB * 1024 / 1e6
}
