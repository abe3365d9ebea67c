package checks

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/tools/internal/product"
)

func TestHeadersOnlyDeclare(t *testing.T) {
	files := strings.Fields(run(t, product.Shell{Dir: root(t)}, "git", "ls-files", "*.go"))
	require.NotEmpty(t, files)
	positions := token.NewFileSet()
	for _, name := range files {
		file, err := parser.ParseFile(positions, filepath.Join(root(t), name), nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if header := headerOf(node); header != nil && !declares(header) {
				assert.Fail(t, "give this statement a line of its own", positions.Position(header.Pos()).String())
			}
		}
	}
}

func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	}
	return nil
}

func declares(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}
