package scanner

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
)

// Part is one of the things that can be downloaded of a scan.
type Part string

// The parts.
const (
	Points  Part = "file"    // the .tzf
	Preview Part = "preview" // a grey JPEG
)

// maxPreview bounds a preview, whose size is not declared, in bytes.
const maxPreview = 64 << 20

// FileOf returns the file of the scan that has this UUID, with its present id.
func (c *Client) FileOf(ctx context.Context, uuid string) (File, error) {
	scans, err := c.Scans(ctx)
	if err != nil {
		return File{}, err
	}
	i := slices.IndexFunc(scans, func(s Scan) bool { return s.UUID == uuid && s.FileID != nil })
	if i < 0 {
		return File{}, NotFoundError{"scan", uuid}
	}
	file := scans[i].File
	file.ID = *scans[i].FileID
	return file, nil
}

// Sink takes a download, and can read it back.
type Sink interface {
	io.Writer
	io.ReaderAt
}

// Download copies a part of a file to w, which must be empty. It fails if a delete gave the file's id to another
// meanwhile, or if the points are neither of the declared size nor a scan file that parses whole.
func (c *Client) Download(ctx context.Context, file File, part Part, w Sink) (int64, error) {
	path := fmt.Sprintf("/tzfs/%d/%s", file.ID, part)
	response, err := c.link.Open(ctx, httplink.Request{Method: http.MethodGet, Path: path, Silence: downloadSilence})
	if err != nil {
		return 0, maskError(err)
	}
	defer response.Body.Close()
	limit := downloadLimit(file, part)
	n, err := io.Copy(w, io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil:
		return n, err
	case n > limit:
		return n, fmt.Errorf("truncated or malformed data (the instrument sent more than %d bytes)", limit)
	case n == 0:
		return n, fmt.Errorf("truncated or malformed data (the instrument sent nothing of %s); download it again", file.Name)
	case part == Points && n != file.Size:
		if err := tzf.Verify(ctx, w, n); err != nil {
			const text = "truncated or malformed data (the instrument sent %d bytes of %s, which it lists at %d: %w); " +
				"download it again"
			return n, fmt.Errorf(text, n, file.Name, file.Size, err)
		}
	}
	now, err := c.File(ctx, file.ID)
	if err == nil && now.Name != file.Name {
		err = fmt.Errorf(
			"the scans were renumbered during the download: file %d is now %s, not %s; list the scans and try again",
			file.ID,
			now.Name,
			file.Name,
		)
	}
	return n, err
}

// downloadLimit bounds a download in bytes, so that an endless reply cannot fill the disk.
func downloadLimit(file File, part Part) int64 {
	const largestOnFAT32 = 1<<32 - 1
	switch {
	case part == Preview:
		return maxPreview
	case file.Size > 0:
		return min(2*file.Size+maxPreview, largestOnFAT32)
	}
	return largestOnFAT32
}
