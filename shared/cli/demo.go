package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// Demo does a server's main job against its simulator, offline.
type Demo func(context.Context, *Tour) error

// Tour is a demo in progress. Like a bufio.Writer it remembers the first error,
// after which its methods do nothing, so that a demo reads as a script.
type Tour struct {
	// Scratch is a folder that is removed afterwards. The server takes it for its home.
	Scratch string

	ctx    context.Context
	out    string
	stdout io.Writer
	bar    *Bar
	cmd    *exec.Cmd
	client *mcpclient.Client
	err    error
}

// Start runs this binary as an MCP server with these settings, given as
// NAME=value, and none of the user's own. The person agrees to every question.
func (t *Tour) Start(settings ...string) {
	if t.err != nil {
		return
	}
	t.cmd.Env = append(t.cmd.Env, settings...)
	t.client, t.err = mcpclient.Start(t.ctx, t.cmd, mcpclient.Options{Answer: mcpclient.Agree, Progress: t.bar.Set})
}

// Call calls a tool that must succeed, and stores its JSON result in into,
// unless that is nil.
func (t *Tour) Call(tool string, args, into any) mcpclient.Result {
	return t.call(tool, args, into, false)
}

// Refused is Call for a tool that must fail.
func (t *Tour) Refused(tool string, args, into any) mcpclient.Result {
	return t.call(tool, args, into, true)
}

func (t *Tour) call(tool string, args, into any, wantError bool) (result mcpclient.Result) {
	if t.err != nil {
		return result
	}
	result, t.err = t.client.Call(t.ctx, tool, args)
	t.bar.Clear()
	switch {
	case t.err != nil:
	case result.IsError != wantError:
		t.err = fmt.Errorf("%s gave an unexpected answer: %s", tool, result.Text())
	case into != nil:
		t.err = result.Decode(into)
	}
	return result
}

// Say tells the user what has happened.
func (t *Tour) Say(format string, args ...any) {
	if t.err == nil {
		fmt.Fprintf(t.stdout, "  "+format+"\n", args...)
	}
}

// Save keeps a result's pictures as PNG files, one name for each in order. An
// empty name skips a picture.
func (t *Tour) Save(result mcpclient.Result, names ...string) {
	if t.err == nil && len(result.Pictures) < len(names) {
		t.err = fmt.Errorf("expected %d pictures, got %d", len(names), len(result.Pictures))
	}
	for i, name := range names {
		if t.err == nil && name != "" {
			path := filepath.Join(t.out, name)
			t.err = savePNG(path, result.Pictures[i])
			t.Say("  picture: %s", path)
		}
	}
}

func savePNG(path string, picture canvas.Picture) error {
	img, err := picture.Decode(canvas.MaxSide * canvas.MaxSide)
	if err != nil {
		return err
	}
	return filedir.WriteFile(path, canvas.PNG(img).Data, 0o644)
}

// Err returns the tour's first error. A loop must check it; the demo need not return it.
func (t *Tour) Err() error { return t.err }

func demo[S any](ctx context.Context, inv *Invocation[S]) error {
	out := inv.Flags.String("out", inv.app.Name+"-demo", "the folder for pictures")
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	t := &Tour{ctx: ctx, stdout: inv.Stdout, bar: NewBar(inv.Stderr), cmd: exec.Command(self, "serve")}
	t.out, err = filepath.Abs(*out)
	if err != nil {
		return err
	}
	t.Scratch, err = os.MkdirTemp("", inv.app.Name)
	if err != nil {
		return err
	}
	defer os.RemoveAll(t.Scratch)
	t.cmd.Stderr = inv.Stderr
	t.cmd.Env = append(slices.DeleteFunc(os.Environ(), inv.app.Scope.Owns), mcpclient.HomeEnv(t.Scratch)...)

	stage := "simulated"
	if inv.app.DemoStage != nil {
		stage = inv.app.DemoStage()
	}
	fmt.Fprintf(inv.Stdout, "%s, %s, through a real MCP client:\n", inv.app.Name, stage)
	err = inv.app.Demo(ctx, t)
	if t.err != nil {
		err = t.err // what the demo made of missing results is beside the point
	}
	if t.client != nil {
		err = errors.Join(err, t.client.Close())
	}
	if err == nil {
		fmt.Fprintf(inv.Stdout, "The pictures are in %s\n", t.out)
	}
	return err
}
