package scannersim

import (
	"encoding/json"
	"math"
	"net/http"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func readControl(w http.ResponseWriter, r *http.Request, v any) bool {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(v)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

// controlTripod takes {"x", "y"} in the world's metres, and optionally
// "height_m" above the ground and "heading_deg". It answers with the true pose.
func (s *Sim) controlTripod(w http.ResponseWriter, r *http.Request) {
	var to struct {
		X, Y       float64
		HeightM    *float64 `json:"height_m"`
		HeadingDeg *float64 `json:"heading_deg"`
	}
	if !readControl(w, r, &to) {
		return
	}
	at := geom.XY{to.X, to.Y}
	tripod := s.World().Stand(at, math.Float64bits(to.X)^math.Float64bits(to.Y)>>1)
	if to.HeightM != nil {
		tripod.Pose.Shift.Z = s.World().Slope.Dot(at) + *to.HeightM
	}
	if to.HeadingDeg != nil {
		tripod.Pose.Turn = *to.HeadingDeg * geom.Degree
	}
	s.MoveTripod(tripod)
	ok(tripod.Pose).send(w, Conditions{})
}

// controlConditions takes some fields of Conditions, and answers with all of them.
func (s *Sim) controlConditions(w http.ResponseWriter, r *http.Request) {
	if conditions, _ := s.now(); readControl(w, r, &conditions) {
		s.Set(func(c *Conditions) { *c = conditions })
		ok(conditions).send(w, Conditions{})
	}
}
