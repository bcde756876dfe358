package importer

import (
	"slices"
	"strings"
)

// source is a tool's export, which is known by its header. Columns are named as
// nameKey makes them, with spaces between them.
type source struct {
	name    string
	marks   string           // the columns that it must have; | separates alternatives
	names   map[field]string // tried before the usual names
	ignored string           // columns that are not what their names suggest
	filters []filter

	perView   bool   // a row is one view, at a time in UTC
	counters  bool   // a row is the counter of its address, which a race may have stored twice. Blank is 0.
	footed    bool   // an undated row with no post is the sum of the others
	chart     bool   // a table of the whole site's views by day may follow
	allTime   string // in place of a date, it makes the row its post's total
	madeOn    string // when the row was made, though another file with this header may mean the day of the views
	overlaps  string // rows that differ in these columns may count the same views
	site      string // the column that tells the sites of one installation apart
	blankPost string // why a row with no address is skipped
}

// filter leaves out the rows whose number or truth value in a column is not one to keep.
type filter struct {
	column string
	keep   []int64
	what   string // the others, as the report names them
}

// sources is searched from the top. Rows of a known source are summed, whatever else they differ in.
var sources = []*source{
	{
		name: "GoatCounter", marks: "firstvisit bot event date", perView: true,
		names: map[field]string{fieldPost: "2path 1path"}, // The format's version is written before the first name.
		filters: []filter{
			{"bot", []int64{0}, "bots"}, {"event", []int64{0}, "events"}, {"firstvisit", []int64{1}, "repeats within a visit"},
		},
	},
	{
		name: "Umami", marks: "urlpath eventtype createdat", perView: true, site: "websiteid", ignored: "tag",
		names:   map[field]string{fieldPost: "urlpath", fieldQuery: "urlquery", fieldDate: "createdat"},
		filters: []filter{{"eventtype", []int64{1}, "events"}},
	},
	{
		name: "Post Views Counter", marks: "id|postid type period count", allTime: "total", overlaps: "content",
		names:   map[field]string{fieldExternalID: "postid id", fieldViews: "count", fieldDate: "period"},
		filters: []filter{{"type", []int64{0, 4}, "weeks, months and years"}},
	},
	{name: "WordPress Popular Posts", marks: "postid viewdate pageviews"},
	{name: "WordPress Popular Posts", marks: "day lastviewed", ignored: "day"},
	{name: "WordPress Popular Posts", marks: "postid day pageviews", madeOn: "day"},
	{
		name: "Waline", marks: "url reaction0|reaction1|reaction2|reaction3|reaction4|reaction5|reaction6|reaction7|reaction8",
		counters: true, names: map[field]string{fieldViews: "time"},
	},
	{name: "LeanCloud", marks: "objectid|xid url time|times|views|hits", counters: true, names: map[field]string{fieldViews: "views hits time times"}},
	// A row sums its page over all hosts, and names any one of them.
	{name: "Plausible", marks: "date hostname page visits visitors pageviews", ignored: "hostname"},
	{name: "Plausible", marks: "name pageviews timeonpage", names: map[field]string{fieldPost: "name"}},
	{
		name: "Matomo", marks: "label nbhits|uniquepageviews", names: map[field]string{fieldPost: "metadataurl url", fieldViews: "nbhits"},
		blankPost: "a folder or a sum of pages; export the report flattened, with all rows",
	},
	{name: "Universal Analytics", marks: "page pageviews uniquepageviews|avgtimeonpage", footed: true, chart: true, overlaps: "segment daterange"},

	ga4("Page path and screen class|Page path + query string|Page path + query string and screen class", "Views", "Date", "Segment|Comparison|Date range"),
	ga4("网页路径和屏幕类|网页路径|网页路径 + 查询字符串", "浏览次数|查看次数", "日期", "细分|比较对象|日期范围"),
	ga4("網頁路徑和畫面類別|網頁路徑|網頁路徑 + 查詢字串", "瀏覽次數|觀看次數", "日期", "區隔|比較項目|日期範圍"),
	ga4("ページパスとスクリーン クラス|ページパス|ページパス + クエリ文字列", "表示回数", "日付", "セグメント|比較|期間"),
	ga4("페이지 경로 및 화면 클래스|페이지 경로|페이지 경로 + 쿼리 문자열", "조회수", "날짜", "세그먼트|비교|기간"),
	ga4("Ruta de página y clase de pantalla|Ruta de la página y clase de pantalla", "Vistas|Visualizaciones|Visitas", "Fecha", "Segmento|Comparación|Periodo"),
	ga4("Caminho da página e classe da tela|Caminho da página e classe do ecrã", "Visualizações", "Data", "Segmento|Comparação|Período"),
	ga4("Chemin de la page et classe de l'écran|Chemin de la page et classe d'écran", "Vues", "Date", "Segment|Comparaison|Période"),
	ga4("Seitenpfad und Bildschirmklasse|Seitenpfad", "Aufrufe", "Datum", "Segment|Vergleich|Zeitraum"),
	ga4("Percorso pagina e classe schermata", "Visualizzazioni", "Data", "Segmento|Confronto|Intervallo di date"),
	ga4("Путь к странице и класс экрана", "Просмотры", "Дата", "Сегмент|Сравнение|Диапазон дат"),
	// An exploration of another dimension that names a page.
	{name: "Google Analytics 4", marks: "pagepath|pagelocation|fullpageurl views activeusers|totalusers", footed: true, overlaps: "segment comparison daterange"},
}

// unknownSource stands for any other file.
var unknownSource = &source{}

// ga4 is Google Analytics 4 in one language. It takes names as they are shown, with | between them.
func ga4(page, views, date, overlaps string) *source {
	keys := func(names, separator string) string {
		list := strings.Split(names, "|")
		for i, name := range list {
			list[i] = nameKey(name)
		}
		return strings.Join(list, separator)
	}
	return &source{
		name: "Google Analytics 4", marks: keys(page, "|"), footed: true, overlaps: keys(overlaps, " "),
		names: map[field]string{fieldPost: keys(page, " "), fieldViews: keys(views, " "), fieldDate: keys(date, " ")},
	}
}

func sourceOf(keys []string) *source {
	for _, s := range sources {
		if s.matches(keys) {
			return s
		}
	}
	return unknownSource
}

func (s *source) matches(keys []string) bool {
	for mark := range strings.FieldsSeq(s.marks) {
		if !slices.ContainsFunc(strings.Split(mark, "|"), func(key string) bool { return slices.Contains(keys, key) }) {
			return false
		}
	}
	return true
}
