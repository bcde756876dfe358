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

// sqlServer serves the tests that leave the server itself alone. VIEWRANK_TEST_SQL chooses its engine.
var sqlServer testserver.SQL

// engines is the chosen engine, and with MySQL also MariaDB.
func engines() []testserver.Engine {
	if chosen := testserver.Chosen(); chosen != testserver.EngineMySQL {
		return []testserver.Engine{chosen}
	}
	return []testserver.Engine{testserver.EngineMySQL, testserver.EngineMariaDB}
}

func TestMain(m *testing.M) {
	var err error
	if sqlServer, err = testserver.StartSQL(context.Background(), testserver.Chosen()); err != nil {
		log.Fatal(err)
	}
	defer sqlServer.Close()
	m.Run()
}
