package perceive

import (
	"context"
	"fmt"
	"image/color"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// marks are the controls that are numbered in a picture, from 1.
type marks []desktop.Element

const maxMarks = 150

func (o *Observer) marksIn(ctx context.Context, request ShotRequest) (marks, error) {
	w, err := o.WindowOrFocused(ctx, request.Marked)
	if err != nil || w.Withheld {
		return nil, err
	}
	tree, err := o.captioned(ctx, w.App, w.limits(searchLimits))
	if err != nil {
		return nil, err
	}
	found := tree.Root.All(func(e desktop.Element) bool {
		wraps := e.Role == desktop.RoleButton && len(e.Children) > 0 && e.Children[0].Role == desktop.RoleButton
		shown := !e.Region.Empty() && request.Region.Contains(e.Region.Center())
		return outline.Control(e) && !e.Disabled && shown && !wraps
	})
	return found[:min(len(found), maxMarks)], nil
}

// String has a line for each mark, with its ref.
func (m marks) String() string {
	lines := make([]string, len(m))
	for i, e := range m {
		lines[i] = fmt.Sprintf("%d [%s] %s", i+1, e.Ref, outline.Label(e))
	}
	return strings.Join(lines, "\n")
}

var markColour = color.RGBA{R: 214, G: 0, B: 96, A: 255}

// draw boxes and numbers the marks, large enough to be read once the picture's
// longer side is cut to longest pixels.
func (m marks) draw(f desktop.Frame, longest float64) {
	unit := max(1, float64(max(f.Image.Rect.Dx(), f.Image.Rect.Dy()))/longest) // pixels that become one
	c := canvas.On(f.Image)
	font := canvas.Font{Size: 11 * unit, Bold: true, Color: color.White}
	for i, e := range m {
		px := f.Pixels(e.Region)
		x, y := float64(px.Min.X), float64(px.Min.Y)
		box := canvas.Rect(x, y, float64(px.Dx()), float64(px.Dy()))
		c.Stroke(canvas.Pen{Width: unit, Color: markColour}, append(box, box[0]))

		number := strconv.Itoa(i + 1)
		width, height := c.TextWidth(font, number)+4*unit, 13*unit
		top := max(0, y-height/2)
		c.Fill(markColour, canvas.Rect(x, top, width, height))
		c.Text(font, canvas.Point{X: x + 2*unit, Y: top + height - 2.5*unit}, number)
	}
}
