package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Bar shows the progress of long work, if its stream is a terminal. It is safe
// for concurrent use.
type Bar struct {
	mu    sync.Mutex
	to    io.Writer
	shown string
}

// NewBar returns a bar that draws on stderr.
func NewBar(stderr io.Writer) *Bar {
	if !IsTerminal(stderr) {
		stderr = io.Discard
	}
	return &Bar{to: stderr}
}

// Set redraws the bar.
func (b *Bar) Set(done, total float64, label string) {
	const width = 30
	share := 0.0
	if total > 0 && done > 0 {
		share = min(done/total, 1)
	}
	b.show(fmt.Sprintf("[%-*s] %3.0f%% %.40s", width, strings.Repeat("=", int(share*width)), share*100, printable(label)))
}

// Clear removes the bar, so that other output can follow.
func (b *Bar) Clear() { b.show("") }

func (b *Bar) show(line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if line != b.shown {
		fmt.Fprint(b.to, "\r\x1b[K", line)
		b.shown = line
	}
}

// printable keeps a device's or a window's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Confirm asks a question whose default is no. So is no input, and the end of ctx.
func Confirm(ctx context.Context, in io.Reader, out io.Writer, question string) bool {
	fmt.Fprintf(out, "%s [y/N] ", printable(question))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}

// askOnTerminal puts a form to the person as one question.
func askOnTerminal(ctx context.Context, stderr io.Writer) func(mcpclient.Form) mcpclient.Reply {
	return func(form mcpclient.Form) mcpclient.Reply {
		if Confirm(ctx, os.Stdin, stderr, form.Message) {
			return mcpclient.Agree(form)
		}
		return mcpclient.Reply{Action: "accept"} // with every box unticked
	}
}
