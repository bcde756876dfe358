package graph_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/viewrank/viewrank/graph"
)

func TestInternalCausesGoOnlyToTheLog(t *testing.T) {
	t.Parallel()
	errDown := errors.New("dial db.internal: refused")
	var log strings.Builder
	presenter := graph.Presenter{Log: slog.New(slog.NewTextHandler(&log, nil)), Unreachable: func(err error) bool { return errors.Is(err, errDown) }}
	ctx := graphql.WithFieldContext(t.Context(), &graphql.FieldContext{Field: graphql.CollectedField{Field: &ast.Field{Alias: "post"}}})
	for code, err := range map[string]error{"INTERNAL_SERVER_ERROR": errors.New("no table at db.internal"), "UNAVAILABLE": errDown} {
		shown := presenter.Present(ctx, graphql.ErrorOnPath(ctx, err))
		assert.Equal(t, code, shown.Extensions["code"])
		assert.NotContains(t, shown.Message, "db.internal")
		assert.Contains(t, log.String(), err.Error())
	}
	assert.Equal(t, "internal server error", presenter.Present(ctx, presenter.Recover(ctx, "a secret")).Message)
	assert.Contains(t, log.String(), "a secret")
}
