package mcpserver

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

// SignalContext returns a context that ends when the process is told to stop or
// loses its terminal. It also keeps a closed stdout from killing the process
// before clean-up: the write fails instead.
func SignalContext(parent context.Context) (context.Context, context.CancelFunc) {
	// SIGPIPE must not end the context, since a device's broken socket raises
	// it too; and ignoring it would be inherited by child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// Serve speaks MCP on a pair of streams until the input ends, the output fails
// or ctx ends, and then closes the server. A process can serve one pair at a time.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	output := &output{to: out, broken: stop}
	// mcp-go queues notifications, which lets progress arrive after its result.
	s.notify = func(_ context.Context, method string, params map[string]any) error {
		return output.notify(method, params)
	}
	input := newInput(in, output)
	ctx = context.WithValue(ctx, linkKey{}, &link{life: ctx, input: input, output: output})

	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(workers)(stdio)
	listened := make(chan struct{})
	var listenErr error
	go func() {
		defer close(listened)
		listenErr = stdio.Listen(ctx, input, output)
	}()
	select {
	case <-listened:
		if ctx.Err() == nil {
			return errors.Join(listenErr, s.Close())
		}
	case <-input.ended:
	case <-ctx.Done():
	}
	// Listen waits for its calls without a deadline, so the device comes first.
	err := s.Close()
	select {
	case <-listened:
	case <-time.After(drainTime):
	}
	return err
}
