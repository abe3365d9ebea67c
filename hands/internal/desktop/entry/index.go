//go:build unix

package entry

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Index is the installed apps. It reads them on first use.
type Index struct {
	Session desktop.Session // where they are looked for, and started

	mu      sync.Mutex
	entries []Entry
}

func (x *Index) list(again bool) []Entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	if again || x.entries == nil {
		x.entries = scan(x.Session)
	}
	return x.entries
}

// scan reads the data folders in order; the first file with an ID hides the others.
func scan(session desktop.Session) []Entry {
	entries, seen := []Entry{}, map[string]bool{}
	for _, dir := range session.DataDirs() {
		if !filepath.IsAbs(dir) {
			continue
		}
		folder := os.DirFS(filepath.Join(dir, "applications"))
		_ = fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, _ error) error { // what cannot be read is not installed
			id, isEntry := strings.CutSuffix(strings.ReplaceAll(path, "/", "-"), ".desktop")
			if !isEntry || seen[id] {
				return nil
			}
			if text, err := fs.ReadFile(folder, path); err == nil {
				entries, seen[id] = append(entries, Parse(id, string(text))), true
			}
			return nil
		})
	}
	return entries
}

// OfClass returns the entry whose windows have one of these names.
func (x *Index) OfClass(names ...string) (Entry, bool) {
	for _, name := range names {
		for _, e := range x.list(false) {
			if e.goesBy(name) {
				return e, true
			}
		}
	}
	return Entry{}, false
}

// Find returns the listed app of that name, ID, class or program, or else the
// only one of that kind.
func (x *Index) Find(name string) (Entry, error) {
	listed := slices.DeleteFunc(slices.Clone(x.list(true)), func(e Entry) bool { return !e.Listed })
	for _, fits := range []func(Entry) bool{
		func(e Entry) bool { return strings.EqualFold(e.Name, name) || strings.EqualFold(e.ID, name) },
		func(e Entry) bool { return e.goesBy(name) },
		func(e Entry) bool { return len(e.Argv) == 1 && strings.EqualFold(filepath.Base(e.Argv[0]), name) },
	} {
		if i := slices.IndexFunc(listed, fits); i >= 0 {
			return listed[i], nil
		}
	}
	ofKind := slices.DeleteFunc(
		slices.Clone(listed),
		func(e Entry) bool { return e.Kind == "" || !strings.EqualFold(e.Kind, name) },
	)
	if len(ofKind) == 1 {
		return ofKind[0], nil
	}
	err := desktop.Errorf(desktop.ErrNotFound, "no installed app has that name").WithFix("Use one of details.installed.")
	if len(ofKind) > 1 {
		err.Message, listed = "several installed apps are of that kind", ofKind
	}
	for _, e := range listed {
		err.Known = append(err.Known, e.Name)
	}
	slices.Sort(err.Known)
	return Entry{}, err
}

// Launch starts an app that an entry gave, in a session of its own so that it
// outlives the server, and without the server's settings.
func (x *Index) Launch(app desktop.App, env ...string) (desktop.Launched, error) {
	e, err := x.Find(append(app.Aliases, "")[0])
	if err != nil {
		return desktop.Launched{}, err
	}
	if !slices.Equal(e.App().Names(), app.Names()) {
		return desktop.Launched{}, desktop.Errorf(desktop.ErrNotFound, "the app's entry has changed since it was looked up")
	}
	cmd := exec.Command(e.Argv[0], e.Argv[1:]...)
	cmd.Dir = cmp.Or(e.Dir, x.Session.Getenv("HOME"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	isSetting := func(v string) bool { return strings.HasPrefix(strings.ToUpper(v), "HANDS_") }
	cmd.Env = append(slices.DeleteFunc(x.Session.Environ(), isSetting), env...)
	if err := cmd.Start(); err != nil {
		return desktop.Launched{}, err
	}
	app.PID = cmd.Process.Pid
	failure := make(chan error, 1)
	go func() {
		if err := cmd.Wait(); err != nil {
			failure <- desktop.Errorf(desktop.ErrUnavailable, "the app ended before it showed a window (%v)", err).
				WithFix("Ask the person to run %s in a terminal, where it will say why.", e.Argv[0])
		}
	}()
	inSession := func(pid int) bool {
		leader, err := unix.Getsid(pid)
		return err == nil && leader == app.PID
	}
	return desktop.Launched{App: app, Failure: failure, Started: inSession}, nil
}
