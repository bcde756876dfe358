// Package e2e tests the built program against real servers, clients and browsers.
// Its tests carry the build tag e2e; run them with "make e2e".
package e2e
