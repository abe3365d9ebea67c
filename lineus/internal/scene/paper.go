package scene

import (
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/paper"
)

// On returns a compiler that lays what it makes on this paper.
func (c *Compiler) On(o paper.Options) (*Compiler, error) {
	sheet, err := paper.New(o, c.Page, c.Reaches)
	on := *c
	on.Paper = sheet
	return &on, err
}

// room is where a shape goes that has no box.
func (c *Compiler) room() geom.Rect {
	if c.Paper == nil {
		return c.Page
	}
	return c.Paper.Room()
}

func (c *Compiler) leavesMargins(bounds geom.Rect) bool {
	return c.Paper != nil && !c.Paper.Keeps(bounds)
}

// refitted says what the paper did to a drawing that had a size and place of its own.
func refitted(m geom.Matrix) string {
	turned := ""
	if m.A == 0 {
		turned = " and given a quarter turn"
	}
	return fmt.Sprintf("The drawing left the paper's margins, so it was centred in them at %.0f%% of its size%s.",
		100*m.Stretch(), turned)
}
