package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

const (
	chartWidth = 760
	chartTop   = 56
	rowHeight  = 26
	barsLeft   = 300
	barsWidth  = 380
	// chartRange is the ratio of a full bar. One row is in the thousands, and would flatten the rest.
	chartRange = 25
)

// chart draws each row's throughput ratio as a bar, beside a line for the baseline.
func chart(rows []row) string {
	rows = slices.DeleteFunc(slices.Clone(rows), row.isAside)
	x := func(ratio float64) float64 { return barsWidth * math.Min(ratio, chartRange) / chartRange }
	bottom := chartTop + rowHeight*len(rows)
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" role="img" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>Throughput of viewrank as a multiple of the baseline's</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="28" font-size="16" font-weight="bold">Throughput as a multiple of the textbook design's</text>
`, chartWidth, bottom+36)
	for i, row := range rows {
		ratio, y := row.throughput().ratio, chartTop+rowHeight*i
		colour, label := "#2f6fde", times(ratio)
		if ratio < row.must || row.wrong != nil {
			colour, label = "#c9432f", label+" (miss)"
		}
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%s</text>
<rect x="%d" y="%d" width="%.1f" height="18" fill="%s"/>
<text x="%.1f" y="%d">%s</text>
`, barsLeft-10, y+14, html.EscapeString(strings.ReplaceAll(row.title, "`", "")),
			barsLeft, y, x(ratio), colour, barsLeft+x(math.Max(ratio, 1))+6, y+14, label)
		if ratio > chartRange {
			fmt.Fprintf(&b, `<path d="M%d %dl-6 20" stroke="#fff" stroke-width="4"/>`+"\n", barsLeft+barsWidth-20, y-1)
		}
	}
	fmt.Fprintf(&b, `<path d="M%.1[1]f %[2]dV%[3]d" stroke="#1f2328" stroke-dasharray="3 3"/>
<text x="%.1[1]f" y="%[4]d" text-anchor="middle">baseline</text>
</svg>
`, barsLeft+x(1), chartTop-6, bottom, bottom+16)
	return b.String()
}
