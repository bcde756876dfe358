// Package limit refuses GraphQL documents that would cost too much to validate or to run.
//
// A document's size and shape are checked before gqlparser validates it, since
// validation is quadratic; those checks stop at the first limit passed, so their
// own work is bounded too. Its cost is checked once its variables are known. All
// that depends on the text alone is kept with the parsed document.
package limit

import (
	"context"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/viewrank/viewrank/internal/access/fair"
	"github.com/viewrank/viewrank/internal/memo"
	"github.com/viewrank/viewrank/internal/problem"
)

// The limits. All but the last two apply to a whole document.
const (
	// MaxQueryBytes bounds the text, without its variables.
	MaxQueryBytes = 128 << 10
	// MaxTokens bounds names, values, punctuation and comments together.
	MaxTokens = 10_000
	// MaxNameBytes bounds a name; an alias is repeated in every row of the answer.
	MaxNameBytes = 128
	// MaxDepth bounds the nesting of fields, and of a literal value. Introspection needs 15.
	MaxDepth = 20
	// MaxAliases bounds the aliased fields of an operation, with fragments expanded.
	MaxAliases = 200
	// MaxSelections bounds the fields, spreads and values of all definitions, with fragments expanded.
	MaxSelections = 10_000
	// MaxRepeats bounds how often one field of the answer is selected.
	MaxRepeats = 50
	// MaxOverlaps bounds the pairs of repeated fields, and of fragments side by side, that validation compares.
	MaxOverlaps = 10_000
	// MaxCost bounds an operation: about the values in its answer. Package fair sees to the time that it takes.
	MaxCost = 100_000
	// MaxErrors bounds the errors of an answer; see CutErrors.
	MaxErrors = 20
)

const (
	extensionName = "Limits"
	cacheBytes    = 16 << 20
	// What a parsed document and its plans hold on to, rounded up.
	bytesPerDocument, bytesPerToken, bytesPerField = 1024, 256, 128
)

// Guard enforces the limits. Give it to the executor both as its query cache
// and as an extension, after any extension that supplies the query's text.
type Guard struct {
	schema    *ast.Schema
	documents *memo.Map[string, *document]
}

var _ interface {
	graphql.HandlerExtension
	graphql.OperationParameterMutator
	graphql.OperationContextMutator
	graphql.Cache[*ast.QueryDocument]
} = (*Guard)(nil)

// document is a text that has passed the checks of shape, and validation.
type document struct {
	parsed *ast.QueryDocument
	plans  map[string]*plan // by operation name
}

// New returns a Guard for a schema without unions and interfaces.
func New(schema *ast.Schema) *Guard {
	return &Guard{schema: schema, documents: memo.New[string, *document](cacheBytes)}
}

// ExtensionName implements graphql.HandlerExtension.
func (*Guard) ExtensionName() string { return extensionName }

// Validate implements graphql.HandlerExtension.
func (*Guard) Validate(graphql.ExecutableSchema) error { return nil }

// MutateOperationParameters checks the size and shape of a new text. It leaves syntax errors to the executor.
func (g *Guard) MutateOperationParameters(_ context.Context, params *graphql.RawParams) *gqlerror.Error {
	if _, ok := g.documents.Get(params.Query); ok {
		return nil
	}
	if _, refusal := countTokens(params.Query); refusal != nil {
		return refusal
	}
	// The text may be a slice of a far larger request, which the cache must not keep alive.
	params.Query = strings.Clone(params.Query)
	if parsed, err := parser.ParseQuery(&ast.Source{Input: params.Query}); err == nil {
		return checkShape(parsed)
	}
	return nil
}

// Get returns the validated document of a text.
func (g *Guard) Get(_ context.Context, query string) (*ast.QueryDocument, bool) {
	if d, ok := g.documents.Get(query); ok {
		return d.parsed, true
	}
	return nil, false
}

// Add keeps a document that the executor has validated.
func (g *Guard) Add(_ context.Context, query string, parsed *ast.QueryDocument) {
	tokens, _ := countTokens(query)
	d := &document{parsed: parsed, plans: map[string]*plan{}}
	bytes := bytesPerDocument + 2*len(query) + tokens*bytesPerToken
	for _, operation := range parsed.Operations {
		p := newPlan(g.schema, parsed, operation)
		d.plans[operation.Name] = p
		bytes += p.fields * bytesPerField
	}
	g.documents.Set(query, d, bytes)
}

// MutateOperationContext checks what depends on the operation's variables.
func (g *Guard) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	p := g.plan(op)
	// A default lets a nullable variable stand where null may not, and validation does not see that it is null after all.
	for _, name := range p.required {
		if value, given := op.Variables[name]; given && value == nil {
			return gqlerror.WrapPath(nil, &problem.Error{Code: problem.BadInput, Field: name, Message: "variable $" + name + ": must not be null where it is used"})
		}
	}
	size := size{cost: p.cost(op.Variables), roots: len(p.roots)}
	if op.Stats.SetExtension(extensionName, size); size.cost > MaxCost {
		return refuse("cost", "the operation passes the cost limit of %d: ask for shorter lists or fewer fields", MaxCost)
	}
	return nil
}

// size is what the Guard has found of an operation.
type size struct{ cost, roots int }

func sizeOf(op *graphql.OperationContext) size {
	s, _ := op.Stats.GetExtension(extensionName).(size)
	return s
}

// Cost returns the cost of an operation that has passed the Guard, in the units of MaxCost.
func Cost(op *graphql.OperationContext) int { return sizeOf(op).cost }

// Charge returns what an operation takes from the rate limit: one for each
// root field of a mutation, one for a refused text or a subscription, and for a
// query one more for each fair.ValuesPerOperation of its cost.
func Charge(op *graphql.OperationContext) int {
	switch {
	case op == nil || op.Operation == nil || op.Operation.Operation == ast.Subscription:
		return 1
	case op.Operation.Operation == ast.Mutation:
		return max(sizeOf(op).roots, 1)
	}
	return 1 + min(Cost(op), MaxCost)/fair.ValuesPerOperation
}

func (g *Guard) plan(op *graphql.OperationContext) *plan {
	if entry, ok := g.documents.Get(op.RawQuery); ok {
		return entry.plans[op.Operation.Name]
	}
	return newPlan(g.schema, op.Doc, op.Operation)
}
