package bundle

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// addManual adds the server's pages and extra files.
func (r Release) addManual(content files) error {
	folder := os.DirFS(filepath.Join(r.Root, r.Server.Name))
	for _, top := range append([]string{"README.md", "CHANGELOG.md", "docs"}, r.Server.Extras...) {
		err := fs.WalkDir(folder, top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				content[name], err = fs.ReadFile(folder, name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	for name := range content {
		if path.Ext(name) == ".md" {
			content[name] = r.relinked(name, content)
		}
	}
	return nil
}

var linkStart = regexp.MustCompile(`\]\([^)#]+`)

// relinked returns a page whose links to files that the archive lacks lead to the repository, at the release's tag.
func (r Release) relinked(page string, content files) []byte {
	return linkStart.ReplaceAllFunc(content[page], func(link []byte) []byte {
		target := path.Join(path.Dir(page), string(link[len("]("):]))
		_, err := os.Stat(filepath.Join(r.Root, r.Server.Name, target))
		if _, packed := content[target]; packed || err != nil {
			return link
		}
		return []byte("](https://" + path.Join(product.Repository, "blob", r.Server.Tag(r.Version), r.Server.Name, target))
	})
}
