package main

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
	"github.com/devicemcp/devicemcp/lineus/internal/source/testcard"
	"github.com/devicemcp/devicemcp/shared/cli"
)

type card struct {
	programs func(motion.Arm, *font.Face) []motion.Program
	reading  string
}

func cards() map[string]card {
	return map[string]card{
		"orientation": {
			func(a motion.Arm, _ *font.Face) []motion.Program {
				return []motion.Program{a.Compile(testcard.Orientation(a), a.Speed(nil))}
			},
			`This is the page's outline with an F. Seen from where you sit, the F should read normally at the top left.
  At the top right, mirrored:       switch LINEUS_FLIP_U (between 0 and 1)
  At the bottom left, upside down:  switch LINEUS_FLIP_V
  At the bottom right:              switch both
  On its side:                      switch LINEUS_SWAP, and draw this card again`,
		},
		"pen": {
			testcard.Pen,
			`Each row of dashes is drawn at the pen height beside it. Low numbers leave hooks at the ends; high ones skip.
Set LINEUS_PEN_DOWN_Z to the highest row that is whole right across the page.`,
		},
		"corners": {
			testcard.Corners,
			`Each row is drawn at the speed beside it. Set LINEUS_SPEED to the highest whose corners you like.
Then set LINEUS_BLEND_MM to the length of that row's rounding, so that previews match your arm.`,
		},
		"reach": {
			testcard.Reach,
			fmt.Sprintf(`This card needs paper 150 mm wide that goes 65 mm out from the page's near edge.
It has three groups of arcs, at radii %v from the inside out. Where the arm cannot reach, it lifts the pen and
the job may stop. Set LINEUS_R_MAX to the last radius that is whole in all three groups, less 50.`, testcard.Radii),
		},
	}
}

func calibrate(ctx context.Context, inv *invocation) error {
	args, s, err := begin(inv, 1, 1)
	if err != nil {
		return err
	}
	c, known := cards()[args[0]]
	if !known {
		return cli.Usagef("there is no card %q", args[0])
	}
	if args[0] == "reach" {
		s.Arm.RMax = testcard.MakersReach
	}
	face, err := s.Compiler().Fonts.Face(ctx, font.Default)
	if err != nil {
		return err
	}
	fmt.Fprintln(inv.Stdout, c.reading)
	return atArm(ctx, inv, s, func(d desk) error {
		for _, program := range c.programs(s.Arm, face) {
			if err := d.draw(ctx, jobs.Work{{Program: program}}, string(plan.AsIs), jobs.AnyPaper); err != nil {
				return err
			}
		}
		return nil
	})
}
