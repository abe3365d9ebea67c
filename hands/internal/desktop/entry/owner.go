//go:build unix

package entry

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// AppOf names the owner of a window. It is the zero App for one with neither a class
// nor a process.
func (x *Index) AppOf(class, instance string, pid int) desktop.App {
	installed, _ := x.OfClass(class, instance)
	program := executable(pid)
	app := desktop.App{BundleID: class, Name: cmp.Or(installed.Name, class, instance, program), PID: pid}
	if app.Name != "" {
		app.Aliases = []string{instance, program, installed.ID}
	}
	return app
}

func executable(pid int) string {
	if path, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); err == nil {
		return strings.TrimSuffix(filepath.Base(path), " (deleted)")
	}
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)) // all that a guarded process shows
	return strings.TrimSpace(string(name))
}
