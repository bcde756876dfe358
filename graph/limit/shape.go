package limit

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// slot is a field of the answer, into which all selections of one name merge.
type slot struct {
	field            *ast.Field // the first of them
	repeats, spreads int
	children         map[string]*slot
}

// expansion merges definitions into slots. Every step is counted against
// MaxSelections, so fragments that double end as soon as plain fields would.
type expansion struct {
	fragments                     map[string]*ast.FragmentDefinition
	entered                       map[string]bool
	required                      map[string]bool // variables where null may not stand; known only after validation
	selections, overlaps, aliases int
	refusal                       *gqlerror.Error // the first one
}

func newExpansion(doc *ast.QueryDocument) *expansion {
	e := &expansion{fragments: map[string]*ast.FragmentDefinition{}, entered: map[string]bool{}, required: map[string]bool{}}
	for _, fragment := range doc.Fragments {
		if e.fragments[fragment.Name] == nil {
			e.fragments[fragment.Name] = fragment
		}
	}
	return e
}

// checkShape expands every definition, used or not, because validation does.
func checkShape(doc *ast.QueryDocument) *gqlerror.Error {
	e := newExpansion(doc)
	for _, operation := range doc.Operations {
		e.directives(operation.Directives)
		for _, variable := range operation.VariableDefinitions {
			e.value(variable.DefaultValue, 1)
			e.directives(variable.Directives)
		}
		e.expand(operation.SelectionSet)
	}
	for _, fragment := range doc.Fragments {
		e.directives(fragment.Directives)
		e.expand(fragment.SelectionSet)
	}
	return e.refusal
}

func (e *expansion) expand(set ast.SelectionSet) *slot {
	root := &slot{}
	e.aliases = 0
	e.merge(root, set, 1, 1)
	return root
}

// merge adds a selection set to parent. Validation passes over it once more for each inline fragment around it.
func (e *expansion) merge(parent *slot, set ast.SelectionSet, depth, passes int) {
	for _, selection := range set {
		e.selections += passes
		e.check(e.selections, MaxSelections, "selections", "the query passes the limit of %d selections, with its fragments expanded")
		e.check(e.overlaps, MaxOverlaps, "overlaps", "the query passes the limit of %d overlaps between repeated fields or fragments")
		if e.refusal != nil {
			return
		}
		switch s := selection.(type) {
		case *ast.Field:
			e.merge(e.field(parent, s, depth, passes), s.SelectionSet, depth+1, passes)
		case *ast.InlineFragment:
			e.directives(s.Directives)
			e.merge(parent, s.SelectionSet, depth, passes+1)
		case *ast.FragmentSpread:
			e.spread(parent, s, depth, passes)
		}
	}
}

func (e *expansion) field(parent *slot, field *ast.Field, depth, passes int) *slot {
	s := parent.children[field.Alias]
	if s == nil {
		if parent.children == nil {
			parent.children = map[string]*slot{}
		}
		s = &slot{field: field}
		parent.children[field.Alias] = s
		if field.Alias != field.Name {
			e.aliases++
		}
	}
	before := e.selections
	e.arguments(field.Arguments)
	e.overlaps += s.repeats * passes * (1 + e.selections - before)
	e.directives(field.Directives)
	s.repeats++
	e.check(depth, MaxDepth, "depth", "the query passes the depth limit of %d")
	e.check(e.aliases, MaxAliases, "aliases", "the query passes the limit of %d aliases")
	e.check(s.repeats, MaxRepeats, "repeats", "a field passes the limit of %d repeats")
	return s
}

func (e *expansion) spread(parent *slot, spread *ast.FragmentSpread, depth, passes int) {
	if e.entered[spread.Name] {
		e.refusal = refuse("cycle", "fragment %s spreads itself", spread.Name)
		return
	}
	e.overlaps += parent.spreads * passes
	parent.spreads++
	e.directives(spread.Directives)
	if fragment := e.fragments[spread.Name]; fragment != nil {
		e.directives(fragment.Directives)
		e.entered[spread.Name] = true
		e.merge(parent, fragment.SelectionSet, depth, passes)
		e.entered[spread.Name] = false
	}
}

func (e *expansion) directives(list ast.DirectiveList) {
	e.selections += len(list)
	for _, directive := range list {
		e.arguments(directive.Arguments)
	}
}

func (e *expansion) arguments(list ast.ArgumentList) {
	for _, argument := range list {
		e.value(argument.Value, 1)
	}
}

func (e *expansion) value(v *ast.Value, depth int) {
	if v == nil {
		return
	}
	e.selections++
	if v.Kind == ast.Variable && v.ExpectedType != nil && v.ExpectedType.NonNull {
		e.required[v.Raw] = true
	}
	e.check(depth, MaxDepth, "depth", "a value passes the depth limit of %d")
	for _, child := range v.Children {
		e.value(child.Value, depth+1)
	}
}

func (e *expansion) check(n, most int, limit, format string) {
	if n > most && e.refusal == nil {
		e.refusal = refuse(limit, format, most)
	}
}
