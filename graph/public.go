package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/server/config"
)

// Privacy refuses, before it runs, an operation that selects a figure which its caller may not see.
// Give it to the executor after package limit's Guard, which bounds the walk.
type Privacy struct{}

// ExtensionName implements graphql.HandlerExtension.
func (Privacy) ExtensionName() string { return "Privacy" }

// Validate implements graphql.HandlerExtension.
func (Privacy) Validate(graphql.ExecutableSchema) error { return nil }

// MutateOperationContext implements graphql.OperationContextMutator.
func (Privacy) MutateOperationContext(ctx context.Context, op *graphql.OperationContext) *gqlerror.Error {
	if client := access.From(ctx); client.Sees < config.SeeAll {
		if field, needed := firstHidden(op.Operation.SelectionSet, op.Variables, client); field != nil {
			return gqlerror.WrapPath(nil, client.MaySee(field.ObjectDefinition.Name+"."+field.Name, needed))
		}
	}
	return nil
}

// needs returns what a caller must be allowed to see, to select a field. It goes by the
// field's shape, so that one which joins the schema is not public by oversight.
func needs(field *ast.Field, variables map[string]any) config.Figures {
	for _, argument := range field.Arguments {
		if field.ObjectDefinition.Name != "Mutation" && argument.Value.ExpectedType.Name() == "Date" && valueOf(argument.Value, variables) != nil {
			return config.SeeAll
		}
	}
	switch kind := field.Definition.Type.Name(); {
	case field.ObjectDefinition.Name == "ViewResult": // its count is null instead, since the view must be taken
	case kind == "Int64", kind == "Float", field.Name == "postViewed": // whose events each tell of a view
		return config.SeeCounts
	}
	return config.SeeRanks
}

func firstHidden(set ast.SelectionSet, variables map[string]any, client *access.Client) (*ast.Field, config.Figures) {
	for _, selection := range set {
		var inner ast.SelectionSet
		switch s := selection.(type) {
		case *ast.Field:
			// A reader may see their own history, which only its resolver can tell.
			if !included(s.Directives, variables) || client.Role == auth.Reader && s.Name == "history" && s.ObjectDefinition.Name == "User" {
				continue
			}
			if needed := needs(s, variables); needed > client.Sees {
				return s, needed
			}
			inner = s.SelectionSet
		case *ast.InlineFragment:
			if included(s.Directives, variables) {
				inner = s.SelectionSet
			}
		case *ast.FragmentSpread:
			if included(s.Directives, variables) {
				inner = s.Definition.SelectionSet
			}
		}
		if field, needed := firstHidden(inner, variables, client); field != nil {
			return field, needed
		}
	}
	return nil, client.Sees
}

func included(directives ast.DirectiveList, variables map[string]any) bool {
	for _, d := range directives {
		if condition := d.Arguments.ForName("if"); condition != nil {
			if holds, known := valueOf(condition.Value, variables).(bool); known && (d.Name == "skip" && holds || d.Name == "include" && !holds) {
				return false
			}
		}
	}
	return true
}

// valueOf returns nil for null, and for a variable that was left out.
func valueOf(value *ast.Value, variables map[string]any) any {
	v, err := value.Value(variables)
	if err != nil {
		return value.Raw
	}
	return v
}
