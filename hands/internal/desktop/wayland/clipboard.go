//go:build unix

package wayland

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

const (
	pngType = "image/png"
	// hintType is how password managers tell clipboard histories to look away.
	hintType   = "x-kde-passwordManagerHint"
	maxContent = 128 << 20
)

var textTypes = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain"}

var errTooLarge = errors.New("the clipboard holds more than 128 MB")

func (d *driver) fetch(ctx context.Context, mimeType string, room int) ([]byte, error) {
	data, err := d.compositor().ClipboardData(ctx, mimeType, room+1)
	if len(data) > room {
		return nil, errTooLarge
	}
	return data, err
}

func (d *driver) ReadClipboard(ctx context.Context) (content desktop.Content, err error) {
	if err := d.connect(ctx); err != nil {
		return content, err
	}
	types, err := d.compositor().ClipboardTypes(ctx)
	content.Concealed = slices.Contains(types, hintType)
	for _, wanted := range append(slices.Clip(textTypes), pngType) {
		if !slices.Contains(types, wanted) {
			continue
		}
		data, err := d.fetch(ctx, wanted, maxContent)
		if wanted == pngType {
			content.PNG = data
		} else {
			content.Text = strings.ToValidUTF8(string(data), "\uFFFD")
		}
		if err != nil || len(data) > 0 {
			return content, err
		}
	}
	return content, err
}

func (d *driver) ClipboardConcealed(ctx context.Context) bool {
	if d.connect(ctx) != nil {
		return false
	}
	types, _ := d.compositor().ClipboardTypes(ctx)
	return slices.Contains(types, hintType)
}

func formatsOf(content desktop.Content) map[string][]byte {
	if content.PNG != nil {
		return map[string][]byte{pngType: content.PNG}
	}
	return TextFormats(content.Text)
}

func (d *driver) WriteClipboard(ctx context.Context, content desktop.Content) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	_, err := d.compositor().Offer(ctx, formatsOf(content))
	return err
}

func (d *driver) dropSelection(ctx context.Context) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	_, err := d.compositor().Select(ctx, "")
	return err
}

// commands are what an X11 owner lists beside its formats.
var commands = []string{"TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE"}

func (d *driver) LendClipboard(ctx context.Context, text string) (desktop.Loan, error) {
	return d.lend(ctx, text, formatsOf(desktop.Content{Text: text}))
}

func (d *driver) lend(ctx context.Context, text string, formats map[string][]byte) (*loan, error) {
	const historyTime = 30 * time.Millisecond // for a clipboard history to take its copy
	if err := d.connect(ctx); err != nil {
		return nil, err
	}
	types, err := d.compositor().ClipboardTypes(ctx)
	if err != nil {
		return nil, err
	}
	l := &loan{d: d, text: text, saved: map[string][]byte{}}
	room := maxContent
	for _, name := range slices.DeleteFunc(types, func(name string) bool { return slices.Contains(commands, name) }) {
		l.saved[name], err = d.fetch(ctx, name, room)
		if err != nil {
			return nil, err
		}
		room -= len(l.saved[name])
	}
	l.fetched, err = d.compositor().Offer(ctx, formats)
	d.lent.Store(l)
	if err == nil {
		time.Sleep(historyTime)
	}
	return l, err
}

// discountFetches comes before a key that may paste: no fetch before it was that paste's.
func (d *driver) discountFetches() {
	if l := d.lent.Swap(nil); l != nil {
		select {
		case <-l.fetched:
		default:
		}
	}
}

type loan struct {
	d       *driver
	text    string
	saved   map[string][]byte
	fetched <-chan struct{}
}

func (l *loan) AwaitFetch(ctx context.Context) error {
	select {
	case <-l.fetched:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Restore goes by the content, since a clipboard history may have taken over our text.
func (l *loan) Restore(ctx context.Context) error {
	now, err := l.d.ReadClipboard(ctx)
	if err != nil || now.Text != l.text || now.PNG != nil {
		return err
	}
	if len(l.saved) == 0 { // the compositor would bring our text back to a clipboard without an owner
		return l.d.WriteClipboard(ctx, desktop.Content{})
	}
	_, err = l.d.compositor().Offer(ctx, l.saved)
	return err
}
