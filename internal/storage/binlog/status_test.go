package binlog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
)

func TestAStatusMayHaveMoreColumns(t *testing.T) {
	t.Parallel()
	db, err := database.Open(t.Context(), database.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	defer db.Close()
	for _, more := range []string{"", ", '0-1-2' AS Gtid_Binlog_Pos", ", NULL, 7"} {
		var end place
		var only, ignored string
		require.NoError(t, scanStatus(t.Context(), db.Read, "SELECT 'binlog.000016', 475, 'a', 'b'"+more, &end.File, &end.Offset, &only, &ignored))
		assert.Equal(t, []any{place{File: "binlog.000016", Offset: 475}, "a", "b"}, []any{end, only, ignored})
	}
}
