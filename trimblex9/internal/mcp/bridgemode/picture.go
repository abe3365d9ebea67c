package bridgemode

import (
	"bytes"
	"context"
	"fmt"
	"image"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
)

func unreadable(err error) error {
	if err != nil {
		return fmt.Errorf("the bridge's picture cannot be read: %w", err)
	}
	return nil
}

// picture fetches a PNG, and shrinks one that clients would not take.
func (t *tools) picture(ctx context.Context, target bridgeclient.Route) (canvas.Picture, error) {
	data, err := t.slow.Bytes(ctx, target, nil)
	if err != nil {
		return canvas.Picture{}, err
	}
	file, err := canvas.Read(data)
	if err == nil {
		file, err = download.Show(ctx, file, canvas.PNG)
	}
	return file, unreadable(err)
}

// lightPicture is picture for one of a series, which stay in the agent's context for the whole visit.
func (t *tools) lightPicture(ctx context.Context, target bridgeclient.Route) (canvas.Picture, error) {
	const lightBytes, side, quality = 120_000, 1400, 75
	picture, err := t.picture(ctx, target)
	if err != nil || len(picture.Data) <= lightBytes {
		return picture, err
	}
	img, _, err := image.Decode(bytes.NewReader(picture.Data))
	if err != nil {
		return picture, unreadable(err)
	}
	return canvas.Fit(img, side, canvas.JPEG(quality)), nil
}

// illustrated returns a reply and its picture, or the reason why there is none.
func (t *tools) illustrated(ctx context.Context, reply any, target bridgeclient.Route) (mcpserver.Content, error) {
	picture, err := t.picture(ctx, target)
	if err != nil {
		return mcpserver.Content{mcpserver.JSON(reply), mcpserver.Text(fmt.Sprintf("(no picture: %v)", err))}, nil
	}
	return mcpserver.Content{mcpserver.JSON(reply), mcpserver.Image(picture)}, nil
}
