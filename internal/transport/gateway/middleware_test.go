package gateway_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/graph"
)

// pathNames answers each field called name with its own path.
type pathNames struct{}

func (pathNames) ExtensionName() string                   { return "PathNames" }
func (pathNames) Validate(graphql.ExecutableSchema) error { return nil }

func (pathNames) InterceptField(ctx context.Context, next graphql.Resolver) (any, error) {
	if field := graphql.GetFieldContext(ctx); field.Field.Name == "name" {
		return field.Path().String(), nil
	}
	return next(ctx)
}

func TestFieldMiddlewareSeesEveryField(t *testing.T) {
	t.Parallel()
	g, answer := newGateway(t, graph.NewSchema(graph.Services{}), 0), httptest.NewRecorder()
	g.Use(pathNames{})
	g.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/graphql?query="+url.QueryEscape(`{ __type(name: "DayViews") { fields { name } } }`), nil))
	assert.JSONEq(t, `{"data": {"__type": {"fields": [{"name": "__type.fields[0].name"}, {"name": "__type.fields[1].name"}]}}}`, answer.Body.String())
}
