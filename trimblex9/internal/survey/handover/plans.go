package handover

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/sheet"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// StoreyMapFile is the minimap of one storey of several.
func StoreyMapFile(storey int) string { return fmt.Sprintf("minimap-%d.png", storey) }

func storeyPlanFile(storey int) string { return fmt.Sprintf("plan-%d.png", storey) }

// PlanFiles lists the names that the plans of so many storeys may have.
func PlanFiles(storeys int) []string {
	var names []string
	sheets := []string{sheet.SiteName}
	for storey := 1; storey <= storeys; storey++ {
		names = append(names, StoreyMapFile(storey), storeyPlanFile(storey))
		sheets = append(sheets, sheet.StoreyName(storey))
	}
	for _, name := range sheets {
		names = append(names, name+".pdf", name+".png", name+".dxf")
	}
	return names
}

// floorPlan writes it in the coordinates of the clouds, with a sheet for each storey and one for the outdoors.
func (w *writing) floorPlan(ctx context.Context) error {
	w.Progress("drawing the floor plan", 0)
	options := sheet.Options{Title: w.Title, Date: w.Made, Imperial: w.Imperial, OnMap: w.System != nil}
	frame := w.Registration.Frame
	var toControl geom.Pose
	if fit := w.Registration.Control; fit != nil {
		toControl = fit.Matrix.Pose()
		frame = "the control's coordinates: x east, y north, z height, in metres"
		options.OnMap = true
	}
	plan, err := w.Site.FloorPlan(ctx, toControl, func(number int) station.Source { return station.Of(w.Scans[number]) })
	if err != nil {
		return err
	}
	plan.Frame = frame
	w.FloorPlan = plan
	text, err := json.MarshalIndent(plan, "", "  ")
	if err != nil {
		return err
	}
	err = w.putBytes(FloorPlanFile, append(text, '\n'))
	sheets := sheet.Storeys(plan, options)
	if len(plan.Outdoors) > 0 {
		sheets = append(sheets, sheet.Site(w.Registration, w.Site.Layout(), toControl, options))
	}
	for _, s := range sheets {
		err = cmp.Or(err, ctx.Err(), w.putSheet(s))
	}
	return err
}

func (w *writing) putSheet(s *sheet.Sheet) error {
	picture := s.PNG().Data
	w.plans = append(w.plans, Picture{fmt.Sprintf("%s. %s.pdf prints to scale.", s.Caption, s.Name), picture})
	return cmp.Or(
		w.putBytes(s.Name+".pdf", s.PDF()),
		w.putBytes(s.Name+".png", picture),
		w.putBytes(s.Name+".dxf", s.DXF()),
	)
}

// storeyMaps writes a minimap and a plan of each storey, if there are several, and puts the minimaps in the report.
func (w *writing) storeyMaps() error {
	const caption = "Where the stations stood"
	if w.Site.Storeys() < 2 {
		w.plans = append(w.plans, Picture{caption, w.Minimap.Data})
		return nil
	}
	one := *w.Site
	for one.Storey = 1; one.Storey <= one.Storeys(); one.Storey++ {
		picture := canvas.Fit(one.Minimap(w.Targets).Image(), canvas.MaxSide, canvas.PNG).Data
		w.plans = append(w.plans, Picture{fmt.Sprintf("%s on storey %d", caption, one.Storey), picture})
		points := canvas.PNG(one.Plan(w.Targets)).Data
		err := cmp.Or(w.putBytes(StoreyMapFile(one.Storey), picture), w.putBytes(storeyPlanFile(one.Storey), points))
		if err != nil {
			return err
		}
	}
	return nil
}
