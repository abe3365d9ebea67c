package perceive

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/match"
)

// Match is the words on screen that hold a query.
type Match struct {
	Text       string         `json:"text"`
	Line       string         `json:"line"`
	Region     desktop.Region `json:"region"`
	Center     desktop.Point  `json:"center"`
	Confidence float64        `json:"confidence"`
}

// Mode is how closely text must match.
type Mode int

// The modes. Each finds all that the one before it does.
const (
	Exact      Mode = iota
	IgnoreCase      // and nothing else
	Fuzzy           // also words of similarity 0.8, and ranks by similarity
)

// Find returns every place where the query stands, the most certain first.
func Find(lines []Line, query string, mode Mode) []Match {
	words := strings.Fields(query)
	query = strings.Join(words, " ")
	matches := []Match{}
	for _, line := range lines {
		found := line.holding(query, len(words), mode)
		if len(found) == 0 && mode == Fuzzy {
			found = line.resembling(query, len(words))
		}
		for _, part := range found {
			m := part.match()
			if mode == Fuzzy {
				m.Confidence *= match.Similarity(m.Text, query)
			}
			m.Line, m.Confidence = line.String(), math.Round(m.Confidence*1000)/1000
			matches = append(matches, m)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return matches
}

// holding returns each run of n words that contains query.
func (l Line) holding(query string, n int, mode Mode) (found []Line) {
	contains := match.Contains
	if mode == Exact {
		contains = strings.Contains
	}
	for i := 0; n > 0 && i+n <= len(l); i++ {
		if contains(l[i:i+n].String(), query) {
			found = append(found, l[i:i+n])
		}
	}
	return found
}

// resembling returns the run of words most like query, if one is like enough.
// Recognition can join or split words, so it tries runs of several lengths.
func (l Line) resembling(query string, n int) (found []Line) {
	const likeEnough = 0.8
	var best float64
	for i := range l {
		for end := i + 1; end <= len(l); end++ {
			text := l[i:end].String()
			if 2*len(text) > 3*len(query) && end-i > n {
				break
			}
			if score := match.Similarity(text, query); score >= likeEnough && score > best {
				found, best = []Line{l[i:end]}, score
			}
		}
	}
	return found
}

func (l Line) match() Match {
	m := Match{Text: l.String()}
	for _, w := range l {
		m.Region = m.Region.Union(w.Region)
		m.Confidence += w.Confidence / float64(len(l))
	}
	m.Center = m.Region.Center()
	return m
}

// String joins the words with spaces.
func (l Line) String() string {
	words := make([]string, len(l))
	for i, w := range l {
		words[i] = w.Text
	}
	return strings.Join(words, " ")
}
