package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// head remembers the end of the chain away from the log.
type head struct {
	Version int    `json:"version"`
	Bytes   int64  `json:"bytes"`
	Hash    string `json:"hash"`
}

// HeadPath returns the path of a log's head file.
func HeadPath(logPath string) string { return logPath + ".head" }

// readHead returns nil if there is no head yet.
func readHead(path string) (*head, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var h head
	if err := json.Unmarshal(text, &h); err != nil || h.Hash == "" || h.Bytes < 0 {
		return nil, fmt.Errorf("the head file %s is damaged; move it away to go on without it", path)
	}
	if h.Version != formatVersion {
		return nil, fmt.Errorf(
			"the head file %s has format version %d, and this program reads version %d; upgrade it",
			path,
			h.Version,
			formatVersion,
		)
	}
	return &h, nil
}

// write replaces the head in place. Its length is fixed and within one sector,
// so the write cannot tear and needs no free space.
func (h head) write(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	text := fmt.Sprintf(`{"version":%d,"bytes":%d,"hash":%q}`, h.Version, h.Bytes, h.Hash)
	_, err = fmt.Fprintf(f, "%-127s\n", text)
	return errors.Join(err, f.Close())
}
