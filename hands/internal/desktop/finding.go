package desktop

import "errors"

// Finding is one line of a driver's report on its system.
type Finding struct {
	Name   string // such as "screen_recording"
	OK     bool
	Detail string // what was found
	Fix    string // what to do, if not OK
}

// The findings that every real driver makes: whether it may see the screen, and
// whether it may send input. They have the names of the two grants on macOS.
const (
	ScreenRecording = "screen_recording"
	InputAccess     = "accessibility"
)

// Found makes the finding that a check ended in err, or else found detail.
func Found(name, detail string, err error) Finding {
	if err == nil {
		return Finding{Name: name, OK: true, Detail: detail}
	}
	f := Finding{Name: name, Detail: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok {
		f.Fix = known.Fix
	}
	return f
}
