//go:build unix

package private

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/devicemcp/devicemcp/shared/filelock"
)

// Each desktop that runs has a seat, the folder DIR/private/N with the lowest free
// number. A seat is never shared, or two copies of a browser would find each other.
//
//	lock          held by the supervisor
//	running.json  a Running, while the lock is held
//	home/         the apps' home folder, which lasts
const maxSeats = 32

func seat(dir string, number int) string { return filepath.Join(dir, "private", strconv.Itoa(number)) }

const runningVersion = 1

// Running describes a desktop that has started.
type Running struct {
	Version int      `json:"v"`
	Number  int      `json:"number"`
	Scratch string   `json:"scratch"` // the folder for its sockets and keys, which ends with it
	Env     []string `json:"env"`
}

// Find returns the running desktop of that number or, for 0, the first. It is nil
// if there is none.
func Find(dir string, number int) *Running {
	for n := 1; n <= maxSeats; n++ {
		if number != 0 && n != number {
			continue
		}
		var r Running
		text, _ := os.ReadFile(filepath.Join(seat(dir, n), "running.json"))
		if json.Unmarshal(text, &r) == nil && r.Version == runningVersion && occupied(seat(dir, n)) {
			return &r
		}
	}
	return nil
}

func occupied(seat string) bool {
	release, err := filelock.Peek(filepath.Join(seat, "lock"))
	if err == nil {
		release()
	}
	return errors.Is(err, filelock.ErrHeld)
}

// A takeover is a file rather than a lock: if the person's viewer dies amid a
// password, the agent must stay paused.
func (r *Running) takeoverPath() string { return filepath.Join(r.Scratch, "taken-over") }

// TakenOver reports whether the person has the desktop to themselves.
func (r *Running) TakenOver() bool {
	_, err := os.Lstat(r.takeoverPath())
	return !errors.Is(err, fs.ErrNotExist)
}

// TakeOver pauses the agent.
func (r *Running) TakeOver() error { return os.WriteFile(r.takeoverPath(), nil, 0o600) }

// HandBack lets the agent go on.
func (r *Running) HandBack() error { return os.RemoveAll(r.takeoverPath()) }
