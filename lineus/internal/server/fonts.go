package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
	"github.com/devicemcp/devicemcp/shared/schema"
)

type fontArgs struct {
	IncludeHershey bool `json:"include_hershey" default:"false" desc:"Also list the Hershey engraving faces, most of which retrace their stems."`
}

type fontList struct {
	Handwriting []handRow `json:"handwriting"`
	Recommended struct {
		Print   []string `json:"print"`
		Cursive []string `json:"cursive"`
	} `json:"recommended"`
	Notes   []string     `json:"notes"`
	Hershey *hersheyList `json:"hershey,omitempty"`
}

// JSONSchema is brief, since the list explains itself.
func (fontList) JSONSchema() *schema.Schema {
	return &schema.Schema{Type: "object", Properties: schema.Properties{}}
}

type handRow struct {
	Font         string  `json:"font"`
	Kind         string  `json:"kind"`
	File         string  `json:"file"`
	AtHand       bool    `json:"at_hand"`
	Passes       float64 `json:"passes_vs_human"`
	Aperture     float64 `json:"aperture_mm_at_5mm_cap"`
	TrueAperture float64 `json:"true_aperture_mm_at_5mm_cap"`
	Minimum      *int    `json:"strokes_for_minimum"`
	SmallText    string  `json:"small_text"`
}

type hersheyList struct {
	Distinct   int          `json:"distinct_faces"`
	Advertised int          `json:"advertised_names"`
	Fonts      []hersheyRow `json:"fonts"`
	Note       string       `json:"note"`
}

type hersheyRow struct {
	Font    string   `json:"font"`
	Aliases []string `json:"aliases"`
	Strokes int      `json:"strokes_for_sample"`
}

var fontNotes = []string{
	"The aperture is the narrowest opening of s, a, e, o and g, by the capital height that the file declares; " +
		"the true one is with capitals that really are 5 mm. A letter stays legible while that is over about 1.15 mm.",
	"Every face has Greek, Cyrillic and common symbols, from a plain spare face where it lacks its own.",
	"A face that is not at_hand is downloaded on first use.",
	"One user reports that casual lost its s on paper, and that brush and allure need capitals of about 8 mm.",
	"Fitted text takes its size from its longest line, not from the box's height. Set height to choose the size.",
	"The handwriting faces are by Sheldon B. Michaels, converted by Windell H. Oskay, " +
		"under the SIL Open Font License 1.1.",
}

func (t *tools) listFonts(_ context.Context, in fontArgs) (list fontList, err error) {
	const declaredCapital, safeAperture, marginalAperture = 500, 2.2, 1.6
	for _, hand := range font.Hands {
		row := handRow{
			Font:         hand.Name,
			Kind:         "print",
			File:         hand.File,
			AtHand:       t.compiler.Fonts.AtHand(hand),
			Passes:       hand.Passes,
			Aperture:     hand.Aperture,
			TrueAperture: drawing.Round(hand.Aperture*declaredCapital/hand.Capital, 2),
			SmallText:    "closes up",
		}
		if hand.Cursive {
			row.Kind = "cursive"
			row.Minimum = &hand.Minimum
		}
		if hand.Aperture >= safeAperture {
			row.SmallText = "safe"
		} else if hand.Aperture >= marginalAperture {
			row.SmallText = "marginal"
		}
		list.Handwriting = append(list.Handwriting, row)
	}
	slices.SortFunc(list.Handwriting, func(a, b handRow) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Aperture, a.Aperture))
	})
	list.Recommended.Print = []string{"neutral", "architect"}
	list.Recommended.Cursive = []string{"italienne", "cursive2"}
	list.Notes = fontNotes
	if in.IncludeHershey {
		list.Hershey = listHershey()
	}
	return list, err
}

func listHershey() *hersheyList {
	const sample = "Hamburgefons 123"
	list := &hersheyList{
		Note: "Faces that draw " + sample + " alike are aliases. futural is the default.",
	}
	rowOf := map[string]int{}
	for _, name := range font.Hershey() {
		strokes, _ := font.Set([]font.Line{{Text: sample, Face: font.HersheyAsFiled(name)}}, font.Layout{})
		if i, seen := rowOf[fmt.Sprint(strokes)]; seen {
			list.Fonts[i].Aliases = append(list.Fonts[i].Aliases, name)
		} else {
			rowOf[fmt.Sprint(strokes)] = len(list.Fonts)
			list.Fonts = append(list.Fonts, hersheyRow{Font: name, Strokes: len(strokes)})
		}
	}
	list.Distinct, list.Advertised = len(list.Fonts), len(font.Hershey())
	return list
}
