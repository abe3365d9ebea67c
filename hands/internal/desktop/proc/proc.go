// Package proc reads from Linux's /proc what an app's processes are doing, where
// neither the window system nor accessibility can tell.
package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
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

// read leaves out what it cannot read, such as a process that has just ended.
func read() (all table) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if p, ok := parse(stat); ok {
			all = append(all, p)
		}
	}
	return all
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

// Busy reports whether a process or a descendant has its main thread at work or
// held up. That is where toolkits and web engines handle input.
func Busy(pid int) bool {
	family := read().family(pid)
	return slices.ContainsFunc(family, func(p process) bool {
		const running, awaitingDisk, stopped = 'R', 'D', 'T'
		// A stopped job in a terminal, which has a session of its own, holds nothing up.
		return p.state == running || p.state == awaitingDisk || p.state == stopped && p.session == family[0].session
	})
}

// Marked returns the processes that were started with an entry, NAME=value, in their
// environment, and all that descend from them.
func Marked(entry string) (pids []int) {
	all := read()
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
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	p, ok := parse(stat)
	return ok && p.state != ended
}
