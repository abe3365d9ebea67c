// Package font sets text in single-line faces: the Hershey fonts and Evil Mad
// Scientist's handwriting. The data's licences are in the data folder.
package font

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/download"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

//go:embed data/ems/*.svg data/hershey/*.jhf
var embedded embed.FS

// Default is the face used when none is named.
const Default = "futural"

const (
	maxFontBytes = 1 << 20
	unitsPerEm   = 1000 // in the handwriting files
)

var publishers = []string{
	"https://gitlab.com/oskay/svg-fonts/-/raw/master/fonts/EMS",
	"https://raw.githubusercontent.com/tobiaszimmer/ofxHersheyFont/" +
		"330a5f25e299a72eefc0a9ced884a34fbdb2da0c/svg-fonts/fonts/EMS",
}

// Library loads faces on first use. It is safe for concurrent use.
type Library struct {
	Cache  string  // the folder for downloads
	URL    string  // replaces the publishers' addresses
	JoinEm float64 // cursive letters join across a gap of up to this many ems

	loaded sync.Map
}

// Face returns a face by name, in any letter case, downloading it if need be.
func (l *Library) Face(ctx context.Context, name string) (*Face, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if face, done := l.loaded.Load(name); done {
		return face.(*Face), nil
	}
	face, err := l.load(ctx, name)
	if err == nil {
		l.loaded.Store(name, face)
	}
	return face, err
}

func (l *Library) load(ctx context.Context, name string) (*Face, error) {
	if face := loadHershey(name); face != nil {
		return face, nil
	}
	i := slices.IndexFunc(Hands, func(hand Hand) bool { return hand.Name == name })
	if i < 0 {
		hint := suggest.Hint(name, append(handNames(func(Hand) bool { return true }), Hershey()...))
		return nil, fmt.Errorf("there is no font %.40q%s; list_fonts lists them, or name an .svg font's file", name, hint)
	}
	hand := Hands[i]
	data, err := l.data(ctx, hand)
	if err != nil {
		return nil, fmt.Errorf("the font %s could not be downloaded (%s); at hand are %s and the Hershey faces",
			name, strings.ReplaceAll(err.Error(), "\n", "; "), strings.Join(handNames(l.AtHand), ", "))
	}
	face, err := Read(name, data)
	if err != nil {
		return nil, err
	}
	if name != "osmotron" { // its corners are cut on purpose
		face.smooth()
	}
	if hand.Cursive {
		face.weld = l.JoinEm * unitsPerEm / face.unit
	}
	return face, nil
}

func handNames(wanted func(Hand) bool) (names []string) {
	for _, hand := range Hands {
		if wanted(hand) {
			names = append(names, hand.Name)
		}
	}
	return names
}

func (l *Library) data(ctx context.Context, hand Hand) ([]byte, error) {
	if data, found := l.local(hand); found {
		return data, nil
	}
	return l.fetch(ctx, hand)
}

// AtHand reports whether a face works without the network.
func (l *Library) AtHand(hand Hand) bool {
	_, found := l.local(hand)
	return found
}

func (l *Library) path(hand Hand) string { return filepath.Join(l.Cache, "fonts", hand.File+".svg") }

func (l *Library) local(hand Hand) ([]byte, bool) {
	if data, err := embedded.ReadFile("data/ems/" + hand.File + ".svg"); err == nil {
		return data, true
	}
	data, err := os.ReadFile(l.path(hand))
	return data, err == nil && hand.matches(data)
}

func (h Hand) matches(data []byte) bool { return fmt.Sprintf("%x", sha256.Sum256(data)) == h.sha256 }

func (l *Library) fetch(ctx context.Context, hand Hand) ([]byte, error) {
	bases := publishers
	if l.URL != "" {
		bases = []string{strings.TrimSuffix(l.URL, "/")}
	}
	var failures error
	for _, base := range bases {
		data, err := download.Head(ctx, base+"/"+hand.File+".svg", maxFontBytes)
		if err == nil && hand.matches(data) {
			_ = filedir.WriteFile(l.path(hand), data, 0o644) // without a cache it is only fetched again
			return data, nil
		} else if err == nil {
			err = errors.New("the file that came has the wrong checksum")
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}

// Neutral returns a character of the embedded face that stands in for any other typeface.
func (l *Library) Neutral(char rune) (svg.Glyph, bool) {
	face, err := l.Face(context.Background(), "neutral")
	if err != nil {
		return svg.Glyph{}, false
	}
	const tolerance = 0.003 // capitals; the size of an SVG's text is not known here, and is mostly small
	g, has := face.Glyph(char)
	g.Strokes = slices.Clone(g.Strokes)
	for i, s := range g.Strokes {
		g.Strokes[i] = geom.Simplify(s, tolerance)
	}
	return g, has
}
