//go:build unix

package macos_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/macos"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

// typings are generated from Apple's headers. They join the parts of a selector in camel case.
const typings = "../../../../tools/js/node_modules/@nativescript/macos-node-api/types"

// classes are those whose instances the driver sends messages to.
var classes = []string{
	"NSObject", "NSError", "NSBundle", "NSMutableArray", "NSDictionary",
	"NSWorkspace", "NSRunningApplication", "NSPasteboard", "NSPasteboardItem", "NSBitmapImageRep",
	"SCShareableContent", "SCDisplay", "SCRunningApplication", "SCContentFilter", "SCStreamConfiguration",
	"SCScreenshotManager", "VNRequest", "VNRecognizeTextRequest", "VNImageRequestHandler",
	"VNRecognizedTextObservation", "VNRecognizedText", "VNDetectedObjectObservation",
}

// headers is the declarations of the frameworks that the driver loads.
type headers struct {
	text    string
	members string // of classes
}

func readHeaders(t *testing.T) (h headers) {
	for _, framework := range []string{
		"Runtime", "CoreFoundation", "CoreGraphics", "CoreServices", "Carbon", "ApplicationServices",
		"Foundation", "AppKit", "ScreenCaptureKit", "Vision",
	} {
		text, err := os.ReadFile(filepath.Join(typings, framework+".d.ts"))
		if err != nil {
			testenv.Missing(t, "the typings of macOS (`make setup` installs them)")
		}
		h.text += string(text)
	}
	for _, class := range classes {
		_, rest, found := strings.Cut(h.text, "declare class "+class+" ")
		if !found {
			_, rest, found = strings.Cut(h.text, "declare class "+class+"<")
		}
		require.True(t, found, class)
		body, _, _ := strings.Cut(rest, "\n}")
		h.members += body
	}
	return h
}

// callback matches the parameters of a parameter that is a function, or of a type.
var callback = regexp.MustCompile(`\([^()]*\) =>`)

// arity counts the parameters of each declaration of a function or method.
func arity(text, name string) (counts []int) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, " "+name+"(") || strings.Contains(line, " "+name+"<") {
			parameters, _, _ := strings.Cut(callback.ReplaceAllString(line, ""), "): ")
			counts = append(counts, strings.Count(parameters, ": ")-strings.Count(parameters, "(this: "))
		}
	}
	return counts
}

func (h headers) hasSelector(selector string) bool {
	parts := strings.Split(strings.TrimSuffix(selector, ":"), ":")
	name := parts[0]
	for _, part := range parts[1:] {
		name += strings.ToUpper(part[:1]) + part[1:]
	}
	arguments := strings.Count(selector, ":")
	if slices.Contains(arity(h.members, name), arguments) {
		return true
	}
	if property, sets := strings.CutPrefix(name, "set"); sets && arguments == 1 {
		return strings.Contains(h.members, "\n  "+strings.ToLower(property[:1])+property[1:]+": ")
	}
	return arguments == 0 && strings.Contains(h.members, " "+name+": ")
}

// namesPassedTo gives the first or second argument of each call of these methods, where it is a literal.
func namesPassedTo(t *testing.T, argument map[string]int) (names []string) {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if text, ok := literalOf(node, argument); ok {
				names = append(names, text)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func literalOf(node ast.Node, argument map[string]int) (string, bool) {
	call, isCall := node.(*ast.CallExpr)
	if !isCall {
		return "", false
	}
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod {
		return "", false
	}
	i, wanted := argument[method.Sel.Name]
	if !wanted {
		return "", false
	}
	literal, isLiteral := call.Args[i].(*ast.BasicLit)
	if !isLiteral {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

func TestEveryNameIsApples(t *testing.T) {
	h := readHeaders(t)
	selectors := namesPassedTo(t, map[string]int{"Selector": 0, "send": 1, "ask": 1, "create": 1, "await": 2})
	require.Greater(t, len(selectors), 40)
	for _, selector := range selectors {
		assert.True(t, h.hasSelector(selector), selector)
	}
	for _, wrong := range []string{"sharedWorkSpace", "dataForType", "setData:", "setBundleIdentifier:"} {
		assert.False(t, h.hasSelector(wrong), wrong)
	}
	assert.Subset(t, classes, namesPassedTo(t, map[string]int{"Class": 0, "create": 0}))

	functions := 0
	for field := range reflect.TypeFor[macos.System]().Fields() {
		if field.Tag.Get("c") == "" {
			assert.Equal(t, []int{field.Type.NumIn()}, arity(h.text, field.Name), field.Name)
			functions++
		}
	}
	t.Log(len(selectors), "selectors and", functions, "functions")
}
