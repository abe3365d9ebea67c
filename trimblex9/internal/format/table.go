package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/e57"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/pcd"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/ply"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/ptx"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/rows"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
)

// Writer stores a cloud, and returns the extent of what it stored.
type Writer func(context.Context, io.WriterAt, cloud.Cloud) (cloud.Extent, error)

// Format is one kind of point-cloud file.
type Format struct {
	Name   string // as tools and results give it
	Ending string
	Write  Writer // nil if it is only read

	// recognise judges by a file's first bytes.
	recognise func(head []byte) bool
	read      reader
	// metres is set if the format itself says that its lengths are metres.
	metres bool
	// pulses is set if it holds classes, returns and times.
	pulses bool
	// keeps reports whether a written file holds a coordinate system. Nil holds none.
	keeps func(*cloud.System) bool
}

type reader func(r io.ReaderAt, size int64) (Contents, error)

// formats is every format, in the order in which they are tried.
var formats = []Format{
	{Name: "tzf", Ending: ".tzf", recognise: begins(tzf.Magic), read: readTZF, metres: true},
	{
		Name:      "laz",
		Ending:    ".laz",
		recognise: las.IsCompressed,
		read:      plain(las.Read),
		Write:     las.WriteLAZ,
		keeps:     las.Keeps,
		pulses:    true,
	},
	{Name: "copc", Ending: ".copc.laz", Write: las.WriteCOPC, keeps: las.Keeps, pulses: true}, // read as LAZ
	{
		Name:      "las",
		Ending:    ".las",
		recognise: begins(las.Magic),
		read:      plain(las.Read),
		Write:     las.Write,
		keeps:     las.Keeps,
		pulses:    true,
	},
	{
		Name:      "e57",
		Ending:    ".e57",
		recognise: begins(e57.Magic),
		read:      plain(e57.Read),
		Write:     e57.Write,
		keeps:     e57.Keeps,
		metres:    true,
	},
	{Name: "ply", Ending: ".ply", recognise: ply.Recognise, read: plain(ply.Read), Write: ply.Write},
	{Name: "ptx", Ending: ".ptx", recognise: ptx.Recognise, read: plain(ptx.Read)},
	{Name: "pcd", Ending: ".pcd", recognise: pcd.Recognise, read: plain(pcd.Read)},
	{Name: "pts", Ending: ".pts", recognise: rows.IsPTS, read: plain(rows.Read)},
	{Name: "xyz", Ending: ".xyz", recognise: rows.Recognise, read: plain(rows.Read)}, // and CSV
}

func begins(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// plain adapts a reader that gives nothing but the cloud.
func plain(read func(io.ReaderAt, int64) (cloud.Cloud, error)) reader {
	return func(r io.ReaderAt, size int64) (Contents, error) {
		c, err := read(r, size)
		return Contents{Cloud: c}, err
	}
}

func readTZF(r io.ReaderAt, size int64) (Contents, error) {
	f, err := tzf.Open(r, size)
	if err != nil {
		return Contents{}, err
	}
	return Contents{Cloud: cloud.Cloud{f.Scan(nil)}, TZF: f}, nil
}

// Readable returns the names of the formats that are read.
func Readable() (names []string) {
	for _, f := range formats {
		if f.read != nil {
			names = append(names, f.Name)
		}
	}
	return names
}

// Written returns the names of the formats that are written.
func Written() (names []string) {
	for _, f := range formats {
		if f.Write != nil {
			names = append(names, f.Name)
		}
	}
	return names
}

// Named returns the written format of a name, in any case.
func Named(name string) (Format, error) {
	for _, f := range formats {
		if f.Write != nil && strings.EqualFold(f.Name, name) {
			return f, nil
		}
	}
	return Format{}, fmt.Errorf("cannot write the format %.20q; choose from %s", name, strings.Join(Written(), ", "))
}

// ForFile returns the written format with the longest ending that fits a file's name.
func ForFile(name string) (Format, error) {
	var found Format
	var endings []string
	for _, f := range formats {
		if f.Write == nil {
			continue
		}
		endings = append(endings, f.Ending)
		if strings.HasSuffix(strings.ToLower(name), f.Ending) && len(f.Ending) > len(found.Ending) {
			found = f
		}
	}
	if found.Write == nil {
		const text = "cannot write %.20q files; end the name in one of %s"
		return found, fmt.Errorf(text, filepath.Ext(name), strings.Join(endings, ", "))
	}
	return found, nil
}

// Stem returns a file's name without its folder and its ending.
func Stem(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), ".copc")
}

// Endings returns those of the formats that are read. The earlier a format, the more it tells of a scan.
func Endings() []string {
	return []string{".tzf", ".e57", ".ptx", ".las", ".laz", ".ply", ".pcd", ".pts", ".xyz"}
}

// headSize is how much of a file is enough to recognise it.
const headSize = 4096

// Read is Open for bytes that have no name.
func Read(r io.ReaderAt, size int64) (Contents, error) {
	if size == 0 {
		return Contents{}, errors.New("the file is empty")
	}
	head := make([]byte, min(size, headSize))
	if _, err := r.ReadAt(head, 0); err != nil {
		return Contents{}, err
	}
	for _, f := range formats {
		if f.read != nil && f.recognise(head) {
			c, err := f.read(r, size)
			c.Kind = f.Name
			c.metres = f.metres
			return c, err
		}
	}
	const text = "it is in none of the formats that are read: %s (PLY, PTX and PCD must be ASCII or UTF-8)"
	return Contents{}, fmt.Errorf(text, strings.Join(Readable(), ", "))
}
