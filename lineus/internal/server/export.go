package server

import (
	"context"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/paper"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/schema"
)

type exportInput struct {
	sceneInput
	File      string `json:"file" desc:"A plain file name that ends in .svg or .gcode."`
	Split     bool   `json:"split,omitempty" desc:"A file for each pen."`
	Overwrite bool   `json:"overwrite" default:"false" desc:"Replace a file of that name."`
}

func (in exportInput) options() (drawing.Options, paper.Options) {
	options, card := in.sceneInput.options()
	format, _ := drawing.FormatOf(in.File) // exportScene has checked it
	return options.ForExport(format, in.Split), card
}

type exported struct {
	Path  string   `json:"path"`
	Paths []string `json:"paths,omitempty"` // if there are several
	drawing.Report
}

// JSONSchema leaves the figures to plan_scene's.
func (exported) JSONSchema() *schema.Schema { return withFigures("path") }

func (t *tools) exportScene(ctx context.Context, in exportInput) (exported, error) {
	if _, err := drawing.FormatOf(in.File); err != nil {
		return exported{}, err
	}
	p, err := inTurn(ctx, func() (*drawing.Plan, error) { return t.plan(ctx, in) })
	if err != nil {
		return exported{}, err
	}
	files, err := p.Export(t.Arm, in.File, in.Split)
	if err != nil {
		return exported{}, err
	}
	paths, err := t.writeAll(files, in.Overwrite)
	if err != nil {
		return exported{}, err
	}
	result := exported{Path: paths[0], Report: p.Report()}
	if len(paths) > 1 {
		result.Paths = paths
	}
	return result, nil
}

// writeAll commits no file until all are written, so that a name which is taken leaves no half of a set.
func (t *tools) writeAll(files []drawing.File, overwrite bool) (paths []string, err error) {
	var written []*filedir.File
	for _, f := range files {
		file, err := t.Files().Create(f.Name, overwrite)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if _, err := file.Write(f.Data); err != nil {
			return nil, err
		}
		written = append(written, file)
	}
	for _, file := range written {
		if err := file.Commit(); err != nil {
			return nil, err
		}
		paths = append(paths, file.Path())
	}
	return paths, nil
}
