// Package importing tests viewrank import and export against real servers.
package importing
