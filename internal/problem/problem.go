// Package problem holds the errors that a caller may see. Any other error is
// internal: its cause goes to the log and nowhere else.
package problem

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/viewrank/viewrank/ranking"
)

// Code is the value of extensions.code in a GraphQL error.
type Code string

// The codes of the API.
const (
	BadInput        Code = "BAD_USER_INPUT"
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	NotFound        Code = "NOT_FOUND"
	Conflict        Code = "CONFLICT"
	RateLimited     Code = "RATE_LIMITED"
	Unavailable     Code = "UNAVAILABLE"
	Unsupported     Code = "UNSUPPORTED"
	Internal        Code = "INTERNAL_SERVER_ERROR"
)

// Error is an error whose message is safe to show to the caller.
type Error struct {
	Code    Code
	Field   string // the argument or input field at fault, if one is
	Message string
}

func (e *Error) Error() string { return e.Message }

// New returns an error with the given code.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid reports bad input. The message continues the field's name:
// Invalid("limit", "must be 1 to 100") reads "limit must be 1 to 100".
func Invalid(field, format string, args ...any) *Error {
	return &Error{Code: BadInput, Field: field, Message: field + " " + fmt.Sprintf(format, args...)}
}

// Of returns the part of err that a caller may see, or nil.
func Of(err error) *Error {
	if lacking, ok := errors.AsType[*ranking.UnsupportedError](err); ok {
		return New(Unsupported, "%v", lacking)
	}
	for _, refusal := range []error{ranking.ErrStopped, ranking.ErrQueueFull, ranking.ErrNotFlushed} {
		if errors.Is(err, refusal) {
			return New(Unavailable, "%v", refusal)
		}
	}
	public, _ := errors.AsType[*Error](err)
	return public
}

// CodeOf returns the code that err carries, or Internal.
func CodeOf(err error) Code {
	if e := Of(err); e != nil {
		return e.Code
	}
	return Internal
}

// InItem says which item of a list an error is about. Other errors pass unchanged.
func InItem(err error, list string, index int) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: e.Code, Field: e.Field, Message: fmt.Sprintf("%s[%d]: %s", list, index, e.Message)}
	}
	return err
}

// Status returns the HTTP status of a request that is refused as a whole with this code.
func (c Code) Status() int {
	switch c {
	case BadInput:
		return http.StatusBadRequest
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case Conflict:
		return http.StatusConflict
	case RateLimited:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}
