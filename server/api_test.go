package server_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoPublicSignatureNamesAnInternalType(t *testing.T) {
	t.Parallel()
	for _, public := range []string{"server", "server/*", "ranking", "ranking/*", "scheduler", "scheduler/*", "viewranktest"} {
		names, err := filepath.Glob("../" + public + "/*.go")
		require.NoError(t, err)
		require.NotEmpty(t, names, public)
		for _, name := range names {
			if !strings.HasSuffix(name, "_test.go") {
				assert.Empty(t, internalNames(t, name), name)
			}
		}
	}
}

// internalNames returns the internal types that a file's exported declarations show.
func internalNames(t *testing.T, name string) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
	require.NoError(t, err)
	internal := map[string]bool{}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		internal[path.Base(imported)] = strings.Contains(imported, "/viewrank/internal/") || strings.Contains(imported, "/viewrank/graph")
	}
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if from, ok := selector.X.(*ast.Ident); ok && internal[from.Name] {
				found = append(found, from.Name+"."+selector.Sel.Name)
			}
		}
		_, body := node.(*ast.BlockStmt)
		return !body
	})
	return found
}
