package limit

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// weightOf returns what a field costs on top of its values, for the SQL it runs or the text it returns.
func weightOf(coordinate string) int {
	switch coordinate {
	case "Query.rankingsBetween":
		return 5000
	case "Query.siteHistory", "Query.rankings", "Query.trending", "Query.posts", "Query.tags", "Query.sales",
		"Subscription.rankingsChanged", "PostConnection.totalCount":
		return 1000
	case "Query.postsBySlug", "Post.history", "Post.comments", "Post.ranking", "Sale.orders", "Query.user", "Query.sale":
		return 100
	case "Post.body", "Post.sales", "Sale.myOrder", "CommentConnection.totalCount", "OrderConnection.totalCount":
		return 25
	default:
		return 0
	}
}

// guessLength returns the length of a list that no argument sizes.
func guessLength(schema *ast.Schema, coordinate string) int {
	switch {
	case coordinate == "__Schema.types":
		return len(schema.Types)
	case coordinate == "__Type.fields":
		return 5
	case strings.HasPrefix(coordinate, "__"):
		return 1
	case coordinate == "Query.tags":
		return 200
	case coordinate == "Post.sales":
		return 2
	default:
		return 10
	}
}
