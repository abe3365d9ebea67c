package gauge

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/plumb"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

func (s Survey) plumb(ctx context.Context, r Request) (finding, error) {
	face, err := s.face(r)
	if err != nil {
		return finding{}, err
	}
	if err := wall.CheckFace(face); err != nil {
		return finding{}, refuse("%v", err)
	}
	if why := s.noVertical(r); why != "" {
		return finding{}, refuse("plumb cannot be judged: %s", why)
	}
	stations := s.near(face.From, face.To, 0)
	inputs, err := parallel.Map(ctx, len(stations), func(i int) (survey.Input, error) {
		prepared, err := s.Prepared(ctx, stations[i].ScanID)
		in := survey.Input{Number: stations[i].Station, ScanID: stations[i].ScanID, Station: prepared, Levelled: r.Levelled}
		return in, err
	})
	if err != nil {
		return finding{}, err
	}
	site := survey.NewSite(&survey.State{Registration: s.Registration}, inputs)
	if seen, err := site.Cover(face); err == nil && face.ZM == nil && seen.Face.ZM != nil {
		return finding{}, refuse("walls of several storeys stand on that line; give the points a height, or name the wall")
	}
	question := plumb.Question{Face: face}
	if r.ToleranceMM > 0 {
		question.Tolerance = &report.Tolerance{Words: "as asked", Steps: []report.Step{{MM: r.ToleranceMM}}}
	}
	result, err := site.Plumb(ctx, question, s.Open)
	if err != nil {
		return finding{}, err
	}
	reply := result.Report
	if result.Evidence == nil {
		if reply.Reason == "settling" {
			reply.Reason = "it needs two stations that each see the wall, and that agree within 2 mm"
		}
		if seen := longestSeen(reply); len(reply.Unseen) > 0 && seen.Length() > 0 {
			const text = ". The longest stretch that was seen is %.1f m, from %s to %s"
			reply.Reason += fmt.Sprintf(text, seen.Length(), place(seen.From), place(seen.To))
		}
		return finding{}, refuse("plumb cannot be judged: %s", reply.Reason)
	}
	f := finding{panels: []image.Image{result.Evidence}, marks: []geom.XY{face.From, face.To}}
	f.Plumb = &reply
	f.Stations = reply.Stations
	a := reply.Answer
	if a == nil {
		f.Title = "Plumb cannot be judged"
		f.Checks = []report.Check{{Name: "one_plane", Detail: reply.Reason}}
		return f, nil
	}
	f.Title = fmt.Sprintf("Out of plumb by %.1f ± %.1f mm over %.2f m", math.Abs(a.OutOfPlumbMM), a.UncertaintyMM, a.OverM)
	f.Notes = []string{
		fmt.Sprintf("The wall from %s to %s is flat to %.1f mm RMS.", place(face.From), place(face.To), a.FlatRMSMM),
	}
	f.Notes = append(f.Notes, s.vouching(f.Stations)...)
	if a.Leans != "" {
		f.Notes = append(f.Notes, "Its top leans "+a.Leans+".")
	}
	if a.AllowedMM != nil {
		f.Checks = []report.Check{toleranceCheck(math.Abs(a.OutOfPlumbMM), *a.AllowedMM, "out of plumb")}
	}
	return f, nil
}

// noVertical says why no station shows the vertical, or "" if one does.
func (s Survey) noVertical(r Request) string {
	shown := func(vouched bool) bool {
		return slices.ContainsFunc(s.trusted(), func(st report.Station) bool { return st.ShowsTheVertical(vouched) })
	}
	switch {
	case shown(r.Levelled):
		return ""
	case shown(true):
		return "the files do not say that the scans were levelled; " +
			"if whoever scanned says that a compensator levelled each, repeat this with levelled"
	}
	return "nothing shows that the scans were levelled, as they do not stand parallel and upright"
}

// vouching returns a note if none of some stations says itself that it was levelled.
func (s Survey) vouching(used []int) []string {
	for _, st := range s.trusted() {
		if st.Level == report.LevelKnown && slices.Contains(used, st.Station) {
			return nil
		}
	}
	return []string{"This rests on the asker's word that the scans were levelled."}
}

// longestSeen returns the longest part of a face between its unseen stretches, which are in order.
func longestSeen(reply report.Plumb) (longest report.Face) {
	from := reply.Face.From
	for _, unseen := range append(slices.Clip(reply.Unseen), report.Stretch{From: reply.Face.To}) {
		if from.Dist(unseen.From) > max(longest.Length(), minLength) {
			longest = report.Face{From: from, To: unseen.From}
		}
		from = unseen.To
	}
	return longest
}
