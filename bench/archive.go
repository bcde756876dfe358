package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// coldSamples is how many boards of each kind are asked for once.
const coldSamples = 7

// archiveTest times the boards that come from SQL, cold and warm, beside today's live board.
func (b *bench) archiveTest(ctx context.Context, out io.Writer) error {
	var table strings.Builder
	fmt.Fprintf(&table, "%s posts, %s per-day rows.\n\n", number(float64(b.posts)), number(float64(b.posts*len(b.days))))
	table.WriteString("| Top ten | Cold, median | Cold, slowest | Warm, requests a second |\n| --- | ---: | ---: | ---: |\n")
	// Each sample is another board: $day is a day, and $tag a tag.
	for _, board := range []struct {
		title, arguments string
		step             int // days from one sample to the next
	}{
		{"today (live)", "period:DAY", 0},
		{"a past day", `period:DAY,date:\"$day\"`, 1},
		{"a past week", `period:WEEK,date:\"$day\"`, 7},
		{"last 7 days", `period:LAST_7_DAYS,date:\"$day\"`, 1},
		{"last 30 days", `period:LAST_30_DAYS,date:\"$day\"`, 1},
		{"a tag's month", `period:MONTH,date:\"$day\",tag:\"$tag\"`, 1},
		{"a tag's last 30 days", `period:LAST_30_DAYS,date:\"$day\",tag:\"$tag\"`, 1},
	} {
		var w workload
		var cold []time.Duration
		for i := range coldSamples {
			day := b.days[min((i+1)*board.step, len(b.days)-1)].Format(time.DateOnly)
			arguments := strings.NewReplacer("$day", day, "$tag", tagName(i)).Replace(board.arguments)
			w = list("{rankings("+arguments+"){rank views post{id slug title}}}", 10, 1)
			began := time.Now()
			if _, err := b.viewrank.ask(ctx, 0, w); err != nil {
				return err
			}
			cold = append(cold, time.Since(began).Round(100*time.Microsecond))
		}
		warm, err := b.viewrank.load(ctx, w, b.connections, b.readWindow)
		if err != nil {
			return err
		}
		table.WriteString(cells(board.title, quantile(cold, 0.5).String(), quantile(cold, 1).String(), number(warm.rate())))
	}
	_, err := io.WriteString(out, table.String())
	return errors.Join(err, b.viewrank.wrong.take())
}

// lastDays returns today and the days before it.
func lastDays(today time.Time, n int) []time.Time {
	days := make([]time.Time, n)
	for back := range days {
		days[back] = today.AddDate(0, 0, -back)
	}
	return days
}
