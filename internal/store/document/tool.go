package document

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/tool"
)

const (
	// readBytes bounds what one call gives a model. It gets at least a page.
	readBytes = 24_000
	// sourceBytes is what the wrapper of one source adds, about.
	sourceBytes = 150
	readPages   = 100
	listedNames = 60
)

type readInput struct {
	Name    string   `json:"name" doc:"File name"`
	Pages   pageList `json:"pages,omitempty" doc:"Such as 3, 5-9 or 12-"`
	Changes bool     `json:"changes,omitempty" doc:"Give a Word file's tracked changes and comments instead"`
}

// A pageList is text, though a model may send a number or a list of them.
type pageList string

func (p *pageList) UnmarshalJSON(value []byte) error {
	if json.Unmarshal(value, (*string)(p)) != nil {
		*p = pageList(strings.ReplaceAll(string(value), `"`, ""))
	}
	return nil
}

// Tool returns read_document.
func (s *Store) Tool() tool.Tool {
	return tool.New("read_document",
		"Read a company document in order, some pages a call. To review a contract, read on to its last page. An unknown name lists the documents.",
		tool.Read, s.read).For(tool.Staff)
}

func (s *Store) read(ctx context.Context, c tool.Caller, in readInput) (tool.Result, error) {
	d, err := s.meant(ctx, c.Clearance, in.Name)
	if err != nil {
		return tool.Result{}, err
	}
	total := d.Pages
	if in.Changes {
		if !d.Reviewed {
			return tool.Result{Text: d.Name + " has no tracked changes or comments that Cabinet can read; it reads those of Word files."}, nil
		}
		if err := s.db.QueryRow(ctx, `SELECT MAX(page) FROM document_pages WHERE version_id = $1 AND review`, d.VersionID).Scan(&total); err != nil {
			return tool.Result{}, err
		}
	}
	wanted, err := parsePages(string(in.Pages), total)
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Tainted: d.Label.Tainted}
	given, used := 0, 0
	for _, page := range wanted[:min(len(wanted), readPages)] {
		parts, err := s.Parts(ctx, c.Clearance, d, in.Changes, page, page)
		if err != nil {
			return tool.Result{}, err
		}
		if used += weight(parts); used > readBytes && len(result.Sources) > 0 {
			break
		}
		result.Sources = append(result.Sources, sourcesOf(d, parts)...)
		given++
	}
	lines := []string{fmt.Sprintf("%s, version %d: pages %s of %d.", d.Name, d.Version, extract.Runs(wanted[:given]), total)}
	if d.Gone {
		lines = append(lines, "This file has gone from the source that it was synced from, so it may no longer hold.")
	}
	if !d.Paged {
		lines = append(lines, "These pages are stretches of text, not printed pages: cite each source's location.")
	}
	result.Reading = &tool.Reading{Document: d.Name, Given: wanted[:given], Left: wanted[given:]}
	if given < len(wanted) {
		lines = append(lines, fmt.Sprintf("To read on, call read_document again with pages %q.", extract.Runs(wanted[given:])))
	}
	if in.Changes {
		lines = append(lines, "Only changed paragraphs and comments are shown.")
	} else if d.Reviewed {
		lines = append(lines, "Tracked changes are shown as accepted. For the changes and comments, call again with changes true.")
	}
	result.Text = strings.Join(append(lines, d.NoticesFor(c.Clearance)...), "\n")
	return result, nil
}

// meant finds a document by its name, or by a part of it that fits only one.
func (s *Store) meant(ctx context.Context, c access.Clearance, name string) (Document, error) {
	var d Document
	exact, err := s.Named(ctx, c, name)
	if err == nil {
		return Ranked(c, exact)[0], nil
	} else if !errors.Is(err, fault.ErrNotFound) {
		return d, err
	}
	all, err := s.List(ctx, c)
	if err != nil {
		return d, err
	}
	key := keyOf(name)
	for _, fits := range []func(string) bool{
		func(other string) bool { return stemOf(other) == key },
		func(other string) bool { return key != "" && strings.Contains(other, key) },
	} {
		near := slices.DeleteFunc(slices.Clone(all), func(d Document) bool { return !fits(keyOf(d.Name)) })
		other := func(d Document) bool { return keyOf(d.Name) != keyOf(near[0].Name) }
		if len(near) > 0 && !slices.ContainsFunc(near, other) {
			return Ranked(c, near)[0], nil
		} else if len(near) > 1 {
			all = near
			break
		}
	}
	if len(all) == 0 {
		return d, fault.NotFound("There is no document of that name, and none is shared with this conversation.")
	}
	var names []string
	for _, d := range all[:min(len(all), listedNames)] {
		names = append(names, d.Name)
	}
	if len(all) > listedNames {
		names = append(names, fmt.Sprintf("and %d more, which search_knowledge finds", len(all)-listedNames))
	}
	return d, fault.NotFound("There is no document of exactly that name. There are: %s.", strings.Join(names, "; "))
}

func weight(parts []extract.Part) (bytes int) {
	for _, part := range parts {
		bytes += len(part.Header) + len(part.Text) + sourceBytes
	}
	return bytes
}

func sourcesOf(d Document, parts []extract.Part) []source.Source {
	sources := make([]source.Source, len(parts))
	for i, part := range parts {
		sources[i] = source.Source{
			Kind: source.Document, Origin: d.Origin(), Version: d.Version, Title: d.Name, Location: part.Location, Text: part.Alone(),
			Date: d.Date, Label: d.LabelAt(part.Location),
		}
		if part.Location == "" {
			sources[i].Location = fmt.Sprint("part ", part.Page)
		}
	}
	return sources
}

// parsePages reads a list such as "1, 5-9, 12-" into rising page numbers. A range may run past the end.
func parsePages(typed string, total int) ([]int, error) {
	text := strings.NewReplacer("pages", "", "page", "", "–", "-", "..", "-", " to ", "-", "end", "", "all", "", "last", strconv.Itoa(total), "[", "", "]", "").
		Replace(strings.ToLower(typed))
	wanted := make([]bool, total+1)
	for item := range strings.SplitSeq(strings.Trim(text, ", "), ",") {
		from, to, ranged := strings.Cut(item, "-")
		if !ranged {
			to = from
		}
		first, firstOK := pageNumber(from, 1)
		last, lastOK := pageNumber(to, math.MaxInt)
		if !firstOK || !lastOK || first > last {
			return nil, fault.Invalid("%q is not a list of pages. Write it like 3, 5-9 or 12-, counting from 1.", typed)
		}
		if first > total {
			return nil, fault.Invalid("There is no page %d: the last is %d.", first, total)
		}
		for page := first; page <= min(last, total); page++ {
			wanted[page] = true
		}
	}
	var pages []int
	for page, is := range wanted {
		if is {
			pages = append(pages, page)
		}
	}
	return pages, nil
}

func pageNumber(text string, blank int) (int, bool) {
	if text = strings.TrimSpace(text); text == "" {
		return blank, true
	}
	n, err := strconv.Atoi(text)
	return n, err == nil && n > 0
}
