package fake

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// ReadClipboard implements desktop.Clipboard.
func (d *Desktop) ReadClipboard(ctx context.Context) (desktop.Content, error) {
	return read(ctx, d, "ReadClipboard", func() (desktop.Content, error) {
		content := d.clipboard
		if content.Text != "" {
			content.PNG = nil
		}
		return content, nil
	})
}

// ClipboardConcealed implements desktop.Clipboard.
func (d *Desktop) ClipboardConcealed(ctx context.Context) bool {
	concealed, _ := read(ctx, d, "ClipboardConcealed", func() (bool, error) { return d.clipboard.Concealed, nil })
	return concealed
}

// WriteClipboard implements desktop.Clipboard.
func (d *Desktop) WriteClipboard(ctx context.Context, content desktop.Content) error {
	return d.do(ctx, "WriteClipboard", func() error {
		d.copy(content)
		return nil
	})
}

// LendClipboard implements desktop.Clipboard.
func (d *Desktop) LendClipboard(ctx context.Context, text string) (desktop.Loan, error) {
	return read(ctx, d, "LendClipboard", func() (desktop.Loan, error) {
		saved := d.clipboard
		d.copy(desktop.Content{Text: text})
		d.fetched = make(chan struct{})
		return loan{d, saved, d.copies, d.fetched}, nil
	})
}

func (d *Desktop) copy(content desktop.Content) {
	d.clipboard = content
	d.copies++
}

func (d *Desktop) fetch() string {
	if d.fetched != nil {
		close(d.fetched)
		d.fetched = nil
	}
	return d.clipboard.Text
}

type loan struct {
	d       *Desktop
	saved   desktop.Content
	copies  int
	fetched <-chan struct{}
}

func (l loan) AwaitFetch(ctx context.Context) error {
	select {
	case <-l.fetched:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l loan) Restore(ctx context.Context) error {
	return l.d.do(ctx, "Restore", func() error {
		if l.d.copies == l.copies {
			l.d.copy(l.saved)
		}
		return nil
	})
}
