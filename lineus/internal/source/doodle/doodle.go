// Package doodle offers drawings from the Quick, Draw! dataset by Google, Inc.
// (CC BY 4.0). They are downloaded on first use and then cached.
package doodle

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/devicemcp/devicemcp/lineus/internal/source/download"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

var (
	//go:embed categories.txt
	categoryList string
	//go:embed curated-keys.json
	curatedList []byte
)

const (
	rankingVersion = "v1"
	curatedBytes   = 32 << 10 // every curated drawing lies this near the start of its file
)

// Categories returns the dataset's category names.
func Categories() []string {
	return strings.Split(strings.Join(strings.Fields(categoryList), " "), ", ")
}

// Curated returns the keys of the model-picked drawings, by category, best first.
var Curated = sync.OnceValue(func() (keys map[string][]string) {
	if err := json.Unmarshal(curatedList, &keys); err != nil {
		panic(err)
	}
	return keys
})

// Library finds drawings.
type Library struct {
	Cache string // the folder for downloads
	URL   string // where the category files are
	Bytes int    // how much of one to rank
}

// Set is a category's candidates, best first.
type Set struct {
	Drawings []Drawing
	Curated  bool
}

// Get returns a category's drawings. source is "auto" (curated if there are
// any), "bundled" (curated and already cached) or "web" (ranked by rule).
func (l Library) Get(ctx context.Context, category, source string) (Set, error) {
	source = strings.ToLower(source)
	if !slices.Contains([]string{"", "auto", "bundled", "web"}, source) {
		return Set{}, fmt.Errorf("source is %.20q, and must be auto, bundled or web", source)
	}
	if !slices.Contains(Categories(), category) {
		return Set{}, fmt.Errorf(
			"there is no doodle category %.40q%s; the doodles tool lists them all",
			category,
			suggest.Hint(category, Categories()),
		)
	}
	keys := Curated()[category]
	set := Set{Curated: len(keys) > 0 && source != "web"}
	path, limit := l.path(category, set.Curated), l.Bytes
	set.Drawings = readCache(path)
	if source == "bundled" && (!set.Curated || set.Drawings == nil) {
		return set, fmt.Errorf("%s is not bundled; use source auto, or run `lineus-mcp fetch`; %s", category, l.atHand())
	} else if set.Drawings != nil {
		return set, nil
	}

	if set.Curated {
		limit = curatedBytes
	}
	data, err := download.Head(ctx, strings.TrimSuffix(l.URL, "/")+"/"+url.PathEscape(category)+".ndjson", limit)
	if err != nil {
		return set, fmt.Errorf("the %s doodles could not be downloaded (%w); %s", category, err, l.atHand())
	}
	if set.Curated {
		set.Drawings = pick(readRecords(data, category), keys)
	} else {
		set.Drawings = rank(readRecords(data, category))
	}
	if len(set.Drawings) == 0 {
		return set, fmt.Errorf(
			"the file that came for %s lacks usable drawings; check LINEUS_QD_URL and LINEUS_QD_BYTES; %s",
			category,
			l.atHand(),
		)
	}
	data, err = json.Marshal(set.Drawings)
	if err == nil {
		_ = filedir.WriteFile(path, data, 0o644) // without a cache they are only fetched again
	}
	return set, err
}

// Bundled counts the curated drawings that work offline, by category.
func (l Library) Bundled() map[string]int {
	counts := map[string]int{}
	for category := range Curated() {
		if n := len(readCache(l.path(category, true))); n > 0 {
			counts[category] = n
		}
	}
	return counts
}

func (l Library) atHand() string {
	if names := slices.Sorted(maps.Keys(l.Bundled())); len(names) > 0 {
		return "these bundled categories work offline: " + strings.Join(names, ", ")
	}
	return "no category is bundled yet"
}

func (l Library) path(category string, curated bool) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, category)
	kind := fmt.Sprint(l.Bytes)
	if curated {
		kind = "curated"
	}
	return filepath.Join(l.Cache, "quickdraw", name+"."+rankingVersion+"."+kind+".json")
}

// readCache returns nil for a file that is missing or damaged.
func readCache(path string) (drawings []Drawing) {
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &drawings) != nil || len(drawings) == 0 ||
		slices.ContainsFunc(drawings, Drawing.damaged) {
		return nil
	}
	return drawings
}
