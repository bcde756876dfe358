package importer_test

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/viewrank/viewrank/internal/transfer/importer"
)

// zipped takes each file's name and then its content.
func zipped(t *testing.T, files ...string) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		w, err := archive.Create(file[0])
		require.NoError(t, err)
		_, err = io.WriteString(w, file[1])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.String()
}

func tarred(t *testing.T, files ...string) string {
	t.Helper()
	var packed strings.Builder
	archive := tar.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))}))
		_, err := io.WriteString(archive, file[1])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.String()
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

// workbook has a sheet of notes, and then one with the rows.
func workbook(t *testing.T, from1904 bool, rows ...[]any) string {
	t.Helper()
	book := excelize.NewFile()
	require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	require.NoError(t, book.SetCellValue("Sheet1", "A1", "Notes"))
	_, err := book.NewSheet("Pages")
	require.NoError(t, err)
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Pages", fmt.Sprint("B", i+2), &row))
	}
	rounded, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`0,"K"`)})
	require.NoError(t, err)
	require.NoError(t, book.SetColStyle("Pages", "C", rounded))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestArchives(t *testing.T) {
	t.Parallel()
	const one, two = "page,views\n/a,1\n", "page,views\n/a,20\n"
	both, packed := zipped(t, "x/one.csv", one, "x/two.csv", two), gzipped(t, one)
	checkReadings(t, map[string]reading{
		"gzip": {text: packed, want: counts{"/a": "1"}},
		"Plausible's zip": {text: zipped(t,
			"imported_visitors.csv", "date,visitors,pageviews\n2025-03-04,1,90\n",
			"imported_entry_pages.csv", "date,entry_page,visitors,pageviews\n2025-03-04,/a,1,80\n",
			"imported_pages.csv", "date,hostname,page,visits,visitors,pageviews\n2025-03-04,example.com,/a,1,1,2\n",
			"__MACOSX/._imported_pages.csv", one, "empty.csv", ""), want: counts{"/a": "2 2025-03-04:2"}},
		"LeanCloud's tar": {text: gzipped(t, tarred(t,
			"Comment.0.jsonl", `{"objectId":"c","url":"/a"}`, "Counter.0.jsonl", `{"objectId":"d","url":"/a","time":3}`)), want: counts{"/a": "3"}},
		"two tables":       {text: both, refusal: `"x/one.csv", "x/two.csv"; name one with --part`},
		"one is broken":    {text: zipped(t, "one.csv", one, "two.csv", "page,views\n\"/a,1"), refusal: "several parts"},
		"one is named":     {text: both, options: importer.Options{Part: "two.csv"}, want: counts{"/a": "20"}},
		"a pattern":        {text: both, options: importer.Options{Part: "*.csv"}, want: counts{"/a": "21"}},
		"a wrong name":     {text: both, options: importer.Options{Part: "six.csv"}, refusal: `but the file holds "x/one.csv"`},
		"no table":         {text: zipped(t, "a.txt", "Hello", "b.txt", "Bye"), refusal: "no part of the file"},
		"a cut gzip":       {text: packed[:len(packed)-4], refusal: "damaged or incomplete"},
		"a cut zip":        {text: both[:len(both)-30], refusal: "damaged or incomplete"},
		"a cut tar":        {text: tarred(t, "one.csv", two)[:512+len(two)-2], refusal: "damaged or incomplete"},
		"a nested archive": {text: gzipped(t, packed), refusal: "another archive"},
	})
}

func TestWorkbooks(t *testing.T) {
	t.Parallel()
	header, row := []any{"Page", "Views", "Date"}, []any{"/a", 1234, time.Date(2021, time.March, 4, 0, 0, 0, 0, time.UTC)}
	checkReadings(t, map[string]reading{
		"values, not formats": {text: workbook(t, false, header, row), want: counts{"/a": "1234 2021-03-04:1234"}},
		"dates from 1904":     {text: workbook(t, true, header, row), want: counts{"/a": "1234 2021-03-04:1234"}},
		"a bad row":           {text: workbook(t, false, header, nil, []any{"/a", "many"}), refusal: `line 4: Views "many"`},
		"broken XML":          {text: zipped(t, "xl/workbook.xml", "", "xl/worksheets/sheet1.xml", "<worksheet><sheetData><row>"), refusal: "damaged"},
		"the old format":      {text: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", refusal: "save it as .xlsx"},
	})
}

func TestArchiveBombsAreRefused(t *testing.T) {
	t.Parallel()
	bomb := "page,views\n" + strings.Repeat(strings.Repeat(" ", 1<<16)+"\n", 600)
	var many []string
	for i := range 1001 {
		many = append(many, fmt.Sprint(i), "")
	}
	checkReadings(t, map[string]reading{
		"gzip":       {text: gzipped(t, bomb), refusal: "more than 200 times its size"},
		"zip":        {text: zipped(t, "a.csv", bomb), refusal: "more than 200 times its size"},
		"many files": {text: zipped(t, many...), refusal: "more than 1000 files"},
		"styles":     {text: zipped(t, "xl/workbook.xml", "", "xl/styles.xml", bomb[:17<<20]), refusal: "16 MB of other things"},
		"a wide row": {
			text:    zipped(t, "xl/workbook.xml", "", "xl/worksheets/sheet1.xml", "<worksheet><sheetData><row>"+strings.Repeat("<c><v>0</v></c>", 1001)),
			refusal: "more than 1000 cells",
		},
	})
}
