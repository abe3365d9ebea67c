package recipe

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

//go:embed builtin/window-measurement.toml
var windowMeasurement []byte

const maxFileBytes = 1 << 20

// Book is the built-in recipe and those of a folder, which is read afresh each time.
// A file with the built-in recipe's id replaces it.
type Book struct {
	Dir string
	// Skipped is told once of each fault that keeps a file out.
	Skipped func(fault string)

	reported sync.Map
}

// List returns the recipes in the order of their ids.
func (b *Book) List() ([]api.Recipe, error) {
	recipes, _, err := b.read()
	list := slices.Collect(maps.Values(recipes))
	slices.SortFunc(list, func(p, q api.Recipe) int { return strings.Compare(p.RecipeID, q.RecipeID) })
	return list, err
}

// Get returns one recipe. If it is missing, the hint names the files that were skipped.
func (b *Book) Get(id string) (api.Recipe, error) {
	recipes, faults, err := b.read()
	r, ok := recipes[id]
	if err == nil && !ok {
		known := "Known: " + strings.Join(slices.Sorted(maps.Keys(recipes)), ", ")
		err = api.NoSuch("recipe", id).WithHint(strings.Join(append([]string{known}, faults...), ". "))
	}
	return r, err
}

func (b *Book) read() (recipes map[string]api.Recipe, faults []string, err error) {
	entries, err := os.ReadDir(b.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	recipes = map[string]api.Recipe{}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".toml") && !strings.HasPrefix(name, ".") {
			if err := add(recipes, filepath.Join(b.Dir, name)); err != nil {
				faults = append(faults, fmt.Sprintf("Skipped the recipe file %s: %v", name, err))
			}
		}
	}
	for _, fault := range faults {
		if _, before := b.reported.LoadOrStore(fault, true); !before {
			b.Skipped(fault)
		}
	}
	builtIn, err := Parse(windowMeasurement)
	if _, replaced := recipes[builtIn.RecipeID]; !replaced {
		recipes[builtIn.RecipeID] = builtIn
	}
	return recipes, faults, err
}

func add(recipes map[string]api.Recipe, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return errors.New("it must be a regular file of at most 1 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	r, err := Parse(data)
	if err != nil {
		return err
	}
	if _, taken := recipes[r.RecipeID]; taken {
		return fmt.Errorf("an earlier file has the id %q", r.RecipeID)
	}
	recipes[r.RecipeID] = r
	return nil
}
