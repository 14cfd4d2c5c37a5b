package main

import "example.com/glass/bench/site"

// A step is one action, as each tool's command. An empty command means that the tool lacks the action.
// PAGE and FORM are placeholders for URLs, HERE for the working directory, and NEW for an unused file name.
type step struct {
	name                            string
	glass, agentBrowser, playwright string // arguments, separated by |

	before         []step // not timed
	expected       string // a substring of the output
	expectedEvent  string // an entry of the page's `seen` set after the step
	savedExtension string // the extension of the file that the step must save
}

var (
	openPage   = step{name: "navigate", glass: "navigate|PAGE", agentBrowser: "open|PAGE", playwright: "open|PAGE"}
	openForm   = step{glass: "navigate|FORM", agentBrowser: "open|FORM", playwright: "open|FORM"}
	goBack     = step{glass: "back", agentBrowser: "back", playwright: "back"}
	check      = step{name: "check", glass: "check|css=#tug", agentBrowser: "check|#tug", playwright: "check|#tug", expectedEvent: "check"}
	expand     = step{name: "expand", glass: "expand|css=#tides", expectedEvent: "expand"}
	listEvents = step{name: "evaluate", glass: "evaluate|" + listEventsScript, agentBrowser: "eval|" + listEventsScript, playwright: "evaluate|" + listEventsScript, expected: "seen:"}
	download   = step{name: "download", glass: "download|css=#save", agentBrowser: "download|#save|NEW.bin", playwright: "download|#save|NEW.bin", savedExtension: ".bin"}
)

const listEventsScript = "`seen: ${[...seen].join(` `)} ${scrollY > 100 ? `scroll` : ``} .`"

// steps run in this order, after openPage. Those with an expectedEvent precede listEvents.
var steps = []step{
	{name: "wait", glass: "wait|css=#ring", agentBrowser: "wait|#ring", playwright: "wait|#ring"},
	{name: "tabs", glass: "tabs", agentBrowser: "tab|list", playwright: "tabs", expected: "/wide/"},

	{name: "observe", glass: "observe", expected: site.Heading},
	{name: "observe-full", glass: "observe|--full", agentBrowser: "snapshot", playwright: "outline", expected: site.EndMarker},
	{name: "text", glass: "text", agentBrowser: "get|text|body", playwright: "text", expected: site.EndMarker},
	{name: "markdown", glass: "text|--markdown", expected: site.EndMarker},
	{name: "html", glass: "html", agentBrowser: "get|html|body", playwright: "html", expected: site.EndMarker},
	{name: "value", glass: "value|css=#port", agentBrowser: "get|value|#port", playwright: "value|#port", expected: "Bergen"},
	{name: "extract", glass: "extract|--each|.item|--field|name=.name|--field|price=.price", playwright: "extract", expected: "4.50"},
	{name: "screenshot", glass: "screenshot|NEW.png", agentBrowser: "screenshot|./NEW.png", playwright: "screenshot|NEW.png", savedExtension: ".png"},
	{name: "pdf", glass: "pdf|NEW.pdf", agentBrowser: "pdf|NEW.pdf", playwright: "pdf|NEW.pdf", savedExtension: ".pdf"},
	{name: "console", glass: "console", agentBrowser: "console", playwright: "console", expected: "office open"},
	{name: "network", glass: "network", playwright: "network", expected: "http://"},
	{name: "cookies", glass: "cookies", agentBrowser: "cookies", playwright: "cookies", expected: "visitor"},
	{name: "storage", glass: "storage", agentBrowser: "storage|local", playwright: "storage", expected: "visitor"},
	{name: "expect", glass: "expect|css=#ring"},
	{name: "cdp", glass: "cdp|Page.getLayoutMetrics", expected: "cssContentSize"},

	{name: "click", glass: "click|css=#ring", agentBrowser: "click|#ring", playwright: "click|#ring", expectedEvent: "click"},
	{name: "click-by-name", glass: "click|role=button;name=Bell", agentBrowser: "find|role|button|click|--name|Bell", playwright: "click|role=button[name='Bell']", expectedEvent: "bell"},
	{name: "fill", glass: "fill|css=#ship|Fram", agentBrowser: "fill|#ship|Fram", playwright: "fill|#ship|Fram", expectedEvent: "fill-Fram"},
	{name: "type", glass: "type|urgent|--target|css=#note", agentBrowser: "type|#note|urgent", playwright: "type|#note|urgent", expectedEvent: "type-urgent"},
	{name: "press", glass: "press|Escape", agentBrowser: "press|Escape", playwright: "press|Escape", expectedEvent: "press-Escape"},
	{name: "select", glass: "select|css=#flag|Blue", agentBrowser: "select|#flag|Blue", playwright: "select|#flag|Blue", expectedEvent: "select-Blue"},
	check,
	{name: "uncheck", glass: "uncheck|css=#tug", agentBrowser: "uncheck|#tug", playwright: "uncheck|#tug", expectedEvent: "uncheck", before: []step{check}},
	expand,
	{name: "collapse", glass: "collapse|css=#tides", expectedEvent: "collapse", before: []step{expand}},
	{name: "hover", glass: "hover|css=#tip", agentBrowser: "hover|#tip", playwright: "hover|#tip", expectedEvent: "hover"},
	{name: "drag", glass: "drag|css=#crate|css=#hold", agentBrowser: "drag|#crate|#hold", playwright: "drag|#crate|#hold", expectedEvent: "drag"},
	{name: "upload", glass: "upload|css=#papers|" + uploadName, agentBrowser: "upload|#papers|HERE/" + uploadName, playwright: "upload|#papers|" + uploadName, expectedEvent: "upload-" + uploadName},
	{name: "dialog", glass: "dialog|accept", expectedEvent: "dialog-true", before: []step{{glass: "click|css=#ask"}}},
	{name: "dismiss-consent", glass: "dismiss-consent", expectedEvent: "consent"},
	{name: "scroll", glass: "scroll|down", agentBrowser: "scroll|down|600", playwright: "scroll", expectedEvent: "scroll"},
	listEvents,

	// glass reads a large page again only after a style recalculation, which the input above has caused.
	{name: "text-after-input", glass: "text", agentBrowser: "get|text|body", playwright: "text", expected: site.EndMarker},

	{name: "forward", glass: "forward", agentBrowser: "forward", playwright: "forward", before: []step{goBack}},
	{name: "back", glass: "back", agentBrowser: "back", playwright: "back", before: []step{openForm}},
	{name: "reload", glass: "reload", agentBrowser: "reload", playwright: "reload"},
}

const uploadName = "papers.txt"
