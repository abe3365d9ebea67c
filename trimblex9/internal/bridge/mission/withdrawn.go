package mission

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// plumbVerdict reports whether a target's answer was judged against a tolerance, and whether it failed.
func plumbVerdict(t api.Target) (judged, failed bool) {
	if t.Question == nil || t.Question.Answer == nil || t.Question.Answer.Within == nil {
		return false, false
	}
	return true, !*t.Question.Answer.Within
}

// noteEdit keeps a target's failed tolerance if an edit has changed what it was judged by.
func (m *record) noteEdit(before, after api.Target, by api.Caller) {
	switch {
	case after.Question == nil:
		m.withdraw(before, by, "removed the question")
	case !reflect.DeepEqual(before.Face, after.Face):
		m.withdraw(before, by, "changed its wall")
	case !reflect.DeepEqual(before.Tolerance, after.Tolerance):
		m.withdraw(before, by, "changed its tolerance")
	}
}

// withdraw keeps a target's failed tolerance, if it has one, so that no edit hides it from whoever signs.
func (m *record) withdraw(t api.Target, by api.Caller, deed string) {
	if _, failed := plumbVerdict(t); !failed {
		return
	}
	text := fmt.Sprintf("%s was found %s; %s then %s.", t.Name, plumbFinding(*t.Question.Answer), by.Name, deed)
	m.Withdrawn = slices.DeleteFunc(m.Withdrawn, func(r api.Result) bool { return r.TargetID == t.TargetID })
	m.Withdrawn = append(m.Withdrawn, api.Result{TargetID: t.TargetID, Text: text})
}

// withdrawnResults counts each as failed until its target has passed a tolerance. One whose target fails anyway
// is left out.
func (m *record) withdrawnResults() (results []api.Result) {
	for _, result := range m.Withdrawn {
		var judged, failed bool
		if t := m.target(result.TargetID); t != nil {
			judged, failed = plumbVerdict(*t)
		}
		if !failed {
			result.Failed = !judged
			results = append(results, result)
		}
	}
	return results
}
