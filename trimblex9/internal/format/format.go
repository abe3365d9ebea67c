// Package format opens a point-cloud file of any kind that we read, and
// chooses the writer for a name.
package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/e57"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/ply"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/ptx"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
)

// Contents are what a file holds. Its points can be read while the file is open.
type Contents struct {
	cloud.Cloud
	Kind string    // tzf, las, e57, ply or ptx
	TZF  *tzf.File // for that kind
}

// Open recognises a file by its first bytes. Its errors, and later those of its
// points, name the file.
func Open(f *os.File) (Contents, error) {
	info, err := f.Stat()
	if err != nil {
		return Contents{}, err
	}
	name := filepath.Base(f.Name())
	c, err := Read(f, info.Size())
	if err != nil {
		return c, fmt.Errorf("%s: %w", name, err)
	}
	for i := range c.Cloud {
		c.Cloud[i].Points = named(name, c.Cloud[i].Points)
	}
	return c, nil
}

// named adds a name to the source's own errors, and not to its visitor's.
func named(name string, source cloud.Source) cloud.Source {
	return func(ctx context.Context, visit func([]cloud.Point) error) error {
		var visitErr error
		err := source(ctx, func(batch []cloud.Point) error { visitErr = visit(batch); return visitErr })
		if err == nil || visitErr != nil {
			return err
		}
		return fmt.Errorf("%s: %w", name, err)
	}
}

// Read is Open for bytes that have no name.
func Read(r io.ReaderAt, size int64) (c Contents, err error) {
	head := make([]byte, min(size, 256))
	if _, err := r.ReadAt(head, 0); err != nil && size > 0 {
		return c, err
	}
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch words := bytes.TrimLeft(head, "\ufeff \t\r\n"); {
	case starts(tzf.Magic):
		if c.TZF, err = tzf.Open(r, size); err == nil {
			c.Kind, c.Cloud = "tzf", cloud.Cloud{c.TZF.Scan(nil)}
		}
	case starts(las.Magic):
		c.Kind = "las"
		c.Cloud, err = las.Read(r, size)
	case starts(e57.Magic):
		c.Kind = "e57"
		c.Cloud, err = e57.Read(r, size)
	case bytes.HasPrefix(words, []byte("ply")):
		c.Kind = "ply"
		c.Cloud, err = ply.Read(r, size)
	case len(words) > 0 && words[0] >= '0' && words[0] <= '9':
		c.Kind = "ptx"
		c.Cloud, err = ptx.Read(r, size)
	case size == 0:
		err = errors.New("the file is empty")
	default:
		err = errors.New("it is not .tzf, E57, LAS, PLY or PTX (text must be ASCII or UTF-8, not UTF-16)")
	}
	return c, err
}

// Writer stores a cloud, and returns the extent of what it stored.
type Writer func(context.Context, io.WriterAt, cloud.Cloud) (cloud.Extent, error)

// WriterFor chooses by the name's extension.
func WriterFor(name string) (Writer, error) {
	switch extension := strings.ToLower(filepath.Ext(name)); extension {
	case ".las":
		return las.Write, nil
	case ".ply":
		return ply.Write, nil
	case ".e57":
		return e57.Write, nil
	case ".laz", ".copc":
		return nil, errors.New("LAZ and COPC are not written; write .las, and compress it with `pdal translate` or laszip")
	default:
		return nil, fmt.Errorf("cannot write %.20q files; end the name in .las, .ply or .e57", extension)
	}
}
