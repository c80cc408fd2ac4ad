package company

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A line is one value of the profile: a field's, an item of a list, or a metric.
// It is a digest of the value and its place, so a line that someone has edited is another.
type line string

func lineOf(place string, value reflect.Value) line {
	return line(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s: %v", place, reflect.Indirect(value)))))
}

// content returns the fields that hold lines, by name. The company's name and the profile's settings are not among them.
func (p *Profile) content() map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range reflect.ValueOf(p).Elem().Fields() {
		if value.Kind() == reflect.Struct {
			for field, value := range value.Fields() {
				fields[nameOf(field)] = value
			}
		} else if !slices.Contains([]string{"name", "currency", "fiscal_year_start", "financials_visibility"}, nameOf(field)) {
			fields[nameOf(field)] = value
		}
	}
	return fields
}

// keeping returns a copy of the profile with only the lines that keep accepts.
func (p Profile) keeping(keep func(line) bool) Profile {
	for name, field := range p.content() {
		switch value := field.Interface().(type) {
		case []string:
			lost := func(item string) bool { return !keep(lineOf(name, reflect.ValueOf(item))) }
			field.Set(reflect.ValueOf(slices.DeleteFunc(slices.Clone(value), lost)))
		case map[string]any:
			kept := map[string]any{}
			for key, metric := range value {
				if keep(lineOf(name+"."+key, reflect.ValueOf(metric))) {
					kept[key] = metric
				}
			}
			field.Set(reflect.ValueOf(kept))
		default:
			if !field.IsZero() && !keep(lineOf(name, field)) {
				field.SetZero()
			}
		}
	}
	return p.filled()
}

// lines returns all the profile's lines.
func (p Profile) lines() (all []line) {
	p.keeping(func(l line) bool {
		all = append(all, l)
		return true
	})
	slices.Sort(all)
	return slices.Compact(all)
}

// textOf returns a line as Text words it, or "" if the profile does not have it.
func (p Profile) textOf(wanted line) string {
	settings := strings.Split(p.keeping(func(line) bool { return false }).Text(), "\n")
	for text := range strings.SplitSeq(p.keeping(func(l line) bool { return l == wanted }).Text(), "\n") {
		if !slices.Contains(settings, text) {
			return text
		}
	}
	return ""
}

// with returns the profile with the lines of another, except where it has a value of its own in their place.
func (p Profile) with(other Profile) Profile {
	p = p.keeping(func(line) bool { return true })
	others := other.content()
	for name, field := range p.content() {
		switch value := field.Addr().Interface().(type) {
		case *[]string:
			for _, item := range others[name].Seq2() {
				if !slices.Contains(*value, item.String()) {
					*value = append(*value, item.String())
				}
			}
		case *map[string]any:
			for key, metric := range others[name].Seq2() {
				if _, taken := (*value)[key.String()]; !taken {
					(*value)[key.String()] = metric.Interface()
				}
			}
		default:
			if field.IsZero() {
				field.Set(others[name])
			}
		}
	}
	return p
}
