//go:build unix

package gnome

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

//go:embed extension/*.js
var sources embed.FS

// The extension is written as modules, but GNOME before 45 loads none. So it is
// installed as one file: the modules in order, without their imports and exports,
// between a head and a tail for that GNOME.
var (
	modules   = []string{"util", "scene", "clipboard", "input", "stop", "service"}
	libraries = []string{"Clutter", "Gio", "GLib", "Meta", "Shell", "St"}
)

const firstWithModules = 45

var body = sync.OnceValue(func() string {
	var text strings.Builder
	for _, name := range modules {
		source, _ := sources.ReadFile("extension/" + name + ".js") // embedded
		text.Write(source)
	}
	return regexp.MustCompile(`(?m)^import .*\n|^export `).ReplaceAllString(text.String(), "")
})

// version changes with the extension's text.
func version() string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(body()))) }

const entryPoint = `
class Hands {
  constructor(metadata) { this.folder = metadata.path; }
  enable() { this.service = new Service(this.folder, %q); }
  disable() { this.service.destroy(); this.service = null; }
}
`

// script returns extension.js for a major version of GNOME.
func script(major int) string {
	text := body() + fmt.Sprintf(entryPoint, version())
	if major < firstWithModules {
		return "const { " + strings.Join(libraries, ", ") + " } = imports.gi;\n" +
			"const Main = imports.ui.main;\n" +
			"const System = imports.system;\n" +
			"const PanelMenu = imports.ui.panelMenu;\n" +
			text + "function init(extension) { return new Hands(extension); }\n"
	}
	var head strings.Builder
	for _, name := range libraries {
		fmt.Fprintf(&head, "import %s from \"gi://%[1]s\";\n", name)
	}
	head.WriteString("import * as Main from \"resource:///org/gnome/shell/ui/main.js\";\n")
	head.WriteString("import * as PanelMenu from \"resource:///org/gnome/shell/ui/panelMenu.js\";\n")
	head.WriteString("import System from \"system\";\n")
	return head.String() + text + "export default Hands;\n"
}
