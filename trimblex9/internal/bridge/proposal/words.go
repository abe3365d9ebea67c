package proposal

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

var (
	wordOrStop = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\p{L}']+|[.,;:!?]`) })
	direction  = sync.OnceValue(func() *regexp.Regexp {
		const (
			compass  = `(north|south|east|west)+(ern|erly|wards?|bound)?(most)?`
			facing   = `(left|right)(most|wards?|hand)?|(anti|counter)?clockwise`
			initials = `[NSEW]?[NS][EW]`
		)
		return regexp.MustCompile(`^((?i:` + compass + `|` + facing + `)|` + initials + `)$`)
	})
)

// checkDirections refuses words that depend on a compass, or on which way the person happens to face.
func checkDirections(field, text string) error {
	words := slices.Concat([]string{""}, wordOrStop().FindAllString(text, -1), []string{""})
	for i := 1; i < len(words)-1; i++ {
		word := strings.Trim(words[i], "'")
		if direction().MatchString(word) &&
			!otherSense(strings.ToLower(words[i-1]), strings.ToLower(word), strings.ToLower(words[i+1])) {
			return api.InvalidRequest.Errorf("%s says %q, which a person on site cannot rely on", field, word).
				WithHint("Give the way by landmarks and station numbers.")
		}
	}
	return nil
}

// otherSense recognises "right beside the gate", "a right angle" and "where you left the bag".
func otherSense(before, word, after string) bool {
	among := func(w, list string) bool { return slices.Contains(strings.Fields(list), w) }
	switch word {
	case "right":
		asDirection := among(
			before,
			"the your its their to turn turning go going bear veer head keep walk move step then far hard slightly",
		)
		return among(after, "angle angles") || !asDirection && among(after,
			"beside next by behind in under underneath beneath against at up on between here there outside inside "+
				"below above where before after opposite across near away over past")
	case "left":
		return among(before, "i we you they has have was were is are") && !among(after, "of from")
	}
	return false
}
