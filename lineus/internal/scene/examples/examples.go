// Package examples holds the scenes that agents start from, and the guide to their language.
package examples

import (
	"embed"
	"encoding/json"
	"strings"
)

var (
	//go:embed scenes/*.json
	scenes embed.FS
	// Guide explains the scene language.
	//go:embed guide.md
	Guide string
	// Photo is the portrait example's picture. Its source is in photo/NOTICE.txt.
	//go:embed photo/grace_hopper.jpg
	Photo []byte
)

// PhotoName stands for Photo wherever a scene takes an image.
const PhotoName = "example:portrait"

// Example names a scene and says what it teaches.
type Example struct {
	Name  string `json:"name"`
	About string `json:"about"`
}

// Get returns a scene's JSON.
func Get(name string) (scene []byte, found bool) {
	scene, err := scenes.ReadFile("scenes/" + name + ".json")
	return scene, err == nil
}

// List returns the examples, sorted by name.
func List() (all []Example) {
	const aboutLength = 300
	files, _ := scenes.ReadDir("scenes") // it is embedded
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".json")
		scene, _ := Get(name)
		var head struct {
			Comment string `json:"_comment"`
		}
		_ = json.Unmarshal(scene, &head) // a test compiles every one
		about := []rune(head.Comment)
		all = append(all, Example{name, string(about[:min(len(about), aboutLength)])})
	}
	return all
}
