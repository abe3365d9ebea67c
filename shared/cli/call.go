package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// Step is a tool call to make. Args is as for mcpclient.Client.Call.
type Step struct {
	Tool string
	Args any
}

// Follow looks at a call that succeeded. While its job is unfinished, it
// returns the call that waits for the job; after that nil, with an error if the
// job ended badly.
type Follow func(made Step, result mcpclient.Result) (next *Step, err error)

func call[S any](ctx context.Context, inv *Invocation[S]) error {
	out := inv.Flags.String("out", ".", "the folder for pictures")
	args, err := inv.Parse(1, 2)
	if errors.Is(err, flag.ErrHelp) && len(args) > 0 {
		return inv.describeTool(ctx, args[0])
	}
	if err != nil {
		return err
	}
	arguments, err := readArguments(append(args, "{}")[1])
	if err != nil {
		return err
	}
	bar := NewBar(inv.Stderr)
	defer bar.Clear()
	options := mcpclient.Options{Progress: bar.Set}
	if IsTerminal(os.Stdin) {
		options.Answer = askOnTerminal(ctx, inv.Stderr)
	}
	return inv.withTools(ctx, options, func(b toolbox) error {
		if _, err := b.find(args[0]); err != nil {
			return err
		}
		return inv.follow(ctx, b.client, Step{args[0], arguments}, func(tool string, r mcpclient.Result) error {
			bar.Clear()
			return inv.show(tool, r, *out)
		})
	})
}

// follow shows the first result and the last.
func (inv *Invocation[S]) follow(
	ctx context.Context,
	client *mcpclient.Client,
	step Step,
	show func(string, mcpclient.Result) error,
) error {
	for first := true; ; first = false {
		result, err := client.Call(ctx, step.Tool, step.Args)
		if err != nil {
			return err
		}
		var next *Step
		if result.IsError {
			err = ErrReported
		} else if inv.app.Follow != nil {
			next, err = inv.app.Follow(step, result)
		}
		if first || next == nil {
			if err := show(step.Tool, result); err != nil {
				return err
			}
		}
		if next == nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		step = *next
	}
}

func readArguments(arg string) (json.RawMessage, error) {
	text := []byte(arg)
	if path, ok := strings.CutPrefix(arg, "@"); ok {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		if err != nil {
			return nil, err
		}
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, Usagef(`the arguments must be one JSON object, such as '{"name": "value"}': %w`, err)
	}
	return text, nil
}

// show prints a result's text on stdout, and on stderr where its pictures went.
func (inv *Invocation[S]) show(tool string, result mcpclient.Result, dir string) error {
	for _, text := range result.Texts {
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(text), "", "  ") == nil {
			text = indented.String()
		}
		fmt.Fprintln(inv.Stdout, printable(text))
	}
	stamp := time.Now().Format("20060102-150405.000")
	for i, picture := range result.Pictures {
		extension := strings.TrimPrefix(picture.MIME, "image/")
		path := filepath.Join(dir, fmt.Sprintf("%s-%s-%d.%s", filepath.Base(tool), stamp, i+1, extension))
		if err := filedir.WriteFile(path, picture.Data, 0o600); err != nil {
			return err
		}
		fmt.Fprintln(inv.Stderr, "saved", path)
	}
	return nil
}
