package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/batch"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/shared/cli"
)

// batchFlags make a scene into a batch.
type batchFlags struct {
	csv  string
	only []int
}

func declareBatchFlags(flags *flag.FlagSet) *batchFlags {
	f := &batchFlags{}
	flags.StringVar(&f.csv, "rows", "", "a `CSV` file: a sheet for each row, with its values for the scene's {name}s")
	flags.Func("only", "just these `ROWS`, such as 2,5", func(value string) error {
		for word := range strings.SplitSeq(value, ",") {
			number, err := strconv.Atoi(strings.TrimSpace(word))
			if err != nil {
				return errors.New("must be row numbers, such as 2,5")
			}
			f.only = append(f.only, number)
		}
		return nil
	})
	return f
}

func (f *batchFlags) given() bool { return f.csv != "" || f.only != nil }

func (f *batchFlags) plan(
	ctx context.Context,
	s *settings.Settings,
	flags *fileFlags,
	path string,
) (batch.Batch, error) {
	if f.csv == "" {
		return nil, cli.Usagef("--only needs --rows")
	}
	if flags.box != nil || flags.forSVG() || flags.image.given() {
		return nil, cli.Usagef("--rows is for a scene, so it takes no flags for an SVG or an image")
	}
	compiler, err := s.Compiler().On(flags.paper)
	if err != nil {
		return nil, cli.Usagef("%v", err)
	}
	compiler.ReadFile = readBeside(path)
	source, err := readFile(path, bitmap.MaxBytes)
	if err != nil {
		return nil, err
	}
	if err := refuseToolArguments(path, textOf(source)); err != nil {
		return nil, err
	}
	template, err := batch.NewTemplate(textOf(source))
	if err != nil {
		return nil, err
	}
	table, err := readFile(f.csv, batch.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	rows, err := template.ReadCSV(table)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.csv, err)
	}
	request := batch.Request{Template: template, Rows: rows, Only: f.only, Options: flags.Options}
	return batch.New(ctx, s.Arm, compiler, request)
}
