package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// keyboard puts questions to the person. It reads only while it asks, since a
// background job that reads its terminal is stopped, perhaps with the pen down.
type keyboard struct {
	out   io.Writer
	lines *bufio.Reader
}

// typedAhead is how soon a line from a terminal must come to have been typed before the question.
const typedAhead = 50 * time.Millisecond

// ask returns the next line, trimmed and in lower case. ok is false at the end of the input or of ctx.
func (k *keyboard) ask(ctx context.Context, question string) (answer string, ok bool) {
	if ctx.Err() != nil {
		return "", false
	}
	if k.lines == nil {
		k.lines = bufio.NewReader(os.Stdin)
	}
	info, err := os.Stdin.Stat()
	atTerminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	asked := time.Now()
	fmt.Fprintln(k.out, question)
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		for {
			line, err := k.lines.ReadString('\n')
			if err != nil {
				return
			}
			if !atTerminal || time.Since(asked) > typedAhead {
				answers <- strings.ToLower(strings.TrimSpace(line))
				return
			}
		}
	}()
	select {
	case answer, ok = <-answers:
		return answer, ok
	case <-ctx.Done():
		return "", false
	}
}
