// Package download fetches the start of a file over HTTP.
package download

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// timeout lets a tool try two addresses and still answer before its client gives up.
const timeout = 18 * time.Second

// Head returns a file's first limit bytes, or all of a shorter one. It works
// whether or not the server honours ranges. A transfer that is cut is an error.
func Head(ctx context.Context, url string, limit int) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no whole answer within %v", timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Range", fmt.Sprintf("bytes=0-%d", limit-1))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK && code != http.StatusPartialContent {
		return nil, fmt.Errorf("%s answered %d %s", request.URL.Redacted(), code, http.StatusText(code))
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)))
	if err != nil {
		return nil, fmt.Errorf("the transfer from %s was cut short: %w", request.URL.Redacted(), err)
	}
	return data, nil
}
