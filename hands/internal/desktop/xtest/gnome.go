//go:build unix

package xtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
)

// gnomeSettings has no banners, since the one about running as root would lie over apps' menus for a while.
const gnomeSettings = `[org/gnome/shell]
welcome-dialog-last-shown-version='999'
[org/gnome/desktop/interface]
enable-animations=%t
enable-hot-corners=false
[org/gnome/desktop/input-sources]
sources=[('xkb', 'us')]
[org/gnome/desktop/background]
picture-options='none'
[org/gnome/desktop/notifications]
show-banners=false
[org/gnome/mutter]
experimental-features=['scale-monitor-framebuffer']
`

// startGNOME leaves the overview open, as a login does.
func (d *Desktop) startGNOME(t testing.TB, w Wayland) {
	d.vars = append(d.vars, "XDG_CURRENT_DESKTOP=GNOME")
	d.Write(t, ".config/glib-2.0/settings/keyfile", fmt.Sprintf(gnomeSettings, w.Animated))
	// Without this app, GNOME 43 fails to draw its prompt for a disk's password.
	const disks = "[Desktop Entry]\nType=Application\nName=Disks\nExec=true\n"
	d.Write(t, ".local/share/applications/org.gnome.DiskUtility.desktop", disks)
	shell := []string{"gnome-shell", "--headless", "--wayland", "--wayland-display", "wayland-test"}
	for _, m := range w.Monitors {
		shell = append(shell, "--virtual-monitor", w.mode(m))
	}
	if w.Compositor == GNOME48 {
		shell = append(shell, "--no-x11")
	}
	if w.Animated {
		shell = append(shell, "--force-animations")
	}
	testenv.Program(t, "gnome-shell")
	d.setUp(t, w)
	if w.Compositor == GNOME48 {
		d.enableLocking(t)
	}
	d.startCompositor(t, w, shell...)
	Await(t, "GNOME Shell to start with the extension", func() bool {
		_, err := os.Stat(filepath.Join(d.Home, "hands-mcp-shell"))
		return err == nil && strings.Contains(d.log(t), "GNOME Shell started")
	})
	d.vars = append(d.vars, "WAYLAND_DISPLAY=wayland-test")
	cookies, _ := filepath.Glob(filepath.Join(d.Home, ".mutter-Xwaylandauth.*"))
	if display := regexp.MustCompile(`public X11 display (:\d+)`).FindStringSubmatch(d.log(t)); display != nil {
		d.Display = display[1]
		d.vars = append(d.vars, "DISPLAY="+d.Display, "XAUTHORITY="+cookies[0])
	}
	bus := d.Bus(t)
	arrangeMutter(t, bus, w)
	d.person = &remotePerson{bus: bus}
}

// enableLocking stands in for systemd's folder and GDM's version, without which the shell has no lock screen.
func (d *Desktop) enableLocking(t testing.TB) {
	require.NoError(t, os.MkdirAll(filepath.Join(testenv.Debian13(t), "run/systemd/seats"), 0o755))
	system, err := dbus.Connect(d.getenv("DBUS_SYSTEM_BUS_ADDRESS"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = system.Close() })
	version := func(_, _ string) (dbus.Variant, *dbus.Error) { return dbus.MakeVariant("43.0"), nil }
	const manager, properties = "/org/gnome/DisplayManager/Manager", "org.freedesktop.DBus.Properties"
	require.NoError(t, system.ExportMethodTable(map[string]any{"Get": version}, manager, properties))
	_, err = system.RequestName("org.gnome.DisplayManager", 0)
	require.NoError(t, err)
}

// Bus connects to the desktop's session bus.
func (d *Desktop) Bus(t testing.TB) *dbus.Conn {
	bus, err := dbus.Connect(d.getenv("DBUS_SESSION_BUS_ADDRESS"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = bus.Close() })
	return bus
}

// mode is Mutter's name for a monitor's size and rate.
func (w Wayland) mode(m Monitor) string {
	return fmt.Sprintf("%dx%d@%d.000", m.Width, m.Height, cmp.Or(w.RefreshHz, 60))
}

// arrangeMutter sets the monitors side by side at their scales.
func arrangeMutter(t testing.TB, bus *dbus.Conn, w Wayland) {
	if len(w.Monitors) == 1 && w.Monitors[0].Scale == 1 {
		return
	}
	type output struct {
		Connector, Mode string
		Options         map[string]dbus.Variant
	}
	type logical struct {
		X, Y      int32
		Scale     float64
		Transform uint32
		Primary   bool
		Outputs   []output
	}
	var layout []logical
	var left int32
	for i, m := range w.Monitors {
		shown := output{Connector: fmt.Sprint("Meta-", i), Mode: w.mode(m)}
		layout = append(layout, logical{X: left, Scale: m.Scale, Primary: i == 0, Outputs: []output{shown}})
		left += int32(float64(m.Width) / m.Scale)
	}
	const name, temporary = "org.gnome.Mutter.DisplayConfig", uint32(1)
	config := bus.Object(name, "/org/gnome/Mutter/DisplayConfig")
	state := config.Call(name+".GetCurrentState", 0)
	require.NoError(t, state.Err)
	serial := state.Body[0]
	require.NoError(
		t,
		config.Call(name+".ApplyMonitorsConfig", 0, serial, temporary, layout, map[string]dbus.Variant{}).Err,
	)
}

// remotePerson works through Mutter's remote desktop.
type remotePerson struct {
	bus     *dbus.Conn
	session dbus.BusObject
}

func (p *remotePerson) call(t testing.TB, method string, args ...any) {
	const name = "org.gnome.Mutter.RemoteDesktop"
	if p.session == nil {
		var path dbus.ObjectPath
		mutter := p.bus.Object(name, "/org/gnome/Mutter/RemoteDesktop")
		require.NoError(t, mutter.Call(name+".CreateSession", 0).Store(&path))
		p.session = p.bus.Object(name, path)
		p.call(t, "Start")
	}
	require.NoError(t, p.session.Call(name+".Session."+method, 0, args...).Err)
}

const leftButton = 0x110 // its evdev code

func (p *remotePerson) Click(t testing.TB) {
	p.call(t, "NotifyPointerButton", int32(leftButton), true)
	p.call(t, "NotifyPointerButton", int32(leftButton), false)
}

func (p *remotePerson) Keys(t testing.TB, codes ...uint32) {
	for _, code := range codes {
		p.call(t, "NotifyKeyboardKeycode", code, true)
	}
	for _, code := range slices.Backward(codes) {
		p.call(t, "NotifyKeyboardKeycode", code, false)
	}
}

func (p *remotePerson) Nudge(t testing.TB) { p.call(t, "NotifyPointerMotionRelative", 3.0, 0.0) }
