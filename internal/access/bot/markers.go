package bot

import "strings"

type verdict int

const (
	unknown verdict = iota
	reader
	crawler
)

type kind int

// Where several marks start at one byte, the first kind wins.
const (
	harmlessMark kind = iota
	crawlerMark
	readerMark
	crawlerHint
	kinds
)

type mark struct {
	text string
	kind kind
}

// markers finds all marks in one pass over an agent.
type markers struct {
	byStart      [1 << 10][]mark
	browserWords map[string]bool
}

func start(a, b byte) int { return int(a&31)<<5 | int(b&31) }

func newMarkers() *markers {
	m := &markers{browserWords: map[string]bool{}}
	for k, list := range [kinds]string{harmlessMarks, crawlerMarks, readerMarks, crawlerHints} {
		for text := range strings.SplitSeq(list, "|") {
			at := start(text[0], text[1])
			m.byStart[at] = append(m.byStart[at], mark{text, kind(k)})
		}
	}
	for word := range strings.SplitSeq(browserWords, "|") {
		m.browserWords[word] = true
	}
	return m
}

func (m *markers) judge(userAgent string) verdict {
	agent := "^" + strings.ToLower(userAgent)
	switch found := m.find(agent); {
	case found[crawlerMark]:
		return crawler
	case found[readerMark]:
		return reader
	case found[crawlerHint]:
		return crawler
	case m.plainBrowser(agent):
		return reader
	default:
		return unknown
	}
}

func (m *markers) find(agent string) (found [kinds]bool) {
	for i := 0; i+1 < len(agent); i++ {
		for _, mark := range m.byStart[start(agent[i], agent[i+1])] {
			if strings.HasPrefix(agent[i:], mark.text) {
				if found[mark.kind] = true; mark.kind == harmlessMark {
					i += len(mark.text) - 1
				}
				break
			}
		}
	}
	return found
}

// plainBrowser reports whether the agent says only what common browsers say,
// leaving aside versions and the device in the first brackets.
func (m *markers) plainBrowser(agent string) bool {
	product, rest, _ := strings.Cut(agent, "(")
	if rest != "" && product != "^mozilla/5.0 " {
		return false
	}
	_, rest, _ = strings.Cut(rest, ")")
	for _, part := range [...]string{product[1:], rest} {
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == ' ' || r == '(' || r == ')' || r == ',' }) {
			if name, _, _ := strings.Cut(word, "/"); !m.browserWords[name] {
				return false
			}
		}
	}
	return true
}
