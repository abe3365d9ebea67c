package windows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
	"github.com/devicemcp/devicemcp/shared/clock"
)

var (
	textFormat   = fmt.Sprint("#", abi.CF_UNICODETEXT)
	bitmapFormat = fmt.Sprint("#", abi.CF_DIB)
	utf16LE      = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
)

const pngFormat = "PNG"

// Formats that mark content. Password managers set the first four.
const (
	unmonitored = "ExcludeClipboardContentFromMonitorProcessing"
	unviewed    = "Clipboard Viewer Ignore"
	inHistory   = "CanIncludeInClipboardHistory"
	inCloud     = "CanUploadToCloudClipboard"
	putBack     = "devicemcp restored" // says that inHistory is our doing
	ours        = "devicemcp lent"     // says that all the marks are
)

func no(format string) Clip { return Clip{Format: format, Data: make([]byte, 4)} }

func find(clips []Clip, format string) (data []byte, found bool) {
	i := slices.IndexFunc(clips, func(c Clip) bool { return c.Format == format })
	if i < 0 {
		return nil, false
	}
	return clips[i].Data, true
}

func concealed(clips []Clip) bool {
	_, isUnmonitored := find(clips, unmonitored)
	_, isUnviewed := find(clips, unviewed)
	_, isPutBack := find(clips, putBack)
	history, _ := find(clips, inHistory)
	_, isOurs := find(clips, ours)
	return !isOurs && (isUnmonitored || isUnviewed || len(history) > 0 && history[0] == 0 && !isPutBack)
}

func (d *Driver) readClips(ctx context.Context, formats ...string) ([]Clip, error) {
	wanted := func(format string) bool { return formats == nil || slices.Contains(formats, format) }
	return within(ctx, func() ([]Clip, error) { return d.sys.ReadClips(wanted) })
}

// ClipboardConcealed implements desktop.Clipboard.
func (d *Driver) ClipboardConcealed(ctx context.Context) bool {
	clips, _ := d.readClips(ctx, unmonitored, unviewed, inHistory, putBack, ours)
	return concealed(clips)
}

// ReadClipboard implements desktop.Clipboard.
func (d *Driver) ReadClipboard(ctx context.Context) (content desktop.Content, err error) {
	clips, err := d.readClips(ctx, textFormat, pngFormat, bitmapFormat, unmonitored, unviewed, inHistory, putBack, ours)
	if err != nil {
		return content, err
	}
	content.Concealed = concealed(clips)
	if data, found := find(clips, textFormat); found {
		text, err := utf16LE.NewDecoder().String(string(data))
		text, _, _ = strings.Cut(text, "\x00")
		content.Text = strings.ReplaceAll(text, "\r\n", "\n")
		return content, err
	}
	content.PNG, _ = find(clips, pngFormat)
	if data, found := find(clips, bitmapFormat); found && content.PNG == nil {
		content.PNG, err = bitmapToPNG(data)
	}
	return content, err
}

func textClip(text string) (Clip, error) {
	lines := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
	data, err := utf16LE.NewEncoder().Bytes([]byte(lines + "\x00"))
	return Clip{Format: textFormat, Data: data}, err
}

// WriteClipboard implements desktop.Clipboard.
func (d *Driver) WriteClipboard(_ context.Context, content desktop.Content) error {
	text, err := textClip(content.Text)
	clips := []Clip{text}
	if content.PNG != nil {
		var bitmap []byte
		bitmap, err = pngToBitmap(content.PNG)
		clips = []Clip{{Format: pngFormat, Data: content.PNG}, {Format: bitmapFormat, Data: bitmap}}
	}
	if err != nil {
		return err
	}
	_, err = d.sys.WriteClips(clips)
	return err
}

// LendClipboard implements desktop.Clipboard.
func (d *Driver) LendClipboard(ctx context.Context, text string) (desktop.Loan, error) {
	lent, err := textClip(text)
	if err != nil {
		return nil, err
	}
	lent.Delayed = true
	saved, err := d.readClips(ctx)
	if err != nil {
		return nil, err
	}
	fetched, err := d.sys.WriteClips([]Clip{lent, no(unmonitored), no(inHistory), no(inCloud), no(ours)})
	return loan{d, saved, fetched}, err
}

type loan struct {
	*Driver
	saved   []Clip
	fetched <-chan int
}

// AwaitFetch implements desktop.Loan.
func (l loan) AwaitFetch(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case pid := <-l.fetched:
		if front, _ := l.sys.Describe(l.sys.Foreground()); pid == 0 || pid == front.PID {
			return nil
		}
	}
	// Another program was first, and Windows tells of no later fetch.
	return errors.Join(clock.Sleep(ctx, time.Second), errors.ErrUnsupported)
}

// Restore implements desktop.Loan. What it puts back is in the history already, or
// was to stay out of it.
func (l loan) Restore(context.Context) error {
	if !l.sys.OwnsClips() {
		return nil
	}
	clips := l.saved
	if len(clips) > 0 && !concealed(clips) {
		clips = append(clips, no(inHistory), no(inCloud), no(putBack))
	}
	_, err := l.sys.WriteClips(clips)
	return err
}
