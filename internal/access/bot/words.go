package bot

// Each list holds lower-case text of two bytes or more, split at "|". A "^" stands for the start of the agent.
const (
	// crawlerMarks give a crawler away even beside the name of a browser or an HTTP library.
	crawlerMarks = "bot|crawl|spider|scraper|slurp|headless|lighthouse|externalhit|externalagent|" +
		"+http|(http://|(https://|; http://|; https://|mailto:|[at]|(at)|" +
		"linkpresentation|synthetic|playwright|puppeteer|selenium|phantomjs|" +
		"^whatsapp/|^bluesky/|^mastodon/|(mastodon/|^mattermost|-user/|googleother|google-inspectiontool|" +
		"chatgpt-user|claude-user|claude-web|perplexity-user|mistralai-user|amzn-user|manus-user|kimi-user|externalfetcher|" +
		"google-agent|googleagent|gemini-deep-research|google-notebooklm"

	// harmlessMarks hold one of the other marks by chance: phones, apps, and add-ons that leave their address.
	harmlessMarks = "cubot|idbot|abbot|talbot|botim|bott|botan|botsw|buzzfeed|newsfeed|feedback|tuscan|" +
		"(compatible; opera|(compatible; icab|(compatible; aol|user-agent|; http://bsalsa.com|(http://www.avantbrowser.com|" +
		"(http://bsalsa.com|http://bsalsa.com|; http://www.avantbrowser.com|" +
		"(compatible; msie|; compatible; msie|(compatible; konqueror|(+https://github.com/bitinn/node-fetch|(+https://github.com/node-fetch/node-fetch|(https://github.com/sindresorhus/got"

	// readerMarks name HTTP clients, and the apps that embed a browser.
	readerMarks = "curl/|^curl|^wget|okhttp|go-http-client|^fasthttp|go-resty|^node|undici|axios|^got |^got/|superagent|^bun/|^deno/|" +
		"python-requests|python-urllib|python-httpx|aiohttp|^httpie|^dart|^dio|cfnetwork|alamofire|^dalvik|cronet|ktor|" +
		"^java/|^java-http-client|apache-httpclient|reactornetty|^guzzlehttp|^php/|^symfony httpclient|^ruby|^faraday|^rest-client|" +
		"^reqwest|^ureq|^restsharp|powershell/|^libwww-perl|^hackney|^postmanruntime|^insomnia|^bruno|^apollo|^graphql|^next.js|^vercel edge|" +
		"^k6/|^grafana k6|^hey/|^oha/|^apachebench|^unityplayer|" +
		"; wv)|electron/|fban/|fb_iab|instagram |micromessenger|snapchat/|[pinterest/|[linkedinapp]|twitter for|kakaotalk|naver(inapp|" +
		" line/|telegram-android|musical_ly|waios/|wa4a/|duckduckgo/| gsa/"

	// crawlerHints give a crawler away where no reader mark stands beside them.
	crawlerHints = "http://|https://|www.|.com|.org|.io/|.io)|.ai/|.ai)|(compatible|; compatible|google-|-google|-ai/|^anthropic|^cohere|" +
		"preview/|linkpreview|web preview|monitor|uptime|check|scan|fetch|feed|rss|scrap|archiv|index|validat|verif|probe|audit|" +
		"analy|inspect|extract|sitemap|screenshot|thumbnail|favicon|webhook|research|survey|agent/|-agent|resolver|expander|" +
		"^google|datanyze|appinsights|silktide|thousandeyes|catchpoint|hotjar|newsnow|sitelock|imgproxy"

	// browserWords are all that the common browsers say outside the brackets that describe the device.
	browserWords = "mozilla|applewebkit|khtml|like|gecko|chrome|chromium|safari|mobile|version|firefox|crios|fxios|" +
		"edg|edga|edge|edgios|opr|opt|opx|samsungbrowser|yabrowser|yowser|vivaldi|brave|ddg|ubuntu"
)
