package direct_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/direct"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

type download struct {
	File, Path, Note string
	Partial          *bool
}

// through returns a second server, whose downloads of scan files pass through meddle.
func (r *rig) through(meddle func(*http.Response) error) (c *mcptest.Client, dir string) {
	target, err := url.Parse(r.sim.URL)
	require.NoError(r.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	proxy.ModifyResponse = func(response *http.Response) error {
		if strings.HasSuffix(response.Request.URL.Path, "/file") {
			return meddle(response)
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	r.t.Cleanup(server.Close)
	return connect(r.t, direct.Config{Base: server.URL}, mcpclient.Options{})
}

func TestCancelledDownloadStopsAndLeavesNothing(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	var stalled, dropped atomic.Bool
	c, dir := r.through(func(response *http.Response) error {
		if !stalled.Swap(true) {
			cancel()
			<-response.Request.Context().Done()
			dropped.Store(true)
		}
		return nil
	})
	t.Cleanup(func() { _ = c.Close() })
	args := object{"scan_file_id": 1}
	result, err := c.Call(ctx, "scanner_download_scanfile", args)
	require.True(t, err != nil || result.IsError)
	require.Eventually(t, func() bool {
		left, _ := os.ReadDir(dir)
		return dropped.Load() && len(left) == 0
	}, 20*time.Second, 5*time.Millisecond)

	first := r.scans()[0]
	second := r.scan()
	r.OK("scanner_delete_scan", object{"scan_uuid": first.ScanUUID})
	got := mcptest.Get[download](c, "scanner_download_scanfile", args)
	assert.Equal(t, second.File, got.File)
	assert.FileExists(t, got.Path)
}

func TestDownloadOfAnotherLengthIsTakenIfItParsesWhole(t *testing.T) {
	r := newRig(t)
	c, _ := r.through(func(response *http.Response) error {
		response.Header.Del("Content-Length")
		response.ContentLength = -1
		response.Body = io.NopCloser(io.MultiReader(response.Body, bytes.NewReader(make([]byte, 512))))
		return nil
	})
	got := mcptest.Get[download](c, "scanner_download_scanfile", object{"scan_file_id": 1})
	assert.Equal(t, new(false), got.Partial)
}

func TestSweepStoppedUnseenIsPartialWhereverItAppears(t *testing.T) {
	r := newRig(t)
	other := scanner.New(r.sim.URL, "")
	r.holdAt(scannersim.Sweeping)
	started, err := other.Launch(t.Context(), scanner.NewRequest(r.project, "STD_L0", false, nil))
	require.NoError(t, err)
	r.await(scannersim.Sweeping)
	_, err = other.Cancel(t.Context(), started.Task.UUID)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return len(r.scans()) == 2 }, time.Minute, 5*time.Millisecond)

	half := object{"scan_file_id": r.scans()[1].ScanFileID, "filename": "half.tzf"}
	got := mcptest.Get[download](r.Client, "scanner_download_scanfile", half)
	assert.Equal(t, new(true), got.Partial)
	assert.Contains(t, got.Note, "of the 360° asked for")
	listed := mcptest.Get[[]download](r.Client, "scanner_scans", nil)
	assert.Equal(t, []*bool{nil, new(true)}, []*bool{listed[0].Partial, listed[1].Partial})
	half["filename"] = "half.jpg"
	assert.Contains(t, r.OK("scanner_download_preview", half).Text(), `"partial":true`)
	assert.Contains(t, r.OK("scanner_scanfile_info", object{"scan_file_id": half["scan_file_id"]}).Text(), "partial")
	assert.Contains(t, r.OK("scanner_convert", object{"scan_filename": "half.tzf"}).Text(), "partial")
	assert.Contains(t, r.OK("scanner_survey", object{"scan_filenames": []string{"half.tzf"}}).Text(), "partial")
}

func TestIDInPlaceOfTheFileIDNamesTheField(t *testing.T) {
	r := newRig(t)
	scan := r.scans()[0]
	require.NotEqual(t, scan.ID, scan.ScanFileID)
	for _, tool := range []string{"scanner_download_scanfile", "scanner_download_preview", "scanner_scanfile_info"} {
		assert.Contains(t, r.Fails(tool, object{"scan_file_id": scan.ID}), "takes a scan's scanFileId, not its id")
	}
}
