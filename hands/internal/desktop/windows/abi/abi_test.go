package abi

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
)

const includes = `#define _WIN32_WINNT 0x0A00
#include <windows.h>
#include <dwmapi.h>
#include <shellscalingapi.h>
#include <shobjidl.h>
#include <uiautomation.h>
#include <stddef.h>
`

func TestEveryDeclarationAgreesWithTheHeaders(t *testing.T) {
	compiler := testenv.Program(t, "x86_64-w64-mingw32-gcc")
	headers := filepath.Join(testenv.Debian13(t), "usr", "share", "mingw-w64", "include")
	compile := func(claims ...string) (string, error) {
		source := includes
		for _, claim := range claims {
			source += fmt.Sprintf("_Static_assert(%s, %q);\n", claim, claim)
		}
		cmd := exec.Command(compiler, "-fsyntax-only", "-w", "-I", headers, "-x", "c", "-")
		cmd.Stdin = strings.NewReader(source)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	var claims []string
	scope := declarations(t)
	for _, name := range scope.Names() {
		switch object := scope.Lookup(name).(type) {
		case *types.Const:
			if object.Val().Kind() == constant.String {
				assert.Equal(t, guidIn(t, headers, name), constant.StringVal(object.Val()), name)
				continue
			}
			claims = append(claims, valueClaim(object))
		case *types.TypeName:
			claims = append(claims, layoutClaims(object)...)
		}
	}
	require.Greater(t, len(claims), 300)
	out, err := compile(claims...)
	require.NoError(t, err, out)
	t.Log(len(claims), "claims hold")

	out, _ = compile("sizeof(INPUT) == 28")
	assert.Contains(t, out, "static assertion failed")
}

func declarations(t *testing.T) *types.Scope {
	positions := token.NewFileSet()
	names, err := filepath.Glob("*.go")
	require.NoError(t, err)
	var files []*ast.File
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			file, err := parser.ParseFile(positions, name, nil, 0)
			require.NoError(t, err)
			files = append(files, file)
		}
	}
	checked, err := new(types.Config).Check("abi", positions, files, nil)
	require.NoError(t, err)
	return checked.Scope()
}

func valueClaim(c *types.Const) string {
	if c.Type().String() != "abi.Slot" {
		return fmt.Sprintf("(long long)(%s) == %sLL", c.Name(), c.Val())
	}
	owner, method, _ := strings.Cut(c.Name(), "_")
	return fmt.Sprintf("offsetof(%sVtbl, %s) == 8 * %s", owner, method, c.Val())
}

func layoutClaims(name *types.TypeName) []string {
	layout, isStruct := name.Type().Underlying().(*types.Struct)
	if !isStruct {
		return nil
	}
	sizes := types.SizesFor("gc", "amd64")
	claims := []string{fmt.Sprintf("sizeof(%s) == %d", name.Name(), sizes.Sizeof(layout))}
	var fields []*types.Var
	for field := range layout.Fields() {
		fields = append(fields, field)
	}
	for i, offset := range sizes.Offsetsof(fields) {
		member := reflect.StructTag(layout.Tag(i)).Get("c")
		if member == "" {
			member = strings.ToLower(fields[i].Name()[:1]) + fields[i].Name()[1:]
		}
		if member != "_" {
			claims = append(claims,
				fmt.Sprintf("offsetof(%s, %s) == %d", name.Name(), member, offset),
				fmt.Sprintf("sizeof(((%s *)0)->%s) == %d", name.Name(), member, sizes.Sizeof(fields[i].Type())))
		}
	}
	return claims
}

// guidIn reads a GUID from the headers' text, since C cannot assert on one.
func guidIn(t *testing.T, headers, name string) string {
	definition := regexp.MustCompile(`DEFINE_GUID\(` + name + `, ([^)]*)\)`)
	for _, header := range []string{"uiautomationclient.h", "shobjidl.h", "objidl.h"} {
		text, err := os.ReadFile(filepath.Join(headers, header))
		require.NoError(t, err)
		if match := definition.FindSubmatch(text); match != nil {
			digits := strings.NewReplacer("0x", "", ",", "", " ", "").Replace(string(match[1]))
			return fmt.Sprintf("{%s-%s-%s-%s-%s}", digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])
		}
	}
	return ""
}
