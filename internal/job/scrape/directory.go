package scrape

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/glass/extract"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/fileio"
	"example.com/glass/internal/base/remedy"
)

const (
	markdownField = "markdown"
	fileSuffix    = "_file"
)

// A Directory saves the Markdown of rows, and the files that their fields link to. It is not safe for concurrent use.
type Directory struct {
	Root *os.Root
	Path string // of Root, as rows show it
	// DownloadFields name the fields that hold the URLs of files. Reader and Retries are needed only for those.
	DownloadFields []string
	Reader         *Reader
	Retries        int

	rowCounts map[string]int       // Markdown rows, by page URL
	downloads map[string]*download // by file URL
}

// Save writes the Markdown of records, and starts their downloads. See saveMarkdown and startDownloads.
// If isRemoved reports true for a record, nothing is saved for it.
func (d *Directory) Save(ctx context.Context, records []Record, isRemoved func(Record) bool) (wait func() error, _ error) {
	removed := make([]bool, len(records))
	for i, record := range records {
		removed[i] = isRemoved(record)
	}
	if err := d.saveMarkdown(records, removed); err != nil {
		return nil, err
	}
	return d.startDownloads(ctx, records, removed)
}

// saveMarkdown moves the "markdown" field of each record to a file, whose path replaces it as "markdown_file".
func (d *Directory) saveMarkdown(records []Record, removed []bool) error {
	if d.rowCounts == nil {
		d.rowCounts = map[string]int{}
	}
	for i, record := range records {
		index := record.Index(markdownField)
		if index < 0 && d.DownloadFields == nil {
			return action.UsageError(remedy.NewError("", `the rows have no "markdown" field to save; select no fields, or add markdown=SELECTOR@markdown`, remedy.New(remedy.SetOption, "field")))
		} else if index < 0 {
			continue
		}
		fileMember := extract.NewNullCell(markdownField + fileSuffix)
		if markdown, ok := record[index].Text(); ok {
			pageURL, _ := record[record.Index("url")].Text()
			d.rowCounts[pageURL]++
			name := getFileName(pageURL, ".md", d.rowCounts[pageURL])
			fileMember = extract.NewCell(fileMember.Name, filepath.Join(d.Path, name))
			if !removed[i] {
				if err := d.writeFile(name, formatMarkdownFile(record, markdown)); err != nil {
					return err
				}
			}
		}
		records[i] = slices.Delete(record, index, index+1).With("_", fileMember)
	}
	return nil
}

// formatMarkdownFile adds YAML front matter. A JSON string is also a YAML string.
func formatMarkdownFile(record Record, markdown string) []byte {
	content := []byte("---\n")
	for _, member := range record {
		if member.Name == "url" || member.Name == "title" {
			content = fmt.Appendf(content, "%s: %s\n", member.Name, []byte(member.Value))
		}
	}
	return fmt.Appendf(content, "---\n\n%s\n", strings.TrimRight(markdown, "\n"))
}

func (d *Directory) writeFile(name string, content []byte) error {
	hostDirectory, err := d.openParent(name)
	if err != nil {
		return err
	}
	defer hostDirectory.Close()
	return fileio.ReplaceIn(hostDirectory, filepath.Base(name), content, 0o644)
}

func (d *Directory) openParent(name string) (*os.Root, error) {
	if err := d.Root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return nil, err
	}
	return d.Root.OpenRoot(filepath.Dir(name))
}

// getFileName returns HOST/PATH-HASH.EXTENSION. The hash keeps the names of different URLs distinct on every file system.
// If extension is empty, it is that of rawURL. ordinal numbers the files of one URL from 1.
func getFileName(rawURL, extension string, ordinal int) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		u = &url.URL{}
	}
	urlExtension := path.Ext(u.Path)
	if slug := slugify(urlExtension); extension == "" && slug != "" && len(slug) <= 8 {
		extension = "." + slug
	}
	hash := sha256.Sum256([]byte(rawURL))
	name := fmt.Sprintf("%s-%x", cmp.Or(slugify(strings.TrimSuffix(u.Path, urlExtension)+"/"+u.Fragment), "index"), hash[:6])
	if ordinal > 1 {
		name += fmt.Sprint("-", ordinal)
	}
	return filepath.Join(cmp.Or(slugify(u.Host), "local"), name+extension)
}

// slugify keeps the letters and digits of text, joins their runs with hyphens, and limits the length.
func slugify(text string) string {
	const maxBytes = 120
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
	return strings.ToValidUTF8(slug[:min(len(slug), maxBytes)], "")
}

// startDownloads starts to download the files that records link to. Its function wait blocks until they are saved, and adds
// their paths to records as FIELD_file. wait returns the first failure of a file, whose path is then null.
func (d *Directory) startDownloads(ctx context.Context, records []Record, removed []bool) (wait func() error, _ error) {
	type fieldDownloads struct {
		recordIndex int
		field       extract.Cell
		downloads   []*download
	}
	var pending []fieldDownloads
	for i, record := range records {
		for _, name := range d.DownloadFields {
			index := record.Index(name)
			if index < 0 {
				return nil, action.UsageError(remedy.Wrap(fmt.Errorf("the rows have no field %q to download", name), "", remedy.New(remedy.SetOption, "field")))
			}
			urls, ok := listStrings(record[index])
			if !ok {
				return nil, action.UsageError(fmt.Errorf("cannot download the field %q, which holds neither a URL nor a list of URLs", name))
			}
			entry := fieldDownloads{recordIndex: i, field: record[index]}
			for j := 0; j < len(urls) && !removed[i]; j++ {
				entry.downloads = append(entry.downloads, d.startDownload(ctx, urls[j]))
			}
			pending = append(pending, entry)
		}
	}
	return func() (firstErr error) {
		for _, entry := range pending {
			var paths []string
			for _, file := range entry.downloads {
				value := "null"
				if err := file.wait(ctx); err != nil {
					firstErr = cmp.Or(firstErr, err)
				} else {
					value = string(extract.NewCell("", filepath.Join(d.Path, file.name)).Value)
				}
				paths = append(paths, value)
			}
			value := cmp.Or(strings.Join(paths, ","), "null")
			if entry.field.Value.Kind() == '[' {
				value = "[" + strings.Join(paths, ",") + "]"
			}
			records[entry.recordIndex] = records[entry.recordIndex].With("_", extract.Cell{Name: entry.field.Name + fileSuffix, Value: []byte(value)})
		}
		return firstErr
	}, nil
}
