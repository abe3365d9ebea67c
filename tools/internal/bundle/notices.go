package bundle

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// goPackage is what `go list` says of a package in the binary.
type goPackage struct {
	ImportPath, Dir string
	EmbedFiles      []string
	Module          *struct{ Path, Version, Dir string }
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|sqlite-license)([-._].*)?$`)

// notices gathers the licences of Go, of every module linked in, and of the
// data that the packages embed.
func (r Release) notices(p product.Platform) ([]byte, error) {
	toolchain := product.Toolchain(r.Root, p)
	goroot, err := toolchain.Run("go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	listing, err := toolchain.Run("go", "list", "-deps", "-json=ImportPath,Dir,EmbedFiles,Module", "./"+r.Server.Command())
	if err != nil {
		return nil, err
	}
	found := licences{"Go": filepath.Join(goroot, "LICENSE")}
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var pkg goPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		if err := found.add(pkg); err != nil {
			return nil, err
		}
	}
	return found.text(r.Server.Binary())
}

// licences are paths by title.
type licences map[string]string

func (l licences) add(pkg goPackage) error {
	if pkg.Module == nil {
		return nil
	}
	if strings.HasPrefix(pkg.ImportPath, "golang.org/x/image/font/gofont/") {
		l["The Go fonts"] = filepath.Join(pkg.Dir, "..", "ttfs", "README")
	}
	if !strings.HasPrefix(pkg.Module.Path, product.Repository) {
		if !l.addFolder(pkg.Module.Path+" "+pkg.Module.Version, pkg.Module.Dir) {
			return fmt.Errorf("the module %s has no licence file", pkg.Module.Path)
		}
	}
	for _, file := range append(pkg.EmbedFiles, "package") {
		folder := filepath.Dir(filepath.Join(pkg.Dir, file))
		if folder != pkg.Module.Dir {
			l.addFolder(pkg.Module.Path+filepath.ToSlash(strings.TrimPrefix(folder, pkg.Module.Dir)), folder)
		}
	}
	return nil
}

func (l licences) addFolder(title, dir string) (found bool) {
	entries, _ := os.ReadDir(dir) // `go list` has just read it
	for _, entry := range entries {
		if !entry.IsDir() && licenceName.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go" {
			l[title+", "+entry.Name()], found = filepath.Join(dir, entry.Name()), true
		}
	}
	return found
}

func (l licences) text(program string) ([]byte, error) {
	texts := files{}
	for title, path := range l {
		var err error
		texts[title], err = os.ReadFile(path)
		if err != nil {
			return nil, err
		}
	}
	out := fmt.Appendf(nil, "%s contains the work of others, under these terms.\n", program)
	for _, title := range texts.names() {
		out = fmt.Appendf(out, "\n%s\n%s\n\n%s", strings.Repeat("=", 79), title, texts[title])
	}
	return out, nil
}
