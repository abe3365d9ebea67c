//go:build unix

package macos

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/clock"
)

const (
	textType      = "public.utf8-plain-text"
	pngType       = "public.png"
	tiffType      = "public.tiff"
	concealedType = "org.nspasteboard.ConcealedType"
)

// item is one thing on the pasteboard, in each of its types.
type item []flavour

type flavour struct {
	kind string
	data []byte
}

func (s *scope) pasteboard() Ref { return s.send(s.Class("NSPasteboard"), "generalPasteboard") }

func (s *scope) concealed(board Ref) bool {
	return slices.ContainsFunc(
		s.items(s.send(board, "types")),
		func(kind Ref) bool { return s.text(kind) == concealedType },
	)
}

// ClipboardConcealed implements desktop.Clipboard.
func (d *Driver) ClipboardConcealed(ctx context.Context) bool {
	concealed, _ := use(ctx, d, func(s *scope) (bool, error) { return s.concealed(s.pasteboard()), nil })
	return concealed
}

// ReadClipboard implements desktop.Clipboard.
func (d *Driver) ReadClipboard(ctx context.Context) (desktop.Content, error) {
	return use(ctx, d, func(s *scope) (content desktop.Content, _ error) {
		const asPNG = 4 // NSBitmapImageFileTypePNG
		board := s.pasteboard()
		content.Concealed = s.concealed(board)
		content.Text = s.text(s.send(board, "stringForType:", s.str(textType)))
		if content.Text != "" {
			return content, nil
		}
		data := s.send(board, "dataForType:", s.str(pngType))
		if data == 0 { // many apps offer only TIFF
			if tiff := s.send(board, "dataForType:", s.str(tiffType)); tiff != 0 {
				bitmap := s.send(s.Class("NSBitmapImageRep"), "imageRepWithData:", tiff)
				data = s.send(bitmap, "representationUsingType:properties:", asPNG, s.create("NSDictionary", "init"))
			}
		}
		content.PNG = s.bytes(data)
		return content, nil
	})
}

// write replaces the pasteboard, and returns its new change count.
func (s *scope) write(items ...item) (Ref, error) {
	var objects []Ref
	for _, flavours := range items {
		object := s.create("NSPasteboardItem", "init")
		for _, f := range flavours {
			s.send(object, "setData:forType:", s.data(f.data), s.str(f.kind))
		}
		objects = append(objects, object)
	}
	board := s.pasteboard()
	count := s.send(board, "clearContents")
	if len(objects) > 0 && !s.ask(board, "writeObjects:", s.array(objects...)) {
		return count, errors.New("the pasteboard refused the content")
	}
	return count, nil
}

// WriteClipboard implements desktop.Clipboard.
func (d *Driver) WriteClipboard(ctx context.Context, content desktop.Content) error {
	f := flavour{textType, []byte(content.Text)}
	if content.PNG != nil {
		f = flavour{pngType, content.PNG}
	}
	_, err := use(ctx, d, func(s *scope) (Ref, error) { return s.write(item{f}) })
	return err
}

type loan struct {
	d     *Driver
	saved []item
	count Ref
}

// LendClipboard implements desktop.Clipboard.
func (d *Driver) LendClipboard(ctx context.Context, text string) (desktop.Loan, error) {
	return use(ctx, d, func(s *scope) (_ desktop.Loan, err error) {
		l := &loan{d: d}
		for _, object := range s.items(s.send(s.pasteboard(), "pasteboardItems")) {
			var saved item
			for _, kind := range s.items(s.send(object, "types")) {
				if data := s.send(object, "dataForType:", kind); data != 0 {
					saved = append(saved, flavour{s.text(kind), s.bytes(data)})
				}
			}
			l.saved = append(l.saved, saved)
		}
		l.count, err = s.write(item{{textType, []byte(text)}})
		if err != nil {
			_, _ = s.write(l.saved...) // the first failure is the one to report
		}
		return l, err
	})
}

// AwaitFetch allows a second, as macOS does not tell when an app has read.
func (l *loan) AwaitFetch(ctx context.Context) error {
	return cmp.Or(clock.Sleep(ctx, time.Second), errors.ErrUnsupported)
}

func (l *loan) Restore(ctx context.Context) error {
	_, err := use(ctx, l.d, func(s *scope) (Ref, error) {
		if s.send(s.pasteboard(), "changeCount") != l.count {
			return 0, nil
		}
		return s.write(l.saved...)
	})
	return err
}
