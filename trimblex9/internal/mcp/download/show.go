package download

import (
	"context"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// maxPixels is above the whole grid of the densest mode.
const maxPixels = 200_000_000

// Show returns a downloaded picture as clients take it. Decoding it counts against the memory budget.
func Show(ctx context.Context, file canvas.Picture, encoders ...canvas.Encoder) (canvas.Picture, error) {
	const bytesPerPixel = 4
	release, err := budget.Take(ctx, bytesPerPixel*int64(file.Width)*int64(file.Height))
	if err != nil {
		return canvas.Picture{}, err
	}
	defer release()
	return file.Show(maxPixels, encoders...)
}
