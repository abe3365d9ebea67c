package plugin_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/devicemcp/devicemcp/shared/canvas"
)

// The test binary is also the plugin. PEER says how it behaves.
func TestMain(m *testing.M) {
	if mode := os.Getenv("PEER"); mode != "" {
		peer(mode)
		return
	}
	os.Exit(m.Run())
}

// echoSchema has what generators emit and some clients refuse.
const echoSchema = `{"type": "object", "required": ["text"],
	"$defs": {"Node": {"type": "object", "additionalProperties": false,
	"properties": {"size": {"type": ["integer", "null"], "maximum": 9}, "next": {"$ref": "#/$defs/Node"}}}},
	"properties": {"text": {"type": "string", "description": "Words."}, "any": true, "list": {"type": "array"},
	"node": {"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}], "default": null, "description": "A node."}}}`

func peer(mode string) {
	_ = os.WriteFile(os.Getenv("PEER_PID_FILE"), fmt.Append(nil, os.Getpid()), 0o600)
	switch mode {
	case "crashes":
		fmt.Fprintln(os.Stderr, "no such database")
		os.Exit(3)
	case "hangs":
		time.Sleep(time.Hour)
	case "floods":
		flood()
	}
	for in := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Name, Cursor string
				Arguments    json.RawMessage
			}
		}
		if in.Decode(&request) != nil {
			time.Sleep(time.Hour) // it ignores the end of its input
		}
		var result string
		switch request.Method {
		case "initialize":
			result = `{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "peer", ` +
				`"version": "1"}}`
		case "tools/list":
			result = `{"nextCursor": "2", "tools": [{"name": "echo", "annotations": {"readOnlyHint": true}, ` +
				`"inputSchema": ` + echoSchema + `}]}`
			if request.Params.Cursor != "" {
				name := map[bool]string{true: "screenshot", false: "misbehave"}[mode == "clashes"]
				result = `{"tools": [{"name": "` + name + `", "inputSchema": {"type": "object", ` +
					`"properties": {"how": {"type": "string"}}}}]}`
			}
		case "tools/call":
			result = answer(request.Params.Name, request.Params.Arguments)
		default:
			continue
		}
		fmt.Printf(
			"chatter that is not JSON\n"+`{"jsonrpc": "2.0", "id": %s, "result": %s}`+"\n",
			request.ID,
			strings.ReplaceAll(result, "\n", ""),
		)
	}
}

func answer(tool string, args json.RawMessage) string {
	if tool == "echo" {
		return fmt.Sprintf(`{"content": [], "structuredContent": {"ok": false, "got": %s, "settings": %s, "others": %q}}`,
			args, os.Getenv("HANDS_PLUGIN_SETTINGS"), os.Getenv("HANDS_PLUGINS"))
	}
	var in struct{ How string }
	_ = json.Unmarshal(args, &in)
	text := in.How
	switch in.How {
	case "die":
		os.Exit(7)
	case "hang":
		_ = os.WriteFile(os.Getenv("PEER_KILL_FILE"), nil, 0o600)
		time.Sleep(time.Hour)
	case "flood":
		flood()
	case "fail":
		return `{"isError": true, "content": [{"type": "text", "text": "it went wrong"}]}`
	case "draw":
		p := canvas.PNG(canvas.New(3000, 10, color.White))
		return fmt.Sprintf(
			`{"content": [{"type": "image", "mimeType": "image/png", "data": %q}]}`,
			base64.StdEncoding.EncodeToString(p.Data),
		)
	case "ramble":
		text = strings.Repeat("x", 100_000)
	case "fork":
		child := exec.Command("sleep", "3600")
		_ = child.Start()
		text = fmt.Sprint(child.Process.Pid)
	}
	return fmt.Sprintf(`{"content": [{"type": "text", "text": %q}]}`, text)
}

func flood() {
	for block := bytes.Repeat([]byte("x"), 1<<16); ; {
		_, _ = os.Stdout.Write(block)
	}
}
