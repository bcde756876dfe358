package generated

import (
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// mostPlain bounds the search for a repeated field, which is quadratic.
const mostPlain = 16

// CollectFields stands in for graphql.CollectFields. Most selections are a few distinct
// fields with no directive or fragment; those need neither merging nor a cache of it.
func CollectFields(op *graphql.OperationContext, selections ast.SelectionSet, satisfies []string) []graphql.CollectedField {
	for i, selection := range selections {
		field, plain := selection.(*ast.Field)
		if !plain || i == mostPlain || len(field.Directives) > 0 ||
			slices.ContainsFunc(selections[:i], func(earlier ast.Selection) bool { return earlier.(*ast.Field).Alias == field.Alias }) { //nolint:forcetypeassert // It was checked.
			return graphql.CollectFields(op, selections, satisfies)
		}
	}
	fields := make([]graphql.CollectedField, len(selections))
	for i, selection := range selections {
		fields[i].Field = selection.(*ast.Field) //nolint:forcetypeassert // It was checked.
		fields[i].Selections = fields[i].SelectionSet
	}
	return fields
}
