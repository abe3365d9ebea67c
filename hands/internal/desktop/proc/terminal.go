package proc

import (
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// mode is how a terminal treats what is typed.
type mode struct {
	echo    bool
	lines   bool // it hands over whole lines
	signals bool // ctrl+c interrupts
}

// multiplexers maps the name of a client that runs in a terminal to that of its
// server, which has left the family and holds the terminals shown.
var multiplexers = map[string]string{"tmux: client": "tmux: server", "screen": "screen"}

// Secrecy says whether one of an app's terminals is reading a password. Which of
// them is in view cannot be told, so any counts. For an app that is no terminal
// emulator, a no is only MaybeSecret.
func Secrecy(pid int) desktop.Secrecy {
	family := familyOf(pid)
	if len(family) == 0 {
		return desktop.MaybeSecret
	}
	app, answer := family[0], desktop.MaybeSecret
	for _, p := range slices.Concat(family, multiplexed(family)) {
		if p.terminal == 0 || p.terminal == app.terminal {
			continue
		}
		m, err := modeOf(p.terminal)
		switch {
		case err != nil: // another user's
		case readsPassword(p, m):
			return desktop.Secret
		case p.parent == app.pid:
			answer = desktop.NotSecret
		}
	}
	return answer
}

// readsPassword knows a prompt by whole lines without echo; shells and editors
// turn off both. sudo with pwfeedback does too, but unlike its relay keeps signals.
func readsPassword(p process, m mode) bool {
	sudoAsks := strings.HasPrefix(p.name, "sudo") && p.group == p.foreground && m.signals
	return !m.echo && (m.lines || sudoAsks)
}

// multiplexed returns the processes under the servers of family's multiplexers.
func multiplexed(family table) (more table) {
	for client, server := range multiplexers {
		if !slices.ContainsFunc(family, func(p process) bool { return p.name == client }) {
			continue
		}
		all := read(ids()...)
		for _, p := range all {
			if p.name == server {
				more = append(more, all.family(p.pid)...)
			}
		}
	}
	return more
}
