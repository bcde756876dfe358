package database_test

import (
	"fmt"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
)

func TestWhichMySQLErrorsMayPass(t *testing.T) {
	t.Parallel()
	for number, passing := range map[uint16]bool{
		1020: true, 1040: true, 1203: true, 1226: true, 1135: true, 1114: true, 1317: true, 4031: true,
		1045: false, 1062: false, 1064: false, 1146: false, // wrong password, duplicate, syntax, no such table
	} {
		assert.Equal(t, passing, database.Unreachable(fmt.Errorf("wrapped: %w", &mysql.MySQLError{Number: number})), number)
	}
}

func TestWhichSQLiteErrorsMayPass(t *testing.T) {
	t.Parallel()
	db, err := database.Open(t.Context(), database.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	defer db.Close()
	for statement, want := range map[string]struct {
		message string
		passing bool
	}{
		"PRAGMA max_page_count = 1; INSERT INTO view_visits (at, hashes) VALUES (1, zeroblob(1000000))": {"disk is full", true},
		"PRAGMA query_only = 1; DELETE FROM view_ledger":                                                {"readonly", true},
		"INSERT INTO view_ledger SELECT * FROM view_ledger":                                             {"constraint", false},
	} {
		_, err := db.Write.ExecContext(t.Context(), "PRAGMA query_only = 0; "+statement)
		require.ErrorContains(t, err, want.message)
		assert.Equal(t, want.passing, database.Unreachable(err), want.message)
	}
}
