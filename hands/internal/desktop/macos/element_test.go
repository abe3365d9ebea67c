//go:build unix

package macos_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/macos"
)

func TestAnAppThatDoesNotAnswerHasTheKeysOnlyIfAllElseAgrees(t *testing.T) {
	m, ctx := newMac(t), t.Context()
	m.mute = true
	target, err := m.Target(ctx)
	require.NoError(t, err)
	assert.Equal(t, []any{editor, "10:1", 0}, []any{target.App.PID, target.Window, len(target.Floating)})

	m.open(vault, "Icon", macos.Rect{Width: 24, Height: 24}).layer = 25
	m.open(vault, "Quick Access", macos.Rect{Width: 60, Height: 50}).layer = 3
	target, err = m.Target(ctx)
	require.NoError(t, err)
	require.Len(t, target.Floating, 1)
	assert.True(t, hidesVault(target.Floating[0]))

	m.front = vault // while the editor's window stays on top
	_, err = m.Target(ctx)
	assert.ErrorIs(t, err, desktop.ErrUnknownOwner)
}

func TestCapturesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := newMac(t), newMac(t)
		start := time.Now()
		first.complete = func(call func(result, failure ref), result ref) {
			time.Sleep(time.Second)
			call(result, 0)
		}
		go func() {
			_, err := first.Capture(t.Context(), desktop.Region{Width: 9, Height: 9}, nil)
			assert.NoError(t, err)
		}()
		synctest.Wait()
		_, err := second.Capture(t.Context(), desktop.Region{Width: 9, Height: 9}, nil)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, time.Since(start), 2*time.Second, "the first has two answers to wait for")
		time.Sleep(time.Minute)
		synctest.Wait()
	})
}

func TestClosingLetsTheLastEventArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMac(t)
		require.NoError(t, m.Button(t.Context(), desktop.ButtonEvent{Button: desktop.LeftButton, Down: true}))
		time.Sleep(time.Minute)
		start := time.Now()
		require.NoError(t, m.Close()) // which releases the button
		assert.Equal(t, 100*time.Millisecond, time.Since(start))
	})
}

func TestControlsAndText(t *testing.T) {
	m, ctx := newMac(t), t.Context()
	box := m.windows[0].bounds
	m.focused = m.element(editor, "AXTextArea", box, map[string]ref{
		"AXValue":             m.str("a😀bcd"),
		"AXSelectedTextRange": m.lend("axvalue", macos.Range{Location: 3, Length: 2}),
	})
	below := m.element(editor, "AXButton", macos.Rect{X: 10, Y: 500, Width: 9, Height: 9}, map[string]ref{})
	area := m.element(editor, "AXScrollArea", box, map[string]ref{"AXChildren": m.list(below)})
	window := m.get(m.windows[0].element, "element")
	window.props["AXChildren"] = m.list(m.focused, m.fieldOf(m.windows[0]), area)

	focus, err := m.Focus(ctx, desktop.App{PID: editor}, 10)
	require.NoError(t, err)
	assert.Equal(t, []any{5, 2, 2, "a😀"}, []any{focus.Length, focus.Caret, focus.Selected, focus.Before})

	limits := desktop.TreeLimits{
		MaxDepth: 9,
		MaxNodes: 99,
		Window:   &desktop.Window{Ref: "10:1", App: desktop.App{PID: editor}},
	}
	tree, err := m.Tree(ctx, desktop.App{PID: editor}, limits)
	require.NoError(t, err)
	require.Len(t, tree.Root.Children, 1, "the other window is left out")
	top := tree.Root.Children[0]
	password, button := top.Children[1], top.Children[2].Children[0]
	assert.Equal(t, focus.Ref, top.Children[0].Ref)
	assert.True(t, button.Offscreen)

	text, err := m.ReadText(ctx, top.Ref, 100)
	require.NoError(t, err)
	assert.Equal(t, "a😀bcd  [password]", text)
	_, err = m.ReadText(ctx, password.Ref, 100)
	assert.Equal(t, desktop.ErrPassword, err)

	m.drain()
	assert.Equal(t, desktop.ErrPassword, m.Perform(ctx, password.Ref, desktop.SetText, "x"))
	require.NoError(t, m.Perform(ctx, focus.Ref, desktop.SetText, "new"))
	require.NoError(t, m.Perform(ctx, button.Ref, desktop.Reveal, ""))
	assert.Equal(t, []string{"set AXValue new", "AXScrollToVisible at {10 500}"}, m.drain())
}
