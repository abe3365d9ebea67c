package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newLog(t testing.TB, records int) *Log {
	log := New(filepath.Join(t.TempDir(), "state", "audit.jsonl"))
	add(t, log, records)
	return log
}

func add(t testing.TB, log *Log, records int) {
	for i := range records {
		require.NoError(t, log.Record(Event{RequestID: NewRequestID(), Tool: fmt.Sprint("tool", i), Outcome: OK}))
	}
}

func (l *Log) verify() (Report, error) { return Verify(l.path, HeadPath(l.path)) }

func (l *Log) text(t testing.TB) string {
	text, err := os.ReadFile(l.path)
	require.NoError(t, err)
	return string(text)
}

func (l *Log) replace(t testing.TB, text string) {
	require.NoError(t, os.WriteFile(l.path, []byte(text), 0o600))
}

func requireBrokenAt(t *testing.T, log *Log, line int) {
	t.Helper()
	_, err := log.verify()
	var broken *BrokenError
	require.ErrorAs(t, err, &broken)
	require.Equal(t, line, broken.Line, broken.Reason)
}

func TestRecordsCarryTheCall(t *testing.T) {
	log := newLog(t, 0)
	event := Event{
		RequestID: "r",
		Tool:      "draw",
		Args:      json.RawMessage(`{"speed": 5, "svg": "` + strings.Repeat("x", 2000) + `"}`),
		Decision:  Allow,
	}
	require.NoError(t, log.Begin(event))
	event.Outcome, event.DurationS = OK, 0.25
	require.NoError(t, log.Record(event))
	require.NoError(t, log.Flush())

	lines := strings.Split(log.text(t), "\n")
	assert.Contains(t, lines[0], `"outcome":"started"`)
	assert.Regexp(
		t,
		`^\{"event":\{"args":\{"speed":5,"svg":\{"bytes":2002,"sha256":"[0-9a-f]{64}"\}\},`+
			`"decision":"allow","duration_s":0.25,`+
			`"outcome":"ok","request_id":"r","time":"20[^"]+Z","tool":"draw","v":1\},`+
			`"prev_hash":"[0-9a-f]{64}","hash":"[0-9a-f]{64}"\}$`,
		lines[1],
	)
	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(t, Report{Lines: 2}, report)
}

func TestAnyArgumentsCanBeLogged(t *testing.T) {
	log := newLog(t, 0)
	all := []string{`[1]`, `{"a":1e999}`, `{"a":{"b":1,"b":2}}`, "{\"a\":\"\xff\"}", `not json`, `null`,
		`{"a":` + strings.Repeat("[", 500) + strings.Repeat("]", 500) + `}`, `{"` + strings.Repeat("k", 2<<20) + `":1}`}
	for _, args := range all {
		require.NoError(t, log.Begin(Event{Tool: strings.Repeat("t", 2<<20), Args: json.RawMessage(args)}), "%.40s", args)
	}
	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(t, len(all), report.Lines)
}

func TestTamperingIsFoundAndStaysVisible(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(lines []string) []string
		line   int
	}{
		"edit":          {func(l []string) []string { l[2] = strings.Replace(l[2], "tool2", "tool9", 1); return l }, 3},
		"edit the last": {func(l []string) []string { l[4] = strings.Replace(l[4], "tool4", "other tool", 1); return l }, 5},
		"remove":        {func(l []string) []string { return slices.Delete(l, 1, 2) }, 2},
		"remove first":  {func(l []string) []string { return l[1:] }, 1},
		"swap":          {func(l []string) []string { l[1], l[2] = l[2], l[1]; return l }, 2},
		"repeat":        {func(l []string) []string { return slices.Insert(l, 2, l[1]) }, 3},
		"insert junk":   {func(l []string) []string { return slices.Insert(l, 2, "\n", "junk\n") }, 4},
		"cut the tail":  {func(l []string) []string { return l[:3] }, 4},
		"cut mid-line":  {func(l []string) []string { return append(l[:4], l[4][:50]) }, 5},
		"empty":         {func([]string) []string { return nil }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			log := newLog(t, 5)
			log.replace(t, strings.Join(tc.change(strings.SplitAfter(log.text(t), "\n")), ""))
			requireBrokenAt(t, log, tc.line)
			add(t, log, 2)
			requireBrokenAt(t, log, tc.line)
		})
	}
}

func TestEveryFlippedBitIsFound(t *testing.T) {
	log := newLog(t, 3)
	h, err := readHead(HeadPath(log.path))
	require.NoError(t, err)
	original := []byte(log.text(t))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range len(original) - 1 {
		text := bytes.Clone(original)
		text[i] ^= 1 << random.IntN(8)
		_, err := verify(bytes.NewReader(text), h)
		require.ErrorAs(t, err, new(*BrokenError), "byte %d", i)
	}
}

func TestSavedHeadExposesARewrite(t *testing.T) {
	log, forged := newLog(t, 3), newLog(t, 3)
	saved := filepath.Join(t.TempDir(), "saved")
	head, err := os.ReadFile(HeadPath(log.path))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(saved, head, 0o600))
	add(t, log, 2)

	_, err = Verify(log.path, saved)
	require.NoError(t, err)
	_, err = Verify(forged.path, saved)
	require.ErrorAs(t, err, new(*BrokenError))
}

// A crash can stop a write, even a recovery's own, after any byte.
func TestTornWritesAreKeptAndRecovered(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		log := newLog(t, 1+random.IntN(2))
		head, err := os.ReadFile(HeadPath(log.path))
		require.NoError(t, err)
		for range 1 + random.IntN(3) {
			before := len(log.text(t))
			add(t, log, 1)
			text := log.text(t)
			log.replace(t, text[:before+1+random.IntN(len(text)-before)])
			require.NoError(t, os.WriteFile(HeadPath(log.path), head, 0o600))
		}
		torn := log.text(t)
		add(t, log, 1)
		require.True(t, strings.HasPrefix(log.text(t), torn))
		_, err = log.verify()
		require.NoError(t, err, log.text(t))
	}
}

func TestRecoveryCoversOnlyTheLineItNames(t *testing.T) {
	log := newLog(t, 2)
	log.replace(t, log.text(t)+`{"event":{"too`)
	requireBrokenAt(t, log, 3)

	add(t, log, 1)
	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(
		t,
		Report{5, []string{"line 3 was torn by an interrupted write; the recovery event at line 4 accounts for it"}},
		report,
	)

	recovered := log.text(t)
	for _, instead := range []string{"{\"event\":{\"two\n", ""} {
		log.replace(t, strings.Replace(recovered, "{\"event\":{\"too\n", instead, 1))
		requireBrokenAt(t, log, 3)
	}
}

// testdata/python.jsonl was written with Python's json and hashlib.
func TestPythonLogVerifiesAndContinues(t *testing.T) {
	text, err := os.ReadFile("testdata/python.jsonl")
	require.NoError(t, err)
	log := New(filepath.Join(t.TempDir(), "audit.jsonl"))
	require.NoError(t, os.WriteFile(log.path, append(text, '\n'), 0o644))

	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(t, Report{2, []string{"there is no head file, so the tail could not be checked"}}, report)

	add(t, log, 1)
	report, err = log.verify()
	require.NoError(t, err)
	assert.Equal(t, Report{Lines: 3}, report)
	for _, path := range []string{log.path, HeadPath(log.path), log.path + ".lock"} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.True(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows", "%s is %v", path, info.Mode())
	}
}

// testdata/v1.jsonl is format version 1 as released, with a recovery in it.
func TestVersion1KeepsOpening(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	log := New(filepath.Join(dir, "v1.jsonl"))
	add(t, log, 1)
	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(t, 6, report.Lines)
}

func TestLogSavedByAnEditorVerifies(t *testing.T) {
	log := newLog(t, 3)
	log.replace(t, "\ufeff"+strings.ReplaceAll(strings.TrimSpace(log.text(t)), "\n", "\r\n"))
	add(t, log, 1)
	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(t, Report{Lines: 4}, report)
}

func TestNewerHeadIsLeftAlone(t *testing.T) {
	log := newLog(t, 1)
	require.NoError(t, head{Version: 2, Bytes: 1, Hash: "x"}.write(HeadPath(log.path)))
	assert.ErrorContains(t, log.Begin(Event{}), "format version 2")
}

func TestProcessesShareOneChain(t *testing.T) {
	const each = 150
	if path := os.Getenv("AUDIT_TEST_LOG"); path != "" {
		add(t, New(path), each)
		return
	}
	log := newLog(t, 0)
	var writers sync.WaitGroup
	for range 2 {
		writers.Go(func() {
			cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), "AUDIT_TEST_LOG="+log.path)
			out, err := cmd.CombinedOutput()
			assert.NoError(t, err, "%s", out)
		})
		writers.Go(func() { add(t, log, each) })
	}
	writers.Wait()
	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(t, Report{Lines: 4 * each}, report)
}

func FuzzVerify(f *testing.F) {
	for _, name := range []string{"testdata/python.jsonl", "testdata/v1.jsonl"} {
		text, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := verify(bytes.NewReader(text), nil); err != nil {
			require.ErrorAs(t, err, new(*BrokenError))
		}
	})
}

func BenchmarkRecord(b *testing.B) {
	log := newLog(b, 0)
	for b.Loop() {
		add(b, log, 1)
	}
}

func BenchmarkBegin(b *testing.B) {
	log := newLog(b, 0)
	for b.Loop() {
		require.NoError(b, log.Begin(Event{Tool: "mouse_click"}))
	}
}
