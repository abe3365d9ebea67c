package bridgemode

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // previews
	_ "image/png"  // every other picture
	"strings"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridgeclient"
)

// maxText keeps a reply well within what clients take, in bytes.
const maxText = 50_000

// document is a reply that is passed on with a few changes, and with the fields that we do not know.
type document map[string]any

func parse(reply json.RawMessage) document {
	d := document{}
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.UseNumber()
	if decoder.Decode(&d) != nil || d == nil {
		return document{"reply": reply}
	}
	return d
}

// each visits the objects at a dotted path, going into every item of an array. The empty path is the document.
func (d document) each(path string, visit func(document)) {
	if path == "" {
		visit(d)
		return
	}
	name, rest, _ := strings.Cut(path, ".")
	items, isList := d[name].([]any)
	if !isList {
		items = []any{d[name]}
	}
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			document(object).each(rest, visit)
		}
	}
}

func (d document) text(name string) string {
	text, _ := d[name].(string)
	return text
}

// trimmed drops the fields at some dotted paths, in the order given, until the reply is short enough, and says which went.
func trimmed(reply json.RawMessage, fields ...string) any {
	if len(reply) <= maxText {
		return reply
	}
	d := parse(reply)
	for i, field := range fields {
		parent, name := "", field
		if dot := strings.LastIndex(field, "."); dot >= 0 {
			parent, name = field[:dot], field[dot+1:]
		}
		d.each(parent, func(o document) { delete(o, name) })
		d["left_out_for_length"] = fields[:i+1]
		if text, _ := json.Marshal(d); len(text) <= maxText {
			break
		}
	}
	return d
}

func alone(reply any, err error) (mcpserver.Content, error) {
	return mcpserver.Content{mcpserver.JSON(reply)}, err
}

// picture fetches a PNG, and shrinks one that clients would not take.
func (t *tools) picture(ctx context.Context, route bridgeclient.Route) (canvas.Picture, error) {
	data, err := t.slow.Bytes(ctx, route, nil)
	if err != nil {
		return canvas.Picture{}, err
	}
	size, _, _ := image.DecodeConfig(bytes.NewReader(data))
	if len(data) <= canvas.MaxBytes && max(size.Width, size.Height) <= canvas.MaxSide {
		return canvas.Picture{Data: data, MIME: "image/png", Width: size.Width, Height: size.Height}, nil
	}
	img, err := decode(data)
	if err != nil {
		return canvas.Picture{}, err
	}
	return canvas.Fit(img, canvas.PNG)
}

func decode(data []byte) (image.Image, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && float64(size.Width)*float64(size.Height) > 200e6 {
		err = errors.New("it has over 200 million pixels")
	}
	var img image.Image
	if err == nil {
		img, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("the bridge's picture cannot be read: %w", err)
	}
	return img, nil
}

// illustrated returns a reply and its picture, or the reason why there is none.
func (t *tools) illustrated(ctx context.Context, reply any, route bridgeclient.Route) (mcpserver.Content, error) {
	picture, err := t.picture(ctx, route)
	if err != nil {
		return mcpserver.Content{mcpserver.JSON(reply), mcpserver.Text(fmt.Sprintf("(no picture: %v)", err))}, nil
	}
	return mcpserver.Content{mcpserver.JSON(reply), mcpserver.Image(picture)}, nil
}
