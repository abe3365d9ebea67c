// Package format opens a point-cloud file of any kind that we read, and
// chooses the writer for a name.
package format

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
)

// Contents are what a file holds. Its points can be read while the file is open.
type Contents struct {
	cloud.Cloud
	Kind string    // the Name of its format
	TZF  *tzf.File // if it is one

	metres bool // by its format
}

// StatesUnit reports whether the file says what its unit is.
func (c Contents) StatesUnit() bool {
	return c.metres || c.System() != nil && c.System().Unit != cloud.Unstated
}

// Unit returns the unit of the coordinates, as far as the file states it.
func (c Contents) Unit() string {
	s := c.System()
	switch {
	case (s == nil || s.Unit == cloud.Unstated) && c.metres:
		return string(cloud.Metres)
	case s != nil && s.Unit == cloud.Unstated && s.HeightUnit != cloud.Unstated:
		return fmt.Sprintf("units that the input does not state, with heights in %s", s.HeightUnit)
	case s == nil || s.Unit == cloud.Unstated:
		return "units that the input does not state"
	case s.HeightUnit == cloud.Unstated && s.Unit == cloud.Degrees:
		return "degrees, with heights in a unit that the input does not state"
	case s.HeightUnit == cloud.Unstated || s.HeightUnit == s.Unit:
		return string(s.Unit)
	}
	return fmt.Sprintf("%s, with heights in %s", s.Unit, s.HeightUnit)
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
		err := source(ctx, func(batch []cloud.Point) error {
			visitErr = visit(batch)
			return visitErr
		})
		if err == nil || visitErr != nil {
			return err
		}
		return fmt.Errorf("%s: %w", name, err)
	}
}
