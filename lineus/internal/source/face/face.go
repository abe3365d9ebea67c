// Package face finds where faces are in a photo, so that a portrait can be framed. It does not say whose they are.
//
// It slides a boosted cascade of light-and-dark patterns (Viola and Jones) over
// the picture at many sizes. The cascades are OpenCV's: Rainer Lienhart's for faces
// from the front and David Bradley's for profiles. Their licence is in the data folder.
package face

import (
	"cmp"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Face is a square from the brows to about the chin.
type Face struct {
	Centre geom.Point
	Side   float64
	Hits   int // windows that agree on it
}

const (
	// Sizes are shares of the side of a square of the picture's area.
	smallest        = 1.0 / 11
	smallestTilted  = 1.0 / 8
	smallestProfile = 1.0 / 6
	large           = 0.4

	sizeStep = 1.12
	// border lets a face that fills the picture be seen whole, as a share of the shorter side.
	border = 0.15

	// Chance patterns get a few hits. A small face needs more than a large one,
	// since there are more places for it; one beside a sure face needs fewer.
	sureHits, tiltedHits, companionHits, largeHits = 11, 11, 6, 3
)

func (f Face) overlaps(other Face) bool {
	return f.Centre.Dist(other.Centre) < max(f.Side, other.Side)/2
}

// Sure reports whether chance is unlikely to have made the face.
func (f Face) Sure() bool { return f.Hits >= sureHits }

// Find returns the faces in a picture, the surest first.
func Find(img *image.NRGBA) []Face {
	side := math.Sqrt(float64(img.Rect.Dx() * img.Rect.Dy()))
	var upright []Face
	var searching sync.WaitGroup
	searching.Go(func() { upright = search(img, pose{cascade: frontal}, sizes{smallest * side, math.Inf(1)}) })
	tilted := searchAll(img, sizes{smallestTilted * side, math.Inf(1)}, leaning...)
	searching.Wait()

	faces := fromTheFront(upright, tilted, side)
	if len(faces) == 0 {
		faces = merged(searchAll(img, sizes{smallestProfile * side, math.Inf(1)}, inProfile...))
		faces = slices.DeleteFunc(faces, func(f Face) bool { return !f.Sure() })
	}
	if len(faces) == 0 {
		return nil
	}
	slices.SortStableFunc(faces, surestFirst)
	faces = append(faces[:1], slices.DeleteFunc(faces[1:], func(f Face) bool { return f.Hits < companionHits })...)
	if !faces[0].Sure() {
		return faces
	}
	return withCompanions(img, faces, append(upright, tilted...))
}

func surestFirst(a, b Face) int { return cmp.Compare(b.Hits, a.Hits) }

// fromTheFront weighs the upright and tilted finds in a picture with this side. It gives none unless one is likely.
func fromTheFront(upright, tilted []Face, side float64) []Face {
	chance := func(f Face) bool { return f.Hits < largeHits }
	upright = slices.DeleteFunc(slices.Clone(upright), chance)
	tilted = slices.DeleteFunc(slices.Clone(tilted), chance)
	// A face that is seen upright keeps that place and size.
	tilted = slices.DeleteFunc(merged(tilted), func(f Face) bool {
		weak := f.Hits < companionHits || f.Hits < tiltedHits && f.Side < large*side
		return weak || slices.ContainsFunc(upright, func(other Face) bool {
			return other.Hits >= companionHits && other.overlaps(f)
		})
	})
	faces := merged(append(upright, tilted...))
	if slices.ContainsFunc(faces, Face.Sure) {
		return faces
	}
	return slices.DeleteFunc(faces, func(f Face) bool { return f.Side < large*side })
}

// merged averages the hits that are on one face, and drops a face that lies within a surer one.
func merged(hits []Face) (faces []Face) {
	const sameSpot, sameSize = 0.3, 1.6
	for _, hit := range hits {
		i := slices.IndexFunc(faces, func(f Face) bool {
			lesser := min(f.Side, hit.Side)
			return f.Centre.Dist(hit.Centre) < sameSpot*lesser && max(f.Side, hit.Side) < sameSize*lesser
		})
		if i < 0 {
			faces = append(faces, hit)
			continue
		}
		f := &faces[i]
		f.Hits += hit.Hits
		share := float64(hit.Hits) / float64(f.Hits)
		f.Centre = f.Centre.Lerp(hit.Centre, share)
		f.Side += share * (hit.Side - f.Side)
	}
	all := slices.Clone(faces)
	return slices.DeleteFunc(faces, func(f Face) bool {
		return slices.ContainsFunc(all, func(other Face) bool {
			return other.Hits > f.Hits && other.overlaps(f)
		})
	})
}
