package direct

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// identity tells a scan's file from another that takes its id, or even its name, after a delete.
func identity(file scanner.File) string {
	return fmt.Sprintf("%s, %d bytes", file.Name, file.Size)
}

// partialMark is the path of the empty file that says that a scan is partial. The scanner's own list does not.
func (t *tools) partialMark(file scanner.File) string {
	return filepath.Join(t.StateDir, fmt.Sprintf("partial-%.8x", sha256.Sum256([]byte(identity(file)))))
}

func (t *tools) knownPartial(file scanner.File) bool {
	_, err := os.Stat(t.partialMark(file))
	return err == nil
}

// rememberPartial may fail, since the reply that found it out says so as well.
func (t *tools) rememberPartial(file scanner.File, partial bool) {
	if partial {
		_ = filedir.WriteFile(t.partialMark(file), nil, 0o600)
	} else {
		_ = os.Remove(t.partialMark(file))
	}
}

// judge reads a copy of a scan's file, and remembers whether it is partial.
func (t *tools) judge(ctx context.Context, file scanner.File, copied io.ReaderAt, size int64) (tzf.Coverage, error) {
	scan, err := tzf.Open(copied, size)
	if err != nil {
		return tzf.Coverage{}, err
	}
	var askedRad float64 // an area's window is its grid
	if isArea := strings.Contains(path.Base(file.Name), "_"); !isArea {
		askedRad = 2 * math.Pi
	}
	coverage, err := scan.Coverage(ctx, askedRad)
	if err == nil {
		t.rememberPartial(file, !coverage.Whole())
	}
	return coverage, err
}

// judgeOnScanner judges a scan from a copy that it does not keep.
func (t *tools) judgeOnScanner(ctx context.Context, uuid string) (tzf.Coverage, error) {
	file, err := t.scanner.FileOf(ctx, uuid)
	if err != nil {
		return tzf.Coverage{}, err
	}
	scratch, err := t.Downloads.Create("judged.tzf", true)
	if err != nil {
		return tzf.Coverage{}, err
	}
	defer scratch.Close() // uncommitted, so it replaces nothing
	size, err := t.scanner.Download(ctx, file, scanner.Points, scratch)
	if err != nil {
		return tzf.Coverage{}, err
	}
	return t.judge(ctx, file, scratch, size)
}

func partialNote(c tzf.Coverage) string {
	return fmt.Sprintf("The scan is partial: its file covers %s. Scan again.", c)
}
