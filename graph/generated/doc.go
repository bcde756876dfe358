// Package generated is gqlgen's executor for the schema.
//
// field.go, object.go, list.go and selection.go are written by hand. go generate puts them in place of
// four of gqlgen's helpers, which start a goroutine or a context for nearly every value.
// Field middleware and directives work as usual; @defer does not.
package generated
