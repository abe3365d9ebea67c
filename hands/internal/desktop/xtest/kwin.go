//go:build unix

package xtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

// kdeMenu is the least for KDE to index desktop entries; Plasma brings its own.
const kdeMenu = "<Menu><Name>Applications</Name><DefaultAppDirs/><Include><All/></Include></Menu>\n"

// switcher is a green square. Plasma brings its own, with thumbnails.
const switcher = `import QtQuick 2.15
import QtQuick.Window 2.15
import org.kde.kwin 2.0 as KWin
KWin.Switcher {
	id: switcher
	Window { visible: switcher.visible; flags: Qt.FramelessWindowHint; width: 40; height: 40; color: "lime" }
}
`

const switcherAbout = `{"KPackageStructure": "KWin/WindowSwitcher", "X-Plasma-MainScript": "ui/main.qml",
"X-Plasma-API": "declarativeappletscript", "KPlugin": {"Id": "square", "ServiceTypes": ["KWin/WindowSwitcher"]}}`

// startKWin gives each monitor the first one's size.
func (d *Desktop) startKWin(t testing.TB, w Wayland) {
	d.vars = append(d.vars, "XDG_CURRENT_DESKTOP=KDE", "QT_LOGGING_TO_CONSOLE=1")
	d.Write(t, ".config/menus/applications.menu", kdeMenu)
	d.Write(t, ".config/kdeglobals", "[KDE]\nAnimationDurationFactor=0\n")
	if w.Compositor == KWin5 {
		d.Write(t, ".config/kwinrc", "[TabBox]\nLayoutName=square\nHighlightWindows=false\n")
		d.Write(t, ".local/share/kwin/tabbox/square/metadata.json", switcherAbout)
		d.Write(t, ".local/share/kwin/tabbox/square/contents/ui/main.qml", switcher)
	}
	packaged := filepath.Join(testenv.Debian13(t), "usr/bin/kwin_wayland")
	if w.Compositor == KWin5 {
		packaged = testenv.Program(t, "kwin_wayland")
	}
	program, err := os.ReadFile(packaged) // whose capabilities a container may not grant
	require.NoError(t, err)
	plain := filepath.Join(d.Home, "kwin_wayland")
	require.NoError(t, os.WriteFile(plain, program, 0o700))
	self, err := os.Executable()
	require.NoError(t, err)
	d.setUp(t, w, "--allow", self)

	m := w.Monitors[0]
	command := []string{plain, "--virtual", "--socket", "wayland-test", "--output-count", fmt.Sprint(len(w.Monitors)),
		"--width", fmt.Sprint(m.Width), "--height", fmt.Sprint(m.Height)}
	if w.Compositor == KWin5 {
		command = append(command, "--xwayland")
	}
	d.Write(t, "announce", "env > started.part; mv started.part started")
	d.startCompositor(t, w, append(command, "sh "+filepath.Join(d.Home, "announce"))...)
	d.awaitSession(t)

	const authenticate, move, button, key = 0, 1, 2, 10
	conn := d.dialWayland(t)
	arrangeKWin(t, conn, w.Monitors)
	input := conn.Bind("org_kde_kwin_fake_input", 4, nil)
	require.NotZero(t, input, "KWin does not know the test's program")
	conn.Send(wire.To(input, authenticate, "person", "test"))
	d.person = wirePerson{
		conn:   conn,
		key:    func(code uint32, down bool) []wire.Request { return []wire.Request{wire.To(input, key, code, down)} },
		button: func(down bool) []wire.Request { return []wire.Request{wire.To(input, button, leftButton, down)} },
		nudge:  []wire.Request{wire.To(input, move, wire.Fixed(3), wire.Fixed(0))},
	}
}

// arrangeKWin sets the monitors side by side at their scales.
func arrangeKWin(t testing.TB, conn *wire.Conn, monitors []Monitor) {
	const createConfiguration, position, scale, apply = 0, 3, 4, 5
	manager := conn.Bind("kde_output_management_v2", 1, nil)
	change := conn.Create(wire.To(manager, createConfiguration, wire.NewID{}), nil)
	left := 0
	for i, global := range conn.Globals("kde_output_device_v2") {
		device := conn.BindGlobal(global, 1, nil)
		conn.Send(wire.To(change, position, device, left, 0), wire.To(change, scale, device, wire.Fixed(monitors[i].Scale)))
		left += int(float64(monitors[i].Width) / monitors[i].Scale)
	}
	conn.Send(wire.To(change, apply))
	require.NoError(t, conn.Sync(t.Context()))
}

// awaitSession takes the displays from the environment that the compositor's first program has left.
func (d *Desktop) awaitSession(t testing.TB) {
	var environment []byte
	Await(t, "the compositor to start", func() bool {
		environment, _ = os.ReadFile(filepath.Join(d.Home, "started"))
		return environment != nil
	})
	for _, line := range regexp.MustCompile(`(?m)^(WAYLAND_DISPLAY|DISPLAY|XAUTHORITY)=.*`).FindAll(environment, -1) {
		d.vars = append(d.vars, strings.TrimSpace(string(line)))
	}
	d.Display = d.getenv("DISPLAY")
}

// setKWinLayout makes it the second of two.
func (d *Desktop) setKWinLayout(t testing.TB, layout string) {
	d.Write(t, ".config/kxkbrc", "[Layout]\nUse=true\nLayoutList=fr,"+layout+"\n")
	bus := d.Bus(t)
	require.NoError(t, bus.Emit("/Layouts", "org.kde.keyboard.reloadConfig"))
	changed := map[string][][]byte{"Layout": {[]byte("LayoutList")}}
	require.NoError(t, bus.Emit("/kxkbrc", "org.kde.kconfig.notify.ConfigChanged", changed))
	layouts := bus.Object("org.kde.KWin", "/Layouts")
	Await(t, "the layout "+layout, func() bool {
		var list []struct{ Name, Variant, Description string }
		_ = layouts.Call("org.kde.KeyboardLayouts.getLayoutsList", dbus.FlagNoAutoStart).Store(&list)
		return len(list) == 2 && list[1].Name == layout
	})
	require.NoError(t, layouts.Call("org.kde.KeyboardLayouts.setLayout", 0, uint32(1)).Err)
}
