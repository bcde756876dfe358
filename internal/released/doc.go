// Package released checks that all data which a released viewrank has stored can still be read.
// It holds only tests. They use the API and the command line, as an upgrading site does.
package released
