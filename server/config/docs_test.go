package config_test

import (
	"os"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/server/config"
)

func TestEverySettingIsInTheManualWithItsDefault(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	for _, flag := range kong.Must(&config.Settings{}, kong.NoDefaultHelp()).Model.Flags {
		row := "| `" + flag.Name + "` |"
		if flag.HasDefault {
			row += " `" + flag.Default + "` |"
		}
		assert.Contains(t, string(page), row)
	}
}
