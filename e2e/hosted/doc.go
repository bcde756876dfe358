// Package hosted runs viewrank on stores that are set up as hosting services set them up.
package hosted
