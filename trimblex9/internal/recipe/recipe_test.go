package recipe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

const (
	head = "id = 'note'\ntitle = 'A note'\nversion = 2\n"
	note = "[[steps]]\nid = 'say'\nkind = 'action'\noperation = 'addLogNote'\n"
	ask  = "[[steps]]\nid = 'ask'\nkind = 'person'\ninstructions = 'Look.'\n"
)

func TestBothSpellingsAndSavings(t *testing.T) {
	want, err := Parse([]byte(head + note + ask))
	require.NoError(t, err)
	assert.Equal(t, api.Version("2"), want.Version)
	assert.Equal(t, api.ReviewNow, want.Steps[1].Review)
	long := strings.NewReplacer("]\nid", "]\nstep_id", "operation", "operation_id").Replace("recipe_" + head + note + ask)
	for _, text := range []string{long, "\ufeff" + strings.ReplaceAll(long, "\n", "\r\n")} {
		got, err := Parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		head:                                         "at least one step",
		head + "steps = [":                           "line 4",
		head + note + note:                           `step 2: id "say" is used twice`,
		head + ask + "reviewed = 'final'":            `unknown field "reviewed"`,
		head + ask + "review = 'final'":              "needs a later person step",
		head + ask + "needs = 'box'":                 "needs must be an array",
		head + ask + "propose_from = 'say'\n" + note: `"say" is not an earlier step`,
		head + note + "arguments = {text = '{{steps.say.entry_id}}'}":   "{{steps.say.entry_id}} is not",
		head + note + "arguments = {text = 'for {{input.who}}'}":        "{{input.who}} is not",
		head + strings.Replace(note, "addLogNote", "deleteScan", 1):     "unknown operation",
		head + note + "[[steps]]\nid = 'c'\nkind = 'check'\nof = 'say'": "needs 'of' and 'expect'",
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestFill(t *testing.T) {
	run := api.Run{ProjectID: "p", Inputs: api.Object{"who": "{{project_id}}"}, Steps: []api.RunStep{
		{StepID: "aim", Output: api.Object{"window": api.Object{"start": 1.5}, "none": nil}},
	}}
	got, err := Fill(api.Object{
		"whole": "{{ steps.aim.window }}", "deep": []any{"{{steps.aim.window.start}}", true},
		"text": "{{input.who}} in {{project_id}}: {{steps.aim.window}}",
	}, run)
	require.NoError(t, err)
	assert.Equal(t, api.Object{
		"whole": api.Object{"start": 1.5}, "deep": []any{1.5, true}, "text": `{{project_id}} in p: {"start":1.5}`,
	}, got)
	for _, path := range []string{"steps.aim.none", "steps.aim.window.start.more", "steps.later.x"} {
		_, err := Fill(api.Object{"text": "a {{" + path + "}}"}, run)
		assert.True(t, api.InvalidRequest.Is(err), path)
	}
}

func TestBookSkipsBadFilesAndSaysSoOnce(t *testing.T) {
	var faults []string
	book := &Book{Dir: t.TempDir(), Skipped: func(fault string) { faults = append(faults, fault) }}
	files := map[string]string{"a.toml": head + note, "b.toml": head + ask, "c.toml": "id = ", "d.txt": "?"}
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(book.Dir, name), []byte(text), 0o600))
	}
	list, err := book.List()
	require.NoError(t, err)
	require.Len(t, list, 2)
	assert.Equal(t, "say", list[0].Steps[0].StepID)
	assert.Equal(t, "window-measurement", list[1].RecipeID)
	_, err = book.Get("c")
	assert.ErrorContains(t, err, "c.toml: line 1")
	assert.Len(t, faults, 2)
}

func FuzzParse(f *testing.F) {
	f.Add(windowMeasurement)
	f.Add([]byte(head + note + ask))
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := Parse(data); err == nil {
			assert.NotEmpty(t, r.Steps)
			assert.NoError(t, api.CheckName("id", r.RecipeID, "-_"))
		}
	})
}
