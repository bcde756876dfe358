package importer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/discovery/scope"
	"github.com/viewrank/viewrank/internal/transfer/importer"
	"github.com/viewrank/viewrank/viewranktest"
)

// reading is a file, and either the views that it gives a new site or a part of its refusal.
type reading struct {
	text    string
	options importer.Options
	siteURL string
	want    counts
	refusal string
}

type counts = map[string]string

func checkReadings(t *testing.T, readings map[string]reading) {
	t.Helper()
	for name, r := range readings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, viewranktest.SQLAlone())
			var err error
			s.scope, err = scope.Parse([]string{r.siteURL})
			require.NoError(t, err)
			r.options.Create = true
			if _, err = s.try(r.text, r.options); r.refusal != "" {
				assert.ErrorContains(t, err, r.refusal)
				assert.Empty(t, s.views())
				return
			}
			require.NoError(t, err)
			assert.Equal(t, r.want, s.views())
		})
	}
}

func dateColumn(name string) importer.Options {
	return importer.Options{Columns: importer.ColumnNames{Date: name}}
}

func TestTotalsThatMayOverlapAreNotGuessedAt(t *testing.T) {
	t.Parallel()
	const periods = "page,span,views\n/a,month,10\n/b,month,1\n/a/,year,30\n"
	checkReadings(t, map[string]reading{
		"an unknown column":     {text: periods, refusal: `line 4: "/a/" has a total on line 2 too, and the rows differ in a column that is not understood ("span")`},
		"the user says so":      {text: periods, options: importer.Options{Sum: true}, want: counts{"/a": "40", "/b": "1"}},
		"JSON":                  {text: `{"page":"/a","views":1,"span":"day"}{"page":"/a","views":2}`, refusal: "--sum"},
		"a nameless column":     {text: ",page,views\nday,/a,1\nyear,/a,2\n", refusal: "--sum"},
		"the same unknown cell": {text: "page,span,views,visitors\n/a,all,10,7\n/a?x,all,5,3\n", want: counts{"/a": "15"}},
		"joined files":          {text: "page,year,views\n/a,2024,1\npage,year,views\n/a,2025,2\n", want: counts{"/a": "3"}},
		"a known format":        {text: "Page path and screen class,Country,Views\n/a,Peru,1\n/a,Chad,2\n", want: counts{"/a": "3"}},
		"segments":              {text: "Page,Segment,Pageviews,Unique Pageviews\n/a,All Users,9,8\n/a,Mobile,2,2\n", refusal: `("Segment")`},
		"a counter twice":       {text: `{"data":{"Counter":[{"url":"/a","time":7},{"url":"/a","time":9},{"url":"/a","time":8},{"url":"/a/","time":1}]}}`, want: counts{"/a": "10"}},
	})
}

func TestADayColumnThatMayBeWhenTheRowWasMade(t *testing.T) {
	t.Parallel()
	const bare = "postid,day,pageviews\n1,2025-03-04,5\n"
	checkReadings(t, map[string]reading{
		"a post on two days": {text: bare + "1,2025-03-14,2\n", want: counts{"post-1": "7 2025-03-04:5 2025-03-14:2"}},
		"no time of day":     {text: bare + "2,2025-03-14 00:00:00,2\n", refusal: `pass --date-column="day" if`},
		"a 12-hour clock":    {text: "postid,day,pageviews\n1,3/4/2025 12:00:00 AM,5\n", refusal: "ambiguous"},
		"a serial number":    {text: "postid,day,pageviews\n1,45730.34,5\n", want: counts{"post-1": "5"}},
		"named as days":      {text: bare, options: dateColumn("day"), want: counts{"post-1": "5 2025-03-04:5"}},
		"named as totals":    {text: bare, options: dateColumn("none"), want: counts{"post-1": "5"}},
	})
}

func TestHosts(t *testing.T) {
	t.Parallel()
	const two = "url,views\nhttps://store.example.org/faq,80\nhttp://www.example.org/faq,4\nEXAMPLE.org:443/faq,2\nhttps://store.example.org/cart,9\n"
	checkReadings(t, map[string]reading{
		"no site-url":      {text: two, refusal: `hosts: "store.example.org", "example.org"; pass --site-url`},
		"site-url":         {text: two, siteURL: "https://example.org/", want: counts{"/faq": "6"}},
		"another site-url": {text: two, siteURL: "https://example.net/", refusal: "several hosts"},
		"all":              {text: two, siteURL: "https://example.org/", options: importer.Options{AllHosts: true}, want: counts{"/faq": "86", "/cart": "9"}},
		"a former domain":  {text: "url,views\nhttps://old.example/a,3\n", siteURL: "https://example.org/", want: counts{"/a": "3"}},
		"beside paths":     {text: "url,views\nhttps://old.example/a,3\n/a,1\n", siteURL: "https://example.org/", want: counts{"/a": "1"}},
		"a column":         {text: "hostname,path,views\nexample.org,/a,3\nlocalhost,/a,50\n", siteURL: "https://example.org/", want: counts{"/a": "3"}},
		"Plausible": {
			text:    "date,hostname,page,visits,visitors,pageviews\n2025-03-04,example.org,/a,1,1,2\n2025-03-04,cache.example,/b,1,1,3\n",
			siteURL: "https://example.org/", want: counts{"/a": "2 2025-03-04:2", "/b": "3 2025-03-04:3"},
		},
		"two sites of Umami": {text: "website_id,url_path,event_type,created_at\nx,/a,1,2025-03-04\ny,/a,1,2025-03-04\n", refusal: `line 3: website_id is "y"`},
	})
}

func TestOtherShapesOfTheSources(t *testing.T) {
	t.Parallel()
	const goat, ua = "2Path,Event,Bot,FirstVisit,Date\n", "Page,Pageviews,Unique Pageviews\n/a,5,4\n\nDay Index,Pageviews\n3/4/23,5\n"
	checkReadings(t, map[string]reading{
		"hash routes":            {text: "path,views\n/,1\n/#/docs,20\n/#!/help,300\n/#top,4\n", want: counts{"/": "5", "/docs": "20", "/help": "300"}},
		"a sheet's truth values": {text: goat + "/a,FALSE,0.0,TRUE,3/14/2025 9:00\n", want: counts{"/a": "1 2025-03-14:1"}},
		"translated ones":        {text: goat + "/a,FALSCH,0,WAHR,2025-03-14\n", refusal: `line 2: Event "FALSCH" is not a number, true or false`},
		"a view with no time":    {text: goat + "/a,0,0,1,\n", refusal: "line 2: the date is missing"},
		"periods without dates":  {text: "id,type,period,count\n1,4,total,5\n", options: dateColumn("none"), refusal: "leave out --date-column"},
		"a total retyped":        {text: "id,type,period,count\n1,4,total.,5\n2,4,ｔｏｔａｌ,6\n,,Total,11\n", want: counts{"post-1": "5", "post-2": "6"}},
		"a total translated":     {text: "id,type,period,count\n1,4,Gesamt,5\n", refusal: `period "Gesamt" is not a date`},
		"Waline's table":         {text: "id,time,reaction0,url\n1,4,,/a\n2,4,,/a\n3,NULL,1,/b\n", want: counts{"/a": "4", "/b": "0"}},
		"LeanCloud's results":    {text: `{"results":[{"objectId":"x","url":"/a","time":4}]}`, want: counts{"/a": "4"}},
		"LeanCloud's comments":   {text: "#filetype:JSON-streaming {}\n" + `{"objectId":"x","url":"/a","comment":"Hi"}`, refusal: "line 2: no column of views"},
		"Matomo's JSON":          {text: `[{"label":"blog","nb_hits":9},{"label":"/a","nb_hits":4,"url":"http://example.org/a"}]`, want: counts{"/a": "4"}},
		"Matomo's titles":        {text: "label,nb_visits,nb_hits\nHello,1,2\n", refusal: "no column of posts"},
		"pages below a chart":    {text: ua + "Page,Pageviews\n/a,2\n", refusal: "line 6: a second table begins"},
		"joined after a chart":   {text: ua + ua, want: counts{"/a": "10"}},
	})
}

func TestGoogleAnalyticsInEachLanguage(t *testing.T) {
	t.Parallel()
	readings := map[string]reading{}
	for _, header := range []string{
		"Page path and screen class,Date,Views", "网页路径和屏幕类,日期,浏览次数", "網頁路徑和畫面類別,日期,瀏覽次數", "ページパスとスクリーン クラス,日付,表示回数",
		"페이지 경로 및 화면 클래스,날짜,조회수", "Ruta de página y clase de pantalla,Fecha,Vistas", "Caminho da página e classe da tela,Data,Visualizações",
		"Chemin de la page et classe de l’écran,Date,Vues", "Seitenpfad und Bildschirmklasse,Datum,Aufrufe",
		"Percorso pagina e classe schermata,Data,Visualizzazioni", "Путь к странице и класс экрана,Дата,Просмотры",
	} {
		readings[header] = reading{text: "# ---\n" + header + "\n,,7\n/a,20250304,7\n", want: counts{"/a": "7 2025-03-04:7"}}
	}
	checkReadings(t, readings)
}

func TestTheReportSaysWhatWasLeftOutOrMerged(t *testing.T) {
	t.Parallel()
	s := newSite(t, viewranktest.SQLAlone())
	report := s.load(sample(t, "goatcounter.csv"), create)
	assert.Equal(t, "GoatCounter", report.Source)
	assert.Equal(t, map[string]int64{"bots": 1, "events": 1, "repeats within a visit": 1}, report.LeftOut)

	report = s.load("path,views\n/s/xY,1\n/s/Xy/,2\n/s/xY/?a,4\n/%c3%a9,1\n/%C3%A9,1\n", create)
	assert.Equal(t, [][]string{{"/s/xY", "/s/Xy/"}}, report.Spellings)
	assert.Equal(t, "7", s.views()["/s/xY"])
}
