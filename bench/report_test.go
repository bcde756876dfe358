package main

import (
	"encoding/xml"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rowOf has one round for each pair of rates.
func rowOf(title string, rates ...[2]float64) row {
	r := row{scenario: scenario{title: title, must: 2, aim: 3}}
	for _, pair := range rates {
		r.rounds = append(r.rounds, round{
			viewrank: turn{rate: pair[0], p99: time.Millisecond, lone: 3 * time.Millisecond},
			baseline: turn{rate: pair[1], p99: 4 * time.Millisecond, lone: 2 * time.Millisecond},
		})
	}
	return r
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	wrong := rowOf("wrong", [2]float64{900, 100})
	wrong.wrong = errors.New("a duplicate")
	r := report{
		rows: []row{
			rowOf("odd", [2]float64{9000, 1000}, [2]float64{4000, 2000}, [2]float64{5000, 4000}),
			rowOf("even", [2]float64{200, 100}, [2]float64{400, 100}),
			rowOf("slow", [2]float64{199, 100}),
			wrong,
		},
		peaks:  []peakMemory{{side: "big", resident: resident{peak: 300e6, program: 40e6}, must: 256e6}},
		visits: 1000, visitBytes: 21.5,
	}
	text := r.markdown()
	for _, line := range []string{
		"| odd | 5,000 | 2,000 | 2x | 2x | 3x | must met |",
		"| even | 300 | 100 | 3x | 2x | 3x | aim met |",
		"| slow | 199 | 100 | 1.99x | 2x | 3x | **miss** |",
		"| wrong | 900 | 100 | 9x | 2x | 3x | **wrong answers** |",
		"| odd | 1 ms | 4 ms | 0.25x: aim met | 3 ms | 2 ms | 1.5x: **miss** |",
		"| peak RSS of big | 300 MB | 40 MB | under 256 MB | **miss** |",
		"| 21.5 bytes |  | under 50 bytes | must met |",
	} {
		assert.Contains(t, text, line)
	}
	assert.ErrorIs(t, r.wrongAnswers(), wrong.wrong)
}

func TestChartKeepsTitlesAsText(t *testing.T) {
	t.Parallel()
	var svg struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(chart([]row{rowOf("<a> & `b`", [2]float64{150, 100})})), &svg))
	assert.Subset(t, svg.Texts, []string{"<a> & b", "1.5x (miss)"})
}

func TestBadOptionsAreNamed(t *testing.T) {
	t.Parallel()
	for arg, want := range map[string]string{
		"-scenarios=view,nope": `"nope"`, "-posts=5": "-posts", "-months=13": "-months", "-rounds=0": "-rounds", "-window=0": "-window", "view": `"view"`,
	} {
		_, err := parseOptions([]string{arg})
		assert.ErrorContains(t, err, want)
	}
}
