package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/source/doodle"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
	"github.com/devicemcp/devicemcp/shared/cli"
)

func fetch(ctx context.Context, inv *invocation) error {
	_, s, err := begin(inv, 0, 0)
	if err != nil {
		return err
	}
	c, categories := s.Compiler(), slices.Sorted(maps.Keys(doodle.Curated()))
	bar, total := cli.NewBar(inv.Stderr), float64(len(font.Hands)+len(categories))
	// Fonts and doodles come from different places, so one failing does not stop the other.
	var fontErr, doodleErr error
	for i := 0; i < len(font.Hands) && fontErr == nil; i++ {
		bar.Set(float64(i), total, font.Hands[i].Name)
		_, fontErr = c.Fonts.Face(ctx, font.Hands[i].Name)
	}
	for i := 0; i < len(categories) && doodleErr == nil; i++ {
		bar.Set(float64(len(font.Hands)+i), total, categories[i])
		_, doodleErr = c.Doodles.Get(ctx, categories[i], "auto")
	}
	bar.Clear()

	faces := 0
	for _, hand := range font.Hands {
		if c.Fonts.AtHand(hand) {
			faces++
		}
	}
	bundled := len(c.Doodles.Bundled())
	fmt.Fprintf(inv.Stdout, "%d of %d handwriting faces and %d of %d curated doodle categories work offline.\n",
		faces, len(font.Hands), bundled, len(categories))
	if err := errors.Join(fontErr, doodleErr); err != nil {
		return err
	}
	if float64(faces+bundled) < total {
		return fmt.Errorf("the downloads could not be kept in %s; set LINEUS_CACHE to a folder that can be written", s.Cache)
	}
	return nil
}
