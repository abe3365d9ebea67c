package bridgemode

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// maxText keeps a reply well within what clients take, in bytes.
const maxText = 50_000

// document is a reply that is passed on with a few changes, and with the fields that we do not know.
type document map[string]any

func parse(reply json.RawMessage) document {
	d := document{}
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.UseNumber()
	if decoder.Decode(&d) != nil || d == nil {
		return document{"reply": reply}
	}
	return d
}

// each visits the objects at a dotted path, going into every item of an array. The empty path is the document.
func (d document) each(path string, visit func(document)) {
	if path == "" {
		visit(d)
		return
	}
	name, rest, _ := strings.Cut(path, ".")
	items, isList := d[name].([]any)
	if !isList {
		items = []any{d[name]}
	}
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			document(object).each(rest, visit)
		}
	}
}

func (d document) text(name string) string {
	text, _ := d[name].(string)
	return text
}

// trimmed drops the fields at some dotted paths, in the order given, until the reply is short enough, and says which
// went.
func trimmed(reply json.RawMessage, fields ...string) any {
	if len(reply) <= maxText {
		return reply
	}
	d := parse(reply)
	for i, field := range fields {
		parent, name := "", field
		if dot := strings.LastIndex(field, "."); dot >= 0 {
			parent, name = field[:dot], field[dot+1:]
		}
		d.each(parent, func(o document) { delete(o, name) })
		d["left_out_for_length"] = fields[:i+1]
		if text, _ := json.Marshal(d); len(text) <= maxText {
			break
		}
	}
	return d
}

func alone(reply any, err error) (mcpserver.Content, error) {
	return mcpserver.Content{mcpserver.JSON(reply)}, err
}
