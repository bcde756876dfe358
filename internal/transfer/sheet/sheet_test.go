package sheet_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/transfer/sheet"
)

func TestGuardDefusesFormulas(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", "a;=1": "a;'=1",
		"'=1": "''=1", "'Tis": "'Tis", "a=b-c": "a=b-c",
	} {
		assert.Equal(t, want, sheet.Escape(text))
	}
}

func TestCellsComeBackAsTheyWere(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		const letters = `a'"=-;,|[] `
		text := make([]byte, random.IntN(7))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	for range 5000 {
		text := word()
		require.Equal(t, text, sheet.Unescape(sheet.Escape(text)))
		tags := []string{strings.TrimSpace(word() + "a"), strings.TrimSpace("b" + word())}
		require.Equal(t, tags, sheet.SplitTags(sheet.JoinTags(tags)))
	}
	assert.Equal(t, []string{"null"}, sheet.SplitTags("null"))
}
