// Package graph binds the GraphQL schema to the services. Resolvers check who
// is asking and convert types; they touch no store.
//
// It is no API for other modules, which use package server.
package graph

//go:generate go tool gqlgen generate
//go:generate gofmt -w -r "graphql.MarshalSliceConcurrently -> marshalInOrder" generated
//go:generate gofmt -w -r "graphql.ResolveField(c, ec.OperationContext, f, d, r, m, w, p, n) -> resolveField(c, ec.OperationContext, f, d, r, m, w, p, n)" generated
//go:generate gofmt -w -r "graphql.CollectFields(ec.OperationContext, s, i) -> CollectFields(ec.OperationContext, s, i)" generated
//go:generate gofmt -w -r "graphql.NewFieldSet -> newObject" generated
//go:generate gofmt -w -r "out.ResolveConcurrently(o, d, i, p, n, f) -> out.ResolveInOrder(ctx, i, n, f)" generated
//go:generate gofmt -w -r "graphql.NewDeferredGroup(ctx) -> graphql.DeferredGroup{}" generated

import (
	"context"
	"maps"

	"github.com/viewrank/viewrank/internal/discovery"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/graph/generated"
	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/comment"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/sale"
	"github.com/viewrank/viewrank/internal/subscription"
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/internal/view"
	"github.com/viewrank/viewrank/ranking"
)

// Resolver holds the services behind the schema.
type Resolver struct {
	svc Services
}

// Services is what the resolvers call.
type Services struct {
	Posts         *post.Service
	Views         *view.Service
	Tally         *tally.Tally
	Discovery     *discovery.Service
	Gate          *access.Gate
	Boards        *board.Service
	Comments      *comment.Service
	Sales         *sale.Service
	Counter       *ranking.Service
	Subscriptions *subscription.Hub
}

// NewSchema returns the executable schema.
func NewSchema(services Services) graphql.ExecutableSchema {
	// gqlgen declares @defer, but an answer here is one document, and would lack the deferred part.
	schema := *generated.NewExecutableSchema(generated.Config{}).Schema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer")
	return generated.NewExecutableSchema(generated.Config{Schema: &schema, Resolvers: &Resolver{services}})
}

func isAdmin(ctx context.Context) bool { return access.From(ctx).Role == auth.Admin }

func requireAdmin(ctx context.Context) error {
	return access.From(ctx).Require("the admin token", auth.Admin)
}

func requireStats(ctx context.Context) error {
	return access.From(ctx).Require("the admin token or the stats token", auth.Admin, auth.Stats)
}

func mayList(ctx context.Context, status post.Status) error {
	switch status {
	case post.Published:
		return nil
	case post.Unlisted:
		return requireStats(ctx)
	default:
		return requireAdmin(ctx)
	}
}

func requireReader(ctx context.Context) error {
	return access.From(ctx).Require("a signed-in reader's token", auth.Reader)
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
