// Package proc reads from Linux's /proc what an app's processes are doing, where
// neither the window system nor accessibility can tell.
package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// process is a line of /proc/PID/stat. The state is its main thread's.
type process struct {
	pid, parent    int
	name           string
	state          byte
	group, session int
	terminal       int // the device number of its controlling terminal, or 0
	foreground     int // that terminal's foreground process group
}

// States of a process.
const running, awaitingDisk, stopped = 'R', 'D', 'T'

// parse reads "pid (name) state parent group session terminal foreground ...".
// The name may itself hold brackets and spaces.
func parse(stat []byte) (process, bool) {
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if open < 1 || end < open {
		return process{}, false
	}
	fields := strings.Fields(string(stat[end+1:]))
	if len(fields) < 6 {
		return process{}, false
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	return process{
		pid:        number(string(stat[:open-1])),
		name:       string(stat[open+1 : end]),
		state:      fields[0][0],
		parent:     number(fields[1]),
		group:      number(fields[2]),
		session:    number(fields[3]),
		terminal:   number(fields[4]),
		foreground: number(fields[5]),
	}, true
}

// table is all processes at one moment.
type table []process

// ids lists the processes.
func ids() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// read leaves out what it cannot read, such as a process that has just ended.
func read(pids ...int) (all table) {
	for _, pid := range pids {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		if p, ok := parse(stat); ok {
			all = append(all, p)
		}
	}
	return all
}

// strangers are the processes known not to descend from one app. That cannot change
// while they live, and no id is reused in the short time for which they are kept.
// Typing asks many times a second, and reading every process takes milliseconds.
var strangers struct {
	sync.Mutex
	to    int
	since time.Time
	pids  map[int]bool
}

// familyOf is family on the processes as they are now.
func familyOf(pid int) table {
	const keptFor = time.Second
	strangers.Lock()
	defer strangers.Unlock()
	if strangers.to != pid || time.Since(strangers.since) > keptFor {
		strangers.to = pid
		strangers.since = time.Now()
		strangers.pids = map[int]bool{}
	}
	others := read(slices.DeleteFunc(ids(), func(id int) bool { return strangers.pids[id] })...)
	family := others.family(pid)
	for _, p := range others {
		if !slices.Contains(family, p) {
			strangers.pids[p.pid] = true
		}
	}
	return family
}

// family returns a process and then all that descend from it. It stops at this
// process, which may itself run in the app, as in a terminal.
func (t table) family(pid int) table {
	i := slices.IndexFunc(t, func(p process) bool { return p.pid == pid })
	if i < 0 {
		return nil
	}
	self := os.Getpid()
	family := table{t[i]}
	for next := 0; next < len(family) && len(family) <= len(t); next++ {
		for _, p := range t {
			if p.parent == family[next].pid && p.pid != self {
				family = append(family, p)
			}
		}
	}
	return family
}

// Busy lists a process and its descendants, as far as their main threads are at work
// or held up. That is where toolkits and web engines handle input.
func Busy(pid int) (pids []int) {
	family := familyOf(pid)
	for _, p := range family {
		// A stopped job in a terminal, which has a session of its own, holds nothing up.
		if p.state == running || p.state == awaitingDisk || p.state == stopped && p.session == family[0].session {
			pids = append(pids, p.pid)
		}
	}
	return pids
}

// AnyThreadBusy reports whether any thread of one process is at work or held up.
func AnyThreadBusy(pid int) bool {
	folder := "/proc/" + strconv.Itoa(pid) + "/task/"
	threads, _ := os.ReadDir(folder)
	return slices.ContainsFunc(threads, func(thread os.DirEntry) bool {
		stat, _ := os.ReadFile(folder + thread.Name() + "/stat")
		p, ok := parse(stat)
		return ok && (p.state == running || p.state == awaitingDisk || p.state == stopped)
	})
}

// Marked returns the processes that were started with an entry, NAME=value, in their
// environment, and all that descend from them.
func Marked(entry string) (pids []int) {
	all := read(ids()...)
	for _, p := range all {
		environment, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/environ")
		if !slices.Contains(strings.Split(string(environment), "\x00"), entry) {
			continue
		}
		for _, member := range all.family(p.pid) {
			pids = append(pids, member.pid)
		}
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}

// Alive reports whether a process exists and has not ended.
func Alive(pid int) bool {
	const ended = 'Z'
	found := read(pid)
	return len(found) == 1 && found[0].state != ended
}
