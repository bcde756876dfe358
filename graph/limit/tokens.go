package limit

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
)

// countTokens checks a text's size, and counts its tokens up to the first that is unreadable.
func countTokens(query string) (int, *gqlerror.Error) {
	if len(query) > MaxQueryBytes {
		return 0, refuse("size", "the query passes the size limit of %d bytes: send long values as variables", MaxQueryBytes)
	}
	tokens := lexer.New(&ast.Source{Input: query})
	for n := range MaxTokens + 1 {
		switch token, err := tokens.ReadToken(); {
		case err != nil || token.Kind == lexer.EOF:
			return n, nil
		case token.Kind == lexer.Name && len(token.Value) > MaxNameBytes:
			return 0, refuse("name", "a name passes the limit of %d characters", MaxNameBytes)
		}
	}
	return 0, refuse("tokens", "the query passes the limit of %d tokens: send long lists as variables", MaxTokens)
}
