//go:build desktop

package winapps

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/shared/mcptest"
)

func TestSelfTest(t *testing.T) {
	out := binary(t).Run(t, nil, "doctor", "--self-test", "--yes")
	t.Log(out.Stdout)
	assert.Zero(t, out.Status, out.Stderr)
	assert.Contains(t, out.Stdout, "ok    quits an app")
}

func TestAFormIsFilledInByName(t *testing.T) {
	form := openForm(t, "Order", 40, 0)
	s := attach(t)
	assert.Contains(t, s.do("snapshot", `{}`), `I agree`)
	s.do("element_act", `{"name": "User", "role": "textfield", "action": "set_value", "value": "first"}`)
	s.do("element_act", `{"name": "User", "role": "textfield", "action": "set_value", "value": "Zoë Müller"}`)
	s.do("element_act", `{"name": "Notes", "role": "textfield", "action": "set_value", "value": "日本\n😀"}`)
	s.do("element_act", `{"name": "I agree", "action": "check"}`)
	s.do("element_act", `{"name": "I agree", "action": "check"}`)
	s.do("element_act", `{"name": "Send"}`)
	assert.Equal(t, filled{User: "Zoë Müller", Notes: "日本\r\n😀", Agreed: true, Sent: 1}, form.received())
}

func openNotepad(t *testing.T, s *session) {
	require.Zero(t, call("FindWindowW", uintptr(wide("Notepad")), 0), "close Notepad first")
	s.do("app_open", `{"app": "text editor"}`)
	awaitFront(t, "Notepad")
	var pid uint32
	_, err := sys.GetWindowThreadProcessId(sys.GetForegroundWindow(), &pid)
	require.NoError(t, err)
	notepad, err := os.FindProcess(int(pid))
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = notepad.Kill()
		_, _ = notepad.Wait()
	})
}

// saved gives a file's bytes once they end as wanted.
func saved(t *testing.T, path string, end []byte) []byte {
	await(t, path+" to be saved", func() bool { return bytes.HasSuffix(read(path), end) })
	return read(path)
}

// inUTF16 is the one encoding of Unicode that every Notepad knows by its mark.
func inUTF16(text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return data
}

func TestNotepadSavesANewFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a note.txt")
	s := attach(t)
	openNotepad(t, s)
	assert.Contains(t, s.do("keyboard_type", `{"text": "Line one\nLine\ttwo: {50%% @home}"}`), `"arrived":"exact"`)
	assert.Contains(t, s.do("key_press", `{"chord": "cmd+s"}`), "Save")
	s.do("keyboard_type", `{"text": %q}`, path+"\n")
	assert.Equal(t, "Line one\r\nLine\ttwo: {50% @home}", string(saved(t, path, []byte("}"))))
}

func TestNotepadEditsAFileInAnyScript(t *testing.T) {
	path := filepath.Join(t.TempDir(), "letter.txt")
	require.NoError(t, os.WriteFile(path, inUTF16("\ufeffDear Ольга,\r\n"), 0o600))
	spawn(t, "notepad.exe", path)
	await(t, "Notepad", func() bool { return call("FindWindowW", uintptr(wide("Notepad")), 0) != 0 })
	s := attach(t)
	s.do("clipboard_set", `{"text": ", restored"}`)
	s.do("window_focus", `{"title_match": "letter"}`)
	assert.Contains(t, s.do("read_text", `{}`), "Dear Ольга,")
	s.do("key_press", `{"chord": "cmd+End"}`)
	s.do("keyboard_type", `{"text": "aZ@é€ß日本😀z\n"}`)
	assert.Contains(t, s.do("clipboard_paste", `{"text": "pasted\nlines"}`), `"fetched":true`)
	s.do("key_press", `{"chord": "cmd+v"}`)
	s.do("key_press", `{"chord": "cmd+s"}`)
	want := inUTF16("\ufeffDear Ольга,\r\naZ@é€ß日本😀z\r\npasted\r\nlines, restored")
	assert.Equal(t, want, saved(t, path, inUTF16("restored")))
}

func TestNotepadIsArrangedAndClosed(t *testing.T) {
	s := attach(t)
	openNotepad(t, s)
	notepad := call("GetForegroundWindow")
	ref := mcptest.Get[struct {
		Ref string `json:"window_ref"`
	}](s.Client, "snapshot", `{}`).Ref
	s.do("window_manage", `{"window_ref": %q, "action": "move", "bounds": {"x": 200, "y": 150}}`, ref)
	assert.InDelta(t, 200, frameOf(notepad).Min.X, 10) // a frame has borders that do not show
	s.do("window_manage", `{"window_ref": %q, "action": "minimize"}`, ref)
	assert.NotZero(t, int32(call("IsIconic", notepad)))
	s.do("app_open", `{"app": "Notepad"}`)
	assert.Equal(t, notepad, call("GetForegroundWindow"))
	s.do("app_close", `{"app": "Notepad"}`)
	await(t, "Notepad to close", func() bool { return int32(call("IsWindow", notepad)) == 0 })
}

func TestNotepadsFileDialogTakesAPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a list.txt")
	s := attach(t)
	openNotepad(t, s)
	assert.Contains(t, s.do("keyboard_type", `{"text": "one\ntwo\nthree\n"}`), `"arrived":"exact"`)
	s.do("key_press", `{"chord": "cmd+s"}`)
	s.do("element_act", `{"name": "Encoding", "role": "combobox"}`)
	assert.Contains(t, s.do("snapshot", `{}`), "button 'Cancel'", "while a list is open")
	s.do("key_press", `{"chord": "Escape"}`)
	s.do("element_act", `{"name": "File name", "role": "combobox", "action": "set_value", "value": "other"}`)
	s.do("element_act", `{"role": "filedialog", "action": "set_value", "value": %q}`, path)
	assert.Equal(t, "one\r\ntwo\r\nthree\r\n", string(saved(t, path, []byte("three\r\n"))))
}
