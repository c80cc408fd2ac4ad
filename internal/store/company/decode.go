package company

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Merge sets the fields that a JSON object names and leaves the rest, also inside a
// section. It reads values as the file does, and returns the keys that are no fields.
func (p *Profile) Merge(changes json.RawMessage) (unknown []string, err error) {
	node, err := jsonNode(changes)
	if err != nil || node.Kind != yaml.MappingNode {
		return nil, fault.Invalid("The profile must be a JSON object.")
	}
	return p.decode(node)
}

// Patch is Merge, except that a section given by name is replaced whole.
func (p *Profile) Patch(changes json.RawMessage) error {
	var given map[string]json.RawMessage
	if json.Unmarshal(changes, &given) == nil {
		for key := range given {
			if field, ok := fieldOf(reflect.TypeFor[Profile](), key); ok {
				reflect.ValueOf(p).Elem().FieldByIndex(field.Index).SetZero()
			}
		}
	}
	_, err := p.Merge(changes)
	return err
}

// decode reads a mapping into the profile. Its errors name a field and never a value.
func (p *Profile) decode(node *yaml.Node) ([]string, error) {
	if err := arrange(node); err != nil {
		return nil, err
	}
	var d decoder
	if err := d.section(node, reflect.ValueOf(p).Elem()); err != nil {
		return nil, err
	}
	if p.Currency = currencyCode(p.Currency); d.currency != "" && d.currency != cmp.Or(p.Currency, "USD") {
		if p.Currency != "" {
			return nil, fault.Invalid("An amount is not in the profile's currency. Convert it, or change currency as well.")
		}
		p.Currency = d.currency
	}
	if p.FinancialsVisibility != "" {
		v, ok := access.ParseVisibility(p.FinancialsVisibility)
		if !ok || v == access.Private {
			return nil, fault.Invalid("financials_visibility must be team or leadership.")
		}
		p.FinancialsVisibility = string(v)
	}
	*p = p.filled()
	return d.unknown, nil
}

type decoder struct {
	unknown  []string
	currency string // the one that amounts were written in
}

func (d *decoder) section(node *yaml.Node, into reflect.Value) error {
	for key, value := range pairs(node) {
		field, ok := fieldOf(into.Type(), key.Value)
		if !ok {
			d.unknown = append(d.unknown, key.Value)
		} else if err := d.field(key.Value, cmp.Or(value.Alias, value), into.FieldByIndex(field.Index)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) field(name string, node *yaml.Node, into reflect.Value) (err error) {
	if blank(node) {
		into.SetZero()
		return nil
	}
	switch target := into.Addr().Interface().(type) {
	case *string:
		*target = words(node)
	case *[]string:
		*target = items(node)
	case *map[string]any:
		*target, err = metrics(node, *target)
	case *time.Month:
		*target, err = monthOf(name, words(node))
	case **float64:
		*target, err = d.number(name, node)
	case **int:
		var value *float64
		if value, err = d.number(name, node); value == nil {
			*target = nil
			break
		}
		*target = new(int(*value))
		if *value != math.Trunc(*value) || *value < 0 || *value > 1e9 {
			err = fault.Invalid("%s must be a whole number, such as 14.", name)
		}
	default:
		err = d.section(node, into)
	}
	return err
}

// number reads a count, a number of months or money, and gives nil for "unknown".
func (d *decoder) number(name string, node *yaml.Node) (*float64, error) {
	text := strings.ToLower(words(node))
	if slices.Contains([]string{"n/a", "na", "none", "unknown", "tbd", "-", "?", "infinite", "profitable"}, text) {
		return nil, nil
	}
	// JSON and exponents are written by programs, and so are months to three decimals.
	if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(value, 0) && !math.IsNaN(value) &&
		(node.Line == 0 && node.Tag != "!!str" || strings.Contains(text, "e") || name == "runway_months") {
		return new(math.Round(value*100) / 100), nil
	}
	found := FindAmounts(text)
	if text == "pre-revenue" || text == "pre revenue" {
		found = []Amount{{}}
	}
	if len(found) != 1 || found[0].Unclear || node.Kind != yaml.ScalarNode {
		return nil, fault.Invalid("%s must be one number, such as 1200000 or 1.2M, and not a range.", name)
	}
	a, period := found[0], Period(text)
	if a.Currency != "" && cmp.Or(d.currency, a.Currency) != a.Currency {
		return nil, fault.Invalid("%s is in another currency than the other amounts. Give them all in one.", name)
	}
	d.currency = cmp.Or(a.Currency, d.currency)
	switch {
	case name == "annual_revenue_arr" && period != 0:
		a.Value *= 12 / period
	case name == "burn_rate_monthly" && period != 0:
		a.Value /= period
	case name == "runway_months":
		a.Value = Months(a, text)
	}
	if a.Negative && a.Start <= len("(") || strings.TrimSpace(text[:a.Start]) == "-" {
		a.Value = -a.Value
	}
	return new(math.Round(a.Value*100) / 100), nil
}

// Months reads an amount found in text as a length of time: "18", "18m" or "1.5 years".
func Months(a Amount, text string) float64 {
	switch unit := strings.ToLower(strings.TrimLeft(text[a.End:], " -+")); {
	case a.Scaled:
		return a.Value / 1e6
	case strings.HasPrefix(unit, "y"), strings.HasPrefix(unit, "jahr"):
		return a.Value * 12
	case strings.HasPrefix(unit, "week"), strings.HasPrefix(unit, "wk"):
		return math.Round(a.Value*120/52) / 10
	case strings.HasPrefix(unit, "quarter"):
		return a.Value * 3
	case strings.HasPrefix(unit, "day"):
		return math.Round(a.Value/3) / 10
	}
	return a.Value
}

// monthOf reads "4", "April", "Apr" or "1 April".
func monthOf(name, text string) (time.Month, error) {
	for _, layout := range []string{"1", "January", "Jan", "2 January", "2 Jan", "January 2", "Jan 2"} {
		if date, err := time.Parse(layout, text); err == nil {
			return date.Month(), nil
		}
	}
	if text == "0" {
		return 0, nil
	}
	return 0, fault.Invalid("%s must be a month, such as April or 4.", name)
}

// words reads any node as text. "- Ana: CEO" is a mapping to YAML and a phrase to its writer.
func words(node *yaml.Node) string {
	var parts []string
	switch node.Kind {
	case yaml.MappingNode:
		for key, value := range pairs(node) {
			parts = append(parts, strings.TrimSuffix(key.Value+": "+words(value), ": "))
		}
	case yaml.SequenceNode:
		parts = items(node)
	case yaml.AliasNode:
		return node.Alias.Value
	default:
		if !blank(node) {
			return strings.TrimSpace(node.Value)
		}
	}
	return strings.Join(parts, ", ")
}

func items(node *yaml.Node) []string {
	var list []string
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			list = append(list, words(item))
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			list = append(list, words(&yaml.Node{Kind: yaml.MappingNode, Content: pair}))
		}
	default:
		return SplitList(node.Value)
	}
	return slices.DeleteFunc(list, func(item string) bool { return item == "" })
}

// SplitList cuts text into items at line ends, or else semicolons, or else the
// commas that stand outside brackets and numbers.
func SplitList(text string) []string {
	text = strings.TrimSpace(text)
	separator := byte(',')
	if strings.Contains(text, "\n") {
		separator = '\n'
	} else if strings.Contains(text, ";") {
		separator = ';'
	}
	digit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	list, start, depth := []string{}, 0, 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text), text[i] == separator && (separator != ',' || depth == 0 && (!digit(i-1) || !digit(i+1))):
			item := strings.TrimSpace(text[start:i])
			for _, bullet := range []string{"- ", "* ", "• "} {
				item = strings.TrimPrefix(item, bullet)
			}
			start = i + 1
			if item != "" {
				list = append(list, item)
			}
		case text[i] == '(':
			depth++
		case text[i] == ')':
			depth = max(depth-1, 0)
		}
	}
	return list
}

// metrics returns the old metrics with those of the node set, and the null ones removed.
func metrics(node *yaml.Node, old map[string]any) (map[string]any, error) {
	merged := map[string]any{}
	maps.Copy(merged, old)
	mappings := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		mappings = node.Content
	}
	for _, mapping := range mappings {
		if mapping.Kind != yaml.MappingNode {
			return nil, fault.Invalid("key_metrics must give each metric a name and a value, such as \"gross_margin: 72%%\".")
		}
		for key, value := range pairs(mapping) {
			merged[key.Value] = plain(value)
			if blank(value) {
				delete(merged, key.Value)
			}
		}
	}
	return merged, nil
}

// plain returns a node as the value that JSON would give.
func plain(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		object := map[string]any{}
		for key, value := range pairs(node) {
			object[key.Value] = plain(value)
		}
		return object
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, plain(item))
		}
		return list
	}
	var value any
	if node.ShortTag() == "!!str" || json.Unmarshal([]byte(node.Value), &value) != nil {
		return words(node)
	}
	return value
}
