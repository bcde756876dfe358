// Package clients tests the built program as its clients meet it: the npm packages
// and the snippets of docs/frontend.md, oversized requests, and crowds of subscribers.
package clients
