//go:build e2e

// Package faults_test breaks real servers under load, and then compares the
// views that SQL holds with the views that were answered, post by post.
package faults_test

import (
	"context"
	"log"
	"testing"

	"github.com/viewrank/viewrank/internal/testserver"
)

// mysql serves the tests that leave the server itself alone.
var mysql *testserver.MySQL

func TestMain(m *testing.M) {
	var err error
	if mysql, err = testserver.StartMySQL(context.Background(), testserver.MySQLOptions{}); err != nil {
		log.Fatal(err)
	}
	defer mysql.Close()
	m.Run()
}
