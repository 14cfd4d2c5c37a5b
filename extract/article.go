package extract

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"

	"example.com/glass/internal/base/sanitize"
)

// ErrNoArticle is the error for a page that has no main text.
var ErrNoArticle = errors.New("found no article on this page; read it without --article")

// Article gives the title and main text of a page, without its navigation and
// other boilerplate, as plain text or as Markdown.
func Article(source, title string, markdown bool) (string, error) {
	content, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", err
	}
	document, err := html.Parse(strings.NewReader("<title>" + html.EscapeString(title) + "</title>"))
	if err != nil {
		return "", err
	}
	(&normalizer{resolveURL: keepText, redact: keepText}).appendCopy(getElement(document).LastChild, content)
	parser := readability.NewParser()
	parser.KeepClasses = true // They name the languages of code blocks.
	article, err := parser.ParseAndMutate(document, new(url.URL))
	if err != nil {
		return "", fmt.Errorf("cannot find the article: %w", err)
	}
	if article.Node == nil {
		return "", ErrNoArticle
	}
	var body strings.Builder
	if markdown {
		body.WriteString("<h1>" + html.EscapeString(article.Title()) + "</h1>")
		if err := article.RenderHTML(&body); err != nil {
			return "", err
		}
		return Markdown(body.String())
	}
	body.WriteString(article.Title() + "\n\n")
	err = article.RenderText(&body)
	return sanitize.Text(strings.TrimSpace(body.String())), err
}
