package download

import (
	"cmp"
	"strings"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

// Name returns a name that a tool may create, whatever the stem and the endings hold.
func Name(stem string, endings ...string) string {
	name := plain(stem, "scan", 100)
	for _, ending := range endings {
		name += "." + plain(ending, "bin", 8)
	}
	return name
}

func plain(text, ifEmpty string, most int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == '.' || !filedir.IsPlain("a"+string(r)) })
	text = cmp.Or(strings.TrimLeft(strings.Join(words, "_"), "_-"), ifEmpty)
	return text[:min(len(text), most)]
}
