package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const maxVisitBytes = 50

type report struct {
	options
	machine    string
	rows       []row
	failed     []row // could not be measured
	peaks      []peakMemory
	sieges     []siege
	visits     int
	visitBytes float64
}

type row struct {
	scenario
	rounds []round
	wrong  error
}

type peakMemory struct {
	resident
	side      string
	must, aim uint64 // 0 is none
}

// comparison holds medians over the rounds. The ratio, viewrank's figure to the
// baseline's, is taken within each round, where the machine was most alike.
type comparison struct{ viewrank, baseline, ratio float64 }

func (r row) compare(figure func(turn) float64) comparison {
	var ours, theirs, ratios []float64
	for _, round := range r.rounds {
		a, b := figure(round.viewrank), figure(round.baseline)
		ours, theirs, ratios = append(ours, a), append(theirs, b), append(ratios, a/b)
	}
	return comparison{median(ours), median(theirs), median(ratios)}
}

func (r row) throughput() comparison { return r.compare(func(t turn) float64 { return t.rate }) }

func median(values []float64) float64 {
	upper := quantile(values, 0.5)
	return (values[(len(values)-1)/2] + upper) / 2
}

func (r report) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s posts with %d months of views. Medians over %d x %s (reads: %s) at %d connections, flushing every %s.\n%s.\n\n",
		number(float64(r.posts)), r.months, r.rounds, r.window, r.readWindow, r.connections, r.flushInterval, r.machine)

	b.WriteString("| Requests a second | viewrank | Baseline | Ratio | Must | Aim | Verdict |\n| --- | ---: | ---: | ---: | ---: | ---: | --- |\n")
	for _, row := range r.rows {
		c, aim := row.throughput(), ""
		if row.must == 0 {
			b.WriteString(cells(row.title, number(c.viewrank), number(c.baseline), times(c.ratio), "", "", ""))
			continue
		}
		if row.aim > 0 {
			aim = times(row.aim)
		}
		b.WriteString(cells(row.title, number(c.viewrank), number(c.baseline), times(c.ratio), times(row.must), aim,
			row.verdict(c.ratio >= row.must, row.aim > 0 && c.ratio >= row.aim)))
	}
	for _, row := range r.failed {
		b.WriteString(cells(row.title, "", "", "", times(row.must), "", "**failed**"))
	}

	fmt.Fprintf(&b, "\n| Latency | p99 at %d connections | Baseline | Must be lower, aim half | Median at one | Baseline | Must be no worse, aim half |\n", r.connections)
	b.WriteString("| --- | ---: | ---: | --- | ---: | ---: | --- |\n")
	for _, row := range slices.DeleteFunc(slices.Clone(r.rows), row.isAside) {
		p99 := row.compare(func(t turn) float64 { return float64(t.p99) })
		lone := row.compare(func(t turn) float64 { return float64(t.lone) })
		b.WriteString(cells(row.title, row.latencyCells(p99, p99.ratio < 1), row.latencyCells(lone, lone.ratio <= 1)))
	}
	b.WriteString("\nThe beacon and `recordViews` are set against the baseline's `recordView`. Figures for `recordViews` are per view.\nIn the rows of PostgreSQL, viewrank on MySQL stands in the baseline's column.\n")

	b.WriteString("\n| Memory | Measured | Its program's file | Must | Verdict |\n| --- | ---: | ---: | ---: | --- |\n")
	for _, p := range r.peaks {
		must, result := "", ""
		if p.must > 0 {
			must, result = "under "+megabytes(p.must), verdict(p.peak < p.must, p.peak < p.aim)
		}
		b.WriteString(cells("peak RSS of "+p.side, megabytes(p.peak), megabytes(p.program), must, result))
	}
	if r.visits > 0 {
		b.WriteString(cells("Redis per remembered visit, over "+number(float64(r.visits)), number(r.visitBytes)+" bytes", "",
			fmt.Sprint("under ", maxVisitBytes, " bytes"), verdict(r.visitBytes < maxVisitBytes, false)))
	}
	b.WriteString(siegeTable(r.sieges))
	return b.String()
}

func (r row) latencyCells(c comparison, must bool) string {
	result := times(c.ratio)
	if !r.claims {
		result += ": " + r.verdict(must, c.ratio <= 0.5)
	}
	return milliseconds(c.viewrank) + " | " + milliseconds(c.baseline) + " | " + result
}

func (r row) verdict(must, aim bool) string {
	if r.wrong != nil {
		return "**wrong answers**"
	}
	return verdict(must, aim)
}

func verdict(must, aim bool) string {
	switch {
	case !must:
		return "**miss**"
	case aim:
		return "aim met"
	}
	return "must met"
}

func (r report) wrongAnswers() (err error) {
	for _, row := range slices.Concat(r.rows, r.failed) {
		err = errors.Join(err, row.wrong)
	}
	return err
}

func cells(texts ...string) string { return "| " + strings.Join(texts, " | ") + " |\n" }

// number keeps three significant digits, or all before the point.
func number(n float64) string {
	if n >= 100 {
		return humanize.Comma(int64(math.Round(n)))
	}
	return fmt.Sprintf("%.3g", n)
}

func times(ratio float64) string        { return number(ratio) + "x" }
func megabytes(bytes uint64) string     { return number(float64(bytes)/1e6) + " MB" }
func milliseconds(nanos float64) string { return number(nanos/float64(time.Millisecond)) + " ms" }
