//go:build unix

package seat

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/helper"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// Jobs are the helpers that a Seat starts, for helper.Main.
var Jobs = map[string]func() int{watchdogName: watchOver, keeperName: keep}

const watchdogName = "hands-wayland-watchdog"

// watchdog is a process that lets go of what a killed server held, which KWin 5 and
// sway do not. It shares the connection, and is told the requests to send at the end.
type watchdog struct {
	start  sync.Once
	orders io.WriteCloser
}

// entrust tells the watchdog what is now held or changed.
func (s *Seat) entrust() {
	w, requests := &s.Gate().watchdog, wire.Bytes(s.undoing()...)
	if len(requests) > 0 {
		w.start.Do(func() { w.orders = startWatchdog(s) })
	}
	if w.orders != nil {
		fmt.Fprintf(w.orders, "%x\n", requests)
	}
}

// startWatchdog returns nil where there can be none.
func startWatchdog(s *Seat) io.WriteCloser {
	if !helper.Available() {
		return nil
	}
	socket, err := s.Gate().Conn.File()
	if err != nil {
		return nil
	}
	defer socket.Close()
	job := helper.Command(watchdogName, s.session)
	job.ExtraFiles = []*os.File{socket}
	orders, err := job.StdinPipe()
	if err != nil || job.Start() != nil {
		return nil
	}
	go func() { _ = job.Wait() }()
	return orders
}

func (w *watchdog) close() {
	w.start.Do(func() {})
	if w.orders != nil {
		_ = w.orders.Close()
	}
}

// watchOver sends the last of the orders on stdin, once there are no more.
func watchOver() int {
	// A compositor drops what it has not yet read from a client that has gone.
	const socket, readingTime = 3, 2 * time.Second
	var last []byte
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		last, _ = hex.DecodeString(orders.Text())
	}
	if len(last) > 0 {
		_, _ = os.NewFile(socket, "wayland").Write(last)
		time.Sleep(readingTime)
	}
	return 0
}
