package tools

import (
	"context"
	"encoding/base64"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

func (k *kit) readClipboard(ctx context.Context) (desktop.Content, error) {
	content, err := k.Driver.ReadClipboard(ctx)
	if content.Concealed {
		return desktop.Content{}, fault.New(fault.PolicyDenied, "the app that filled the clipboard marked it as a password")
	}
	return content, err
}

type clipboardGetArgs struct {
	Format string `json:"format" default:"any" enum:"text,image,any" desc:"The kind wanted. Content of another kind is reported as empty."`
	Offset int    `json:"offset" default:"0" min:"0" desc:"The character to start from; a long text gives next_offset."`
}

type clipboardContent struct {
	Kind       string        `json:"kind"`
	Text       *string       `json:"text,omitempty"`
	NextOffset int           `json:"next_offset,omitempty"`
	Format     bitmap.Format `json:"fmt,omitempty"`
}

func (k *kit) clipboardGet() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "clipboard_get",
		Title:      "Read the clipboard",
		Class:      policy.Sensitive,
		Retries:    true,
		Idempotent: true,
		Description: "Sensitive: the person may be asked first. Gives the clipboard's text or picture; kind is text, " +
			"image or empty. " +
			"It is refused while a password is being entered, and for content that is marked as a password.",
	}, func(in clipboardGetArgs) (job, error) {
		return job{NoSecure: true, Run: func(ctx context.Context, _ *call) (result, error) {
			content, err := k.readClipboard(ctx)
			switch {
			case content.Text != "" && in.Format != "image":
				text, next := page(content.Text, in.Offset)
				return result{Fields: clipboardContent{Kind: "text", Text: &text, NextOffset: next}}, err
			case len(content.PNG) > 0 && in.Format != "text":
				shown, err := bitmap.Show(content.PNG, k.Settings.Screenshot.JPEGQuality)
				if err != nil {
					return result{}, fault.New(fault.DriverError, "the clipboard's picture cannot be shown: %v", err)
				}
				return result{
					Fields: clipboardContent{Kind: "image", Format: bitmap.FormatOf(shown)},
					Images: []canvas.Picture{shown},
				}, nil
			}
			return result{Fields: clipboardContent{Kind: "empty"}}, err
		}}, nil
	})
}

// page returns as much of text from a character on as a result has room for,
// and where the rest begins, or 0.
func page(text string, offset int) (part string, next int) {
	start, n := len(text), 0
	for i := range text {
		if n == offset {
			start = i
		}
		if i-start >= perceive.MaxText {
			return text[start:i], n
		}
		n++
	}
	return text[start:], 0
}

type clipboardSetArgs struct {
	Text  *string `json:"text,omitempty" max:"100000" desc:"The text to put there."`
	Image *string `json:"image_b64,omitempty" max:"14000000" desc:"A PNG file in base64, in place of text."`
}

func (k *kit) clipboardSet() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "clipboard_set",
		Title:       "Set the clipboard",
		Class:       policy.Act,
		Retries:     true,
		Idempotent:  true,
		Destructive: true,
		Description: "Replaces the clipboard with text or a picture; give exactly one. To enter text and keep the " +
			"person's clipboard, use clipboard_paste.",
	}, func(in clipboardSetArgs) (_ job, err error) {
		var content desktop.Content
		switch {
		case count(in.Text != nil, in.Image != nil) != 1:
			err = fault.Invalid("give exactly one of text and image_b64")
		case in.Text != nil:
			content.Text = *in.Text
		default:
			content.PNG, err = decodePNG(*in.Image)
		}
		return job{Text: in.Text, Enters: content.Text, Run: func(ctx context.Context, c *call) (result, error) {
			return result{}, c.Input().Copy(ctx, content)
		}}, err
	})
}

func decodePNG(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, fault.Invalid("image_b64 is not padded base64").
			Fix("Give the PNG file's bytes alone, without a data: prefix.")
	}
	p, err := canvas.Read(data)
	if err == nil {
		_, err = p.Decode(bitmap.MaxPixels)
	}
	if err != nil {
		return nil, fault.Invalid("image_b64 cannot be read: %v", err)
	}
	if p.MIME != canvas.PNGType {
		return nil, fault.Invalid("image_b64 must be a PNG, not a JPEG")
	}
	return data, nil
}

type pasteArgs struct {
	Text    string `json:"text" max:"100000" desc:"The text to paste."`
	Restore bool   `json:"restore" default:"true" desc:"Put the earlier clipboard back afterwards, unless the person has copied something meanwhile."`
}

func (k *kit) clipboardPaste() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "clipboard_paste",
		Title:       "Paste text",
		Class:       policy.Act,
		Retries:     true,
		Destructive: true,
		Description: "Enters text in the focused app by way of the clipboard and cmd+v. It is refused in a denied app " +
			"and in a password field. " +
			"It fails if the app does not take the text; fetched is null where the system cannot tell.",
	}, func(in pasteArgs) (job, error) {
		return job{Text: &in.Text, Enters: in.Text, NoSecure: true, Run: func(ctx context.Context, c *call) (result, error) {
			fetched, err := c.Input().Paste(ctx, in.Text, in.Restore)
			return result{Fields: struct {
				Fetched *bool `json:"fetched"`
			}{fetched}}, err
		}}, nil
	})
}
