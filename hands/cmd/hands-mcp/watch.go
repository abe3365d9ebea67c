//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/watch"
)

func watchDesktop(ctx context.Context, inv *invocation) error {
	number := inv.Flags.Int("desktop", 0, "the number of the private desktop, if several run; the first by default")
	port := inv.Flags.Int("port", 0, "the port on 127.0.0.1; any free one by default")
	noOpen := inv.Flags.Bool("no-open", false, "only print the page's address")
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	s, err := inv.Settings()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		return err
	}
	viewer := watch.New(s, *number)
	origin := "http://" + listener.Addr().String()
	fmt.Fprintln(inv.Stdout, origin+viewer.Path())
	fmt.Fprintln(inv.Stderr, "Whoever has this address can work the private desktop. Ctrl-C ends the page.")
	if !*noOpen {
		go func() { _ = exec.Command("xdg-open", origin+viewer.TicketPath()).Run() }() // else the address will do
	}

	web := &http.Server{Handler: viewer, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	err = web.Serve(listener)
	if viewer.Close() {
		fmt.Fprintln(inv.Stderr, "The agent stays paused until you run this again and hand the desktop back.")
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
