package graph

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/viewrank/viewrank/internal/problem"
)

// Presenter gives every error a code, and keeps internal causes out of answers.
type Presenter struct {
	Log *slog.Logger
	// Unreachable recognises the failures of a store that is down or busy.
	Unreachable func(error) bool
}

// Public returns what a caller may be told of err, and logs the rest.
func (p Presenter) Public(ctx context.Context, err error) *problem.Error {
	if public := problem.Of(err); public != nil {
		return public
	}
	switch {
	case errors.Is(err, context.Canceled):
		return problem.New(problem.Unavailable, "the request was cancelled")
	case errors.Is(err, context.DeadlineExceeded), p.Unreachable(err):
		p.Log.WarnContext(ctx, "a store did not answer", "error", err)
		return problem.New(problem.Unavailable, "the database did not answer in time; try again")
	}
	p.Log.ErrorContext(ctx, "a request failed", "error", err)
	return problem.New(problem.Internal, "internal server error")
}

// Present is a graphql.ErrorPresenterFunc.
func (p Presenter) Present(ctx context.Context, err error) *gqlerror.Error {
	// One error may be the answer to many requests, so it is copied.
	shown := *graphql.DefaultErrorPresenter(ctx, err)
	shown.Extensions = maps.Clone(shown.Extensions)
	if shown.Extensions == nil {
		shown.Extensions = map[string]any{}
	}
	code := shown.Extensions["code"]
	public := problem.Of(err)
	switch field := graphql.GetFieldContext(ctx); {
	case public != nil:
	case code != nil && code != errcode.ParseFailed && code != errcode.ValidationFailed:
		return &shown // such as PERSISTED_QUERY_NOT_FOUND, which clients act on
	case field == nil:
		public = requestProblem(&shown)
	case len(shown.Path) > len(field.Path()): // the path goes on into an argument
		name := lastName(shown.Path)
		public = problem.Invalid(name, "is not valid: %s", shown.Message)
		shown.Path = field.Path()
	default:
		public = p.Public(ctx, err)
	}
	shown.Message, shown.Extensions["code"] = public.Message, string(public.Code)
	if public.Field != "" {
		shown.Extensions["field"] = public.Field
	}
	return &shown
}

// requestProblem describes a document or variables that were refused before anything ran.
func requestProblem(shown *gqlerror.Error) *problem.Error {
	public := &problem.Error{Code: problem.BadInput, Message: shown.Message}
	if len(shown.Path) > 1 { // "variable", its name, and the way into it
		public.Field = lastName(shown.Path)
		public.Message = fmt.Sprintf("variable $%s: %s", shown.Path[1:], shown.Message)
		shown.Path = nil
	}
	return public
}

func lastName(path ast.Path) (name string) {
	for _, element := range path {
		if n, ok := element.(ast.PathName); ok {
			name = string(n)
		}
	}
	return name
}

// Recover is a graphql.RecoverFunc.
func (p Presenter) Recover(ctx context.Context, cause any) error {
	return p.Public(ctx, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
}
