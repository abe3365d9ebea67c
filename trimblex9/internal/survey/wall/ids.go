package wall

import (
	"math"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Names remembers every id given out, so that none ever comes to mean another wall.
type Names []Name

// Name is where the wall with an id last was. Its id is "w" and its position, from 1.
type Name struct {
	Face    report.Face `json:"face"`
	Foliage bool        `json:"foliage,omitempty"`
	Now     string      `json:"now,omitempty"`  // the id of the present wall that it is, or is part of
	Lost    bool        `json:"lost,omitempty"` // its frame is gone, so the face means nothing
}

func id(i int) string { return "w" + strconv.Itoa(i+1) }

// Moved returns the names in a new frame, or retired if nothing links the two frames.
func (names Names) Moved(by geom.Pose, linked bool) Names {
	moved := slices.Clone(names)
	for i := range moved {
		moved[i].Face, moved[i].Lost = moved[i].Face.Moved(by), moved[i].Lost || !linked
	}
	return moved
}

// Resolve returns the present id of the wall that once had an id, or "".
func (names Names) Resolve(wallID string) string {
	for i, name := range names {
		if id(i) == wallID {
			return name.Now
		}
	}
	return ""
}

// Assign gives each wall the oldest id that lay on it, or a new one, and returns the names to remember.
func (names Names) Assign(walls []report.Wall) Names {
	names = slices.Clone(names)
	for i := range names {
		names[i].Now = ""
		if len(walls) == 0 || names[i].Lost {
			continue
		}
		old := names[i]
		w := &walls[0]
		for j := range walls {
			if old.overlap(walls[j]) > old.overlap(*w) {
				w = &walls[j]
			}
		}
		if old.overlap(*w) < min(old.Face.Length(), w.LengthM)/2 {
			continue
		}
		if w.WallID == "" {
			w.WallID, names[i].Face = id(i), w.Face()
		}
		names[i].Now = w.WallID
	}
	for i := range walls {
		if w := &walls[i]; w.WallID == "" {
			w.WallID = id(len(names))
			names = append(names, Name{Face: w.Face(), Foliage: w.Kind == report.Vegetation, Now: w.WallID})
		}
	}
	return names
}

// overlap returns the length that a wall shares with where the name was, on the same side.
func (n Name) overlap(w report.Wall) float64 {
	if n.Foliage != (w.Kind == report.Vegetation) {
		return 0
	}
	if n.Foliage { // a clump has no direction to speak of
		return (n.Face.Length()+w.LengthM)/2 - n.Face.At(n.Face.Length()/2).Dist(w.Face().At(w.LengthM/2))
	}
	start, end, ok := Project(w, n.Face)
	if !ok {
		return 0
	}
	return min(end, n.Face.Length()) - max(start, 0)
}

// Project returns where a wall's ends lie along a face, lowest first, if it is on the face's line, side and storey.
func Project(w report.Wall, face report.Face) (start, end float64, ok bool) {
	way := face.To.Sub(face.From).Unit()
	a, b := w.From.Sub(face.From).Dot(way), w.To.Sub(face.From).Dot(way)
	start, end = min(a, b), max(a, b)
	middle := face.At((max(start, 0) + min(end, face.Length())) / 2)
	outward := w.Face().Outward()
	inLine := outward.Dot(face.Outward()) > 0.98 && math.Abs(middle.Sub(w.From).Dot(outward)) <= nearLine
	return start, end, inLine && w.OnStoreyOf(face)
}
