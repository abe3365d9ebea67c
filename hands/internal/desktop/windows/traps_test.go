package windows_test

import (
	"image"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

var (
	screen = desktop.Region{Width: 1000, Height: 800}
	aside  = image.Rect(500, 0, 900, 400)
	within = desktop.Point{X: 600, Y: 100} // aside
)

// denied is the default deny-list.
func denied(t *testing.T) desktop.Filter {
	t.Setenv("HOME", t.TempDir())
	s, err := settings.Load(nil)
	require.NoError(t, err)
	return s.Security.Policy().Hides
}

func blanked(t *testing.T, d desktop.Driver) bool {
	frame, err := d.Capture(t.Context(), screen, denied(t))
	require.NoError(t, err)
	assert.NotEqual(t, desktop.Blanked, frame.Image.RGBAAt(100, 100))
	return frame.Image.RGBAAt(600, 100) == desktop.Blanked
}

func typeText(t *testing.T, d desktop.Driver, text string) (int, error) {
	target, err := d.Target(t.Context())
	if err != nil {
		return 0, err
	}
	return d.Type(t.Context(), target, text)
}

func click(t *testing.T, d desktop.Driver) error {
	return d.Button(t.Context(), desktop.ButtonEvent{At: within, Button: desktop.LeftButton, Down: true})
}

func TestStoreAppIsJudgedByItsTrueOwner(t *testing.T) {
	s, d := newStandIn()
	frame := s.open(20, "ApplicationFrameHost", "ApplicationFrameWindow", aside)
	_, err := d.OwnerAt(t.Context(), within)
	assert.ErrorIs(t, err, desktop.ErrUnknownOwner)
	assert.True(t, blanked(t, d))

	s.open(21, "Photos", "Windows.UI.Core.CoreWindow", aside).Root = frame.Handle
	assert.False(t, blanked(t, d))
	s.processes[21] = windows.Process{Path: `C:\Windows\ImmersiveControlPanel\SystemSettings.exe`}
	owner, err := d.OwnerAt(t.Context(), within)
	require.NoError(t, err)
	assert.Equal(t, 21, owner.PID)
	assert.True(t, blanked(t, d))
}

func TestDenyListCoversWindowsOwnSecrets(t *testing.T) {
	for _, program := range []string{"KeePass", "1Password", "Bitwarden", "CredentialUIBroker", "consent", "SecHealthUI"} {
		s, d := newStandIn()
		s.open(20, program, "Any", aside)
		assert.True(t, blanked(t, d), program)
	}
	s, d := newStandIn()
	s.open(notepadPID, "notepad", "Credential Dialog Xaml Host", aside)
	assert.True(t, blanked(t, d), "a prompt inside the app that asks")

	vault, err := d.FindApp(t.Context(), "my VAULT")
	require.NoError(t, err)
	assert.True(t, denied(t)(vault), "a shortcut goes by its program too")
}

func TestStoreAppOpensByItsName(t *testing.T) {
	s, d := newStandIn()
	photos, err := d.FindApp(t.Context(), "photos")
	require.NoError(t, err)
	_, err = d.Launch(t.Context(), photos)
	require.NoError(t, err)
	assert.Equal(t, []string{"photos"}, s.started)
}

func TestCloakedWindowsNeitherShowNorCover(t *testing.T) {
	s, d := newStandIn()
	s.open(20, "KeePass", "Any", aside)
	s.open(21, "elsewhere", "Any", aside).Cloaked = true
	assert.True(t, blanked(t, d))
	all, err := d.Windows(t.Context())
	require.NoError(t, err)
	assert.True(t, all[0].Minimized)
}

func TestWindowThatTheListMissesIsStillJudged(t *testing.T) {
	s, d := newStandIn()
	s.unlisted = s.open(20, "CredentialUIBroker", "Any", aside).Handle
	s.front = s.unlisted
	app, err := d.Focused(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 20, app.PID)
	assert.True(t, blanked(t, d))
}

func TestPreviewsOfADeniedAppStopPictures(t *testing.T) {
	for _, class := range []string{"MultitaskingViewFrame", "XamlExplorerHostIslandWindow", "Windows.UI.Core.CoreWindow"} {
		s, d := newStandIn()
		s.open(20, "explorer", class, aside)
		assert.False(t, blanked(t, d), "with no denied app there is nothing to give away")
		s.open(21, "KeePass", "Any", aside).Minimized = true
		_, err := d.Capture(t.Context(), screen, denied(t))
		assert.ErrorContains(t, err, "Task View", class)
	}
}

func TestWindowsOutOfReachAreRefusedWithTheReason(t *testing.T) {
	for reason, play := range map[string]func(*standIn, *windows.Window){
		"administrator": func(s *standIn, _ *windows.Window) {
			s.processes[20] = windows.Process{Path: "regedit.exe", Elevated: true}
		},
		"question to the person": func(s *standIn, w *windows.Window) {
			s.processes[20] = windows.Process{Path: "hands-mcp.exe", Ours: true}
			w.Class = "#32770"
		},
		"elevation prompt": func(s *standIn, _ *windows.Window) { s.secured = true },
		"lock screen":      func(s *standIn, _ *windows.Window) { s.processes[20] = windows.Process{Path: "LockApp.exe"} },
	} {
		s, d := newStandIn()
		w := s.open(20, "any", "Any", aside)
		s.front = w.Handle
		play(s, w)
		_, err := typeText(t, d, "y")
		assert.ErrorContains(t, err, reason)
		assert.ErrorContains(t, click(t, d), reason)
		ref := desktop.WindowRef(20, uint32(w.Handle))
		assert.ErrorContains(t, d.Manage(t.Context(), ref, desktop.CloseWindow, screen), reason)
		assert.Empty(t, s.sent)
	}
	s, d := newStandIn()
	s.secured = true
	_, err := d.Capture(t.Context(), screen, nil)
	assert.ErrorIs(t, err, desktop.ErrPermission)
}

func TestRefusedForegroundIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d := newStandIn()
		ref := desktop.WindowRef(20, uint32(s.open(20, "other", "Any", aside).Handle))
		s.stubborn = true
		assert.ErrorContains(t, d.Manage(t.Context(), ref, desktop.FocusWindow, screen), "kept that window")
		s.stubborn = false
		assert.NoError(t, d.Manage(t.Context(), ref, desktop.FocusWindow, screen))
	})
}

func TestKeysThatThePersonHoldsStopInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d := newStandIn()
		s.down = []windows.VirtualKey{abi.VK_CONTROL}
		_, err := typeText(t, d, "w")
		assert.ErrorContains(t, err, "is holding")
		assert.ErrorContains(t, click(t, d), "is holding")
		assert.Empty(t, s.sent)
	})
}

func TestTypingStopsAtTheKeyWhereItsTargetEnds(t *testing.T) {
	for name, change := range map[string]func(*standIn){
		"another window": func(s *standIn) { s.front = s.open(20, "KeePass", "Any", aside).Handle },
		"the person":     func(s *standIn) { s.activity.Moves++ },
		"a password field": func(s *standIn) {
			field := s.open(notepadPID, "notepad", "Edit", aside)
			field.Password = true
			s.control = field.Handle
		},
	} {
		s, d := newStandIn()
		s.onSend = func() { change(s) }
		typed, err := typeText(t, d, "😀secret")
		assert.ErrorIs(t, err, desktop.ErrAstray, name)
		assert.Equal(t, 1, typed, name)
		want := []windows.Event{{Unit: 0xd83d}, {Unit: 0xd83d, Up: true}, {Unit: 0xde00}, {Unit: 0xde00, Up: true}}
		assert.Equal(t, want, s.sent, name)
	}
}

func TestNewNotepadIsTypedIntoSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d := newStandIn()
		s.control = s.open(notepadPID, "notepad", "RichEditD2DPT", aside).Handle
		var times []time.Time
		s.onSend = func() { times = append(times, time.Now()) }
		_, err := typeText(t, d, "ab")
		require.NoError(t, err)
		assert.Greater(t, times[1].Sub(times[0]), 20*time.Millisecond)
	})
}

func TestChordsUnderAnotherLayout(t *testing.T) {
	for chord, keys := range map[desktop.Chord][]windows.VirtualKey{
		{Modifiers: desktop.Cmd, Key: "c"}: {abi.VK_CONTROL, 'C', 'C', abi.VK_CONTROL},
		{Key: "?"}:                         {abi.VK_SHIFT, '7', '7', abi.VK_SHIFT},
		{Key: "F12"}:                       {0x7b, 0x7b},
		{Key: "Keypad3"}:                   {0x63, 0x63},
	} {
		s, d := newStandIn()
		target, _ := d.Target(t.Context())
		require.NoError(t, d.Press(t.Context(), target, chord, nil))
		var sent []windows.VirtualKey
		for _, e := range s.sent {
			sent = append(sent, e.Key)
		}
		assert.Equal(t, keys, sent, chord)
	}
}

func TestHaltReleasesWhatIsHeldOnce(t *testing.T) {
	s, d := newStandIn()
	press := desktop.ButtonEvent{Button: desktop.LeftButton, Down: true, Modifiers: desktop.Shift}
	require.NoError(t, d.Button(t.Context(), press))
	require.NoError(t, d.Halt())
	require.NoError(t, d.Halt())
	assert.Equal(t, []windows.Event{{Button: desktop.LeftButton, Up: true}, {Key: abi.VK_SHIFT, Up: true}}, s.sent[2:])
}

func TestMixedScalesAndANegativeOrigin(t *testing.T) {
	s, d := newStandIn()
	s.monitors = []windows.Monitor{
		{Bounds: image.Rect(-1920, -300, 0, 780), DPI: 96},
		{Bounds: image.Rect(0, 0, 3000, 1800), DPI: 144, Primary: true},
	}
	s.open(20, "KeePass", "Any", image.Rect(-900, -150, -600, 150))
	displays, err := d.Displays(t.Context())
	require.NoError(t, err)
	assert.Equal(t, desktop.Region{Width: 2000, Height: 1200}, displays[0].Bounds)
	assert.Equal(t, desktop.Region{X: -1280, Y: -200, Width: 1280, Height: 720}, displays[1].Bounds)

	frame, err := d.Capture(t.Context(), displays[1].Bounds, denied(t))
	require.NoError(t, err)
	assert.Equal(t, s.monitors[0].Bounds, s.grabbed)
	assert.Equal(t, desktop.Blanked, frame.Image.RGBAAt(1020, 150))
	assert.NotEqual(t, desktop.Blanked, frame.Image.RGBAAt(1019, 149))

	require.NoError(t, d.Move(t.Context(), desktop.Point{X: -500, Y: -50}))
	assert.Equal(t, image.Pt(-750, -75), *s.sent[0].MoveTo)
}

func TestLentTextStaysOutOfTheHistory(t *testing.T) {
	s, d := newStandIn()
	theirs := []windows.Clip{{Format: "#13", Data: []byte("a\x00\x00\x00")}, {Format: "HTML Format", Data: []byte("<b>")}}
	s.clips = slices.Clone(theirs)
	loan, err := d.LendClipboard(t.Context(), "lent")
	require.NoError(t, err)
	zero := make([]byte, 4)
	assert.Subset(t, s.clips, []windows.Clip{
		{Format: "ExcludeClipboardContentFromMonitorProcessing", Data: zero},
		{Format: "CanIncludeInClipboardHistory", Data: zero},
		{Format: "CanUploadToCloudClipboard", Data: zero},
	})
	assert.False(t, d.ClipboardConcealed(t.Context()), "our own text is no password")
	s.fetched <- notepadPID
	require.NoError(t, loan.AwaitFetch(t.Context()))
	require.NoError(t, loan.Restore(t.Context()))
	assert.Equal(t, theirs, s.clips[:2])
	content, err := d.ReadClipboard(t.Context())
	require.NoError(t, err)
	assert.Equal(t, desktop.Content{Text: "a"}, content)

	s.clips = append(theirs, windows.Clip{Format: "CanIncludeInClipboardHistory", Data: zero})
	content, _ = d.ReadClipboard(t.Context())
	assert.True(t, content.Concealed, "a password manager's mark")

	s.copied = true
	require.NoError(t, loan.Restore(t.Context()))
	assert.Len(t, s.clips, 3, "what the person copied meanwhile stays")
}
