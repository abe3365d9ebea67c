package scanner

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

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

// Download copies a part of a file to w. It fails if the points are not of the
// declared size, or if a delete gave the file's id to another meanwhile.
func (c *Client) Download(ctx context.Context, file File, part Part, w io.Writer) (int64, error) {
	response, err := c.link.Open(
		ctx,
		httplink.Request{Method: http.MethodGet, Path: fmt.Sprintf("/tzfs/%d/%s", file.ID, part), Silence: downloadSilence},
	)
	if err != nil {
		return 0, maskError(err)
	}
	defer response.Body.Close()
	const largestOnFAT32 = 1<<32 - 1
	sized, limit := part == Points && file.Size > 0, int64(largestOnFAT32)
	if sized {
		limit = file.Size
	} else if part == Preview {
		limit = maxPreview
	}
	n, err := io.Copy(w, io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil:
		return n, err
	case n > limit:
		return n, fmt.Errorf("truncated or malformed data (the instrument sent more than %d bytes)", limit)
	case n == 0 || sized && n < file.Size:
		return n, fmt.Errorf(
			"truncated or malformed data (the instrument sent only %d bytes of %s); download it again",
			n,
			file.Name,
		)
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
