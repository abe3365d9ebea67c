// Package consent puts a question to the person through the chat, and decides when the agent's report of an answer
// counts.
package consent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

const (
	// readingTime is the least in which a person can decline a form. A quicker decline is a client that never showed it.
	readingTime = time.Second
	// relayWindow is how long after a form went unanswered the person's words may stand in for it.
	relayWindow = 30 * time.Minute
)

// Verdict is what came of a question.
type Verdict int

// The verdicts. Only the first two are a yes.
const (
	Ticked     Verdict = iota + 1 // in a form
	Relayed                       // by the agent, where no form would do
	Refused                       // in a form
	SaidNo                        // the relayed words are not a yes
	Unanswered                    // the form was dismissed, or never shown
	CannotAsk                     // the client has no forms
)

// Question is one thing to ask.
type Question struct {
	ProjectID string
	Form      mcpserver.Form
	// Agrees says whether an accepted form is a yes.
	Agrees func(mcpserver.Answer) bool
	// Said is what the agent reports that the person said, if anything.
	Said string
}

// Outcome is a verdict, and how it came about.
type Outcome struct {
	Verdict Verdict
	Answer  mcpserver.Answer
	Via     string // for the record, with a yes
	NoRelay string // why the person's words would not count, or ""
}

// Yes reports whether the person agreed.
func (o Outcome) Yes() bool { return o.Verdict == Ticked || o.Verdict == Relayed }

// Asker asks, and remembers refusals.
type Asker struct {
	AllowRelay bool
	// Dir keeps a mark for each project whose last answer in a form was no, so that a restart does not forget it.
	Dir string

	mu         sync.Mutex
	unanswered map[string]time.Time // by project and message
	refused    map[string]bool      // in case Dir cannot be written
}

// Ask shows the form, unless that very form has just gone unanswered and the agent brings the person's words.
func (a *Asker) Ask(ctx context.Context, q Question) Outcome {
	said := strings.TrimSpace(q.Said)
	if said != "" && !IsYes(said) {
		return Outcome{Verdict: SaidNo}
	}
	key := q.ProjectID + "\n" + q.Form.Message
	o := Outcome{Verdict: CannotAsk, NoRelay: a.noRelay(q.ProjectID)}
	standsIn := said != "" && o.NoRelay == "" && a.takeUnanswered(key)
	if mcpserver.CanAsk(ctx) && !standsIn {
		o = a.show(ctx, q)
		if o.Verdict != Unanswered {
			return o
		}
		// Words given beforehand stand in only for a form that the client dropped unseen, not for one that the person saw.
		if said == "" || o.Answer.Took > readingTime || ctx.Err() != nil {
			a.noteUnanswered(key)
			return o
		}
	}
	if said != "" && o.NoRelay == "" {
		o.Verdict, o.Via = Relayed, fmt.Sprintf("relayed by the agent: “%.275s”", said) // 300 characters in all
	}
	return o
}

func (a *Asker) show(ctx context.Context, q Question) Outcome {
	o := Outcome{Verdict: Unanswered, Answer: mcpserver.Ask(ctx, q.Form)}
	switch action := o.Answer.Action; {
	case action == mcpserver.Accepted && q.Agrees(o.Answer):
		o.Verdict, o.Via = Ticked, "asked in the chat"
		a.setRefused(q.ProjectID, false)
	case action == mcpserver.Accepted, action == mcpserver.Declined && o.Answer.Took > readingTime:
		o.Verdict = Refused
		a.setRefused(q.ProjectID, true)
	}
	o.NoRelay = a.noRelay(q.ProjectID)
	return o
}

func (a *Asker) noteUnanswered(key string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unanswered == nil {
		a.unanswered = map[string]time.Time{}
	}
	a.unanswered[key] = time.Now()
}

func (a *Asker) takeUnanswered(key string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	at, ok := a.unanswered[key]
	delete(a.unanswered, key)
	return ok && time.Since(at) < relayWindow
}

func (a *Asker) mark(projectID string) string {
	return filepath.Join(a.Dir, fmt.Sprintf("refused-%.8x", sha256.Sum256([]byte(projectID))))
}

func (a *Asker) setRefused(projectID string, refused bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.refused == nil {
		a.refused = map[string]bool{}
	}
	if refused {
		a.refused[projectID] = filedir.WriteFile(a.mark(projectID), nil, 0o600) != nil
		return
	}
	delete(a.refused, projectID)
	_ = os.Remove(a.mark(projectID)) // a mark that stays only keeps relaying off
}

func (a *Asker) noRelay(projectID string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, err := os.Stat(a.mark(projectID))
	switch {
	case !a.AllowRelay:
		return "this site has switched relayed answers off (SCANNER_ALLOW_RELAY)"
	case a.refused[projectID] || !errors.Is(err, fs.ErrNotExist):
		return "the person said no in this project's last form, and only a later form undoes that"
	}
	return ""
}
