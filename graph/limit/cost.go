package limit

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// tooMuch is where sums and products stop, so that they cannot overflow.
const tooMuch = MaxCost + 1

// rootWeight is what a root field costs beside its values, since it goes to a store.
const rootWeight = 100

// plan prices one validated operation. A field that @skip may drop counts in full.
type plan struct {
	roots     []term
	required  []string // the variables that stand where null may not
	fields    int
	variable  bool // whether a variable sizes any list
	fixedCost int  // the cost, if none does
}

// term is one field of the answer.
type term struct {
	weight   int
	list     bool
	guess    int
	size     sizer // nil if no argument sizes the field
	children []term
}

// sizer returns the length that a field's arguments ask for.
type sizer func(variables map[string]any) int

func newPlan(schema *ast.Schema, doc *ast.QueryDocument, operation *ast.OperationDefinition) *plan {
	e := newExpansion(doc)
	p := &plan{}
	p.roots = p.terms(schema, e.expand(operation.SelectionSet))
	p.required = slices.Sorted(maps.Keys(e.required))
	if operation.Operation != ast.Subscription {
		for i := range p.roots {
			p.roots[i].weight = rootWeight
		}
	}
	p.fixedCost = sum(p.roots, 0, nil)
	return p
}

func (p *plan) cost(variables map[string]any) int {
	if p.variable {
		return sum(p.roots, 0, variables)
	}
	return p.fixedCost
}

// sum prices sibling fields. page is the size that their parent, a connection, hands to its edges and nodes.
func sum(terms []term, page int, variables map[string]any) int {
	var total int64
	for i := range terms {
		t := &terms[i]
		size := 0
		if t.size != nil {
			size = min(max(t.size(variables), 1), tooMuch)
		}
		rows := 1
		switch {
		case !t.list:
			total += int64(size) // a connection reads its rows whatever is asked of them
		case size > 0:
			rows, size = size, 0
		case page > 0:
			rows = page
		default:
			rows = t.guess
		}
		total += int64(t.weight) + int64(rows)*int64(1+sum(t.children, size, variables))
	}
	return int(min(total, tooMuch))
}

func (p *plan) terms(schema *ast.Schema, parent *slot) []term {
	terms := make([]term, 0, len(parent.children))
	for _, s := range parent.children {
		coordinate := s.field.ObjectDefinition.Name + "." + s.field.Name
		terms = append(terms, term{
			list: s.field.Definition.Type.Elem != nil, guess: guessLength(schema, coordinate),
			size: p.sizer(s.field), children: p.terms(schema, s),
		})
	}
	p.fields += len(terms)
	return terms
}

func (p *plan) sizer(field *ast.Field) sizer {
	defined := field.Definition.Arguments
	for _, name := range []string{"first", "limit"} {
		if definition := defined.ForName(name); definition != nil {
			count := p.argument(field, definition)
			return func(variables map[string]any) int { return number(count(variables)) }
		}
	}
	if defined.ForName("from") != nil && defined.ForName("to") != nil {
		from, to := p.argument(field, defined.ForName("from")), p.argument(field, defined.ForName("to"))
		return func(variables map[string]any) int { return days(from(variables), to(variables)) }
	}
	for _, definition := range defined {
		if definition.Type.Elem != nil {
			list := p.argument(field, definition)
			return func(variables map[string]any) int { return length(list(variables)) }
		}
	}
	return nil
}

// argument returns a reader of an argument's value: its variable, its literal or its default.
func (p *plan) argument(field *ast.Field, definition *ast.ArgumentDefinition) func(map[string]any) any {
	value, variable := definition.DefaultValue, ""
	if given := field.Arguments.ForName(definition.Name); given != nil && given.Value.Kind == ast.Variable {
		variable, p.variable = given.Value.Raw, true
	} else if given != nil {
		value = given.Value
	}
	var constant any
	if value != nil && value.Kind == ast.ListValue {
		constant = make([]struct{}, len(value.Children))
	} else {
		constant, _ = value.Value(nil) // a literal that cannot be read never reaches a resolver
	}
	return func(variables map[string]any) any {
		if v, ok := variables[variable]; ok && variable != "" {
			return v
		}
		return constant
	}
}

// number, days and length read values as the client sent them. One that they
// cannot read counts as little, so that its own error reaches the client.

func number(value any) int {
	if f, ok := value.(float64); ok {
		return int(min(f, tooMuch))
	}
	n, _ := graphql.UnmarshalInt(value)
	return n
}

func days(from, to any) int {
	fromText, _ := from.(string)
	toText, _ := to.(string)
	first, fromErr := time.Parse(time.DateOnly, fromText)
	last, toErr := time.Parse(time.DateOnly, toText)
	if fromErr != nil || toErr != nil {
		return 1
	}
	return int(last.Sub(first)/(24*time.Hour)) + 1
}

func length(value any) int {
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		return list.Len()
	}
	return 1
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
