package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// setDefaults gives a struct's fields the values of their default tags.
func setDefaults(v reflect.Value) {
	if v.Kind() != reflect.Struct {
		return
	}
	for f, value := range v.Fields() {
		text, ok := f.Tag.Lookup("default")
		switch {
		case !f.IsExported():
		case !ok:
			setDefaults(value)
		case value.Kind() == reflect.Slice:
			value.Set(reflect.ValueOf(strings.Fields(text)))
		case value.Kind() == reflect.String:
			value.SetString(text)
		default:
			_ = assign(value, f.Tag, text) // a test checks every default
		}
	}
}

// assign stores a value from the file or a variable. Since a variable is always
// a text, a text may stand for a number, a truth value or a list.
func assign(v reflect.Value, tag reflect.StructTag, value any) error {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return assign(v.Elem(), tag, value)
	case reflect.Slice:
		return assignList(v, tag, value)
	case reflect.Struct, reflect.Map:
		return errors.New("is a group of settings; name one inside it, or give an {object}")
	}
	text, ok := scalarText(value)
	if !ok {
		return errors.New("takes one value, not a list or an object")
	}
	switch v.Kind() {
	case reflect.Bool:
		word := strings.ToLower(strings.TrimSpace(text))
		yes := slices.Contains([]string{"true", "yes", "on", "1"}, word)
		if !yes && !slices.Contains([]string{"false", "no", "off", "0"}, word) {
			return errors.New("must be true or false")
		}
		v.SetBool(yes)
		return nil
	case reflect.String:
		return assignText(v, tag, text)
	}
	return assignNumber(v, tag, text)
}

func scalarText(value any) (string, bool) {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

func assignText(v reflect.Value, tag reflect.StructTag, text string) error {
	text, err := checkText(tag.Get("check"), text)
	if err != nil {
		return err
	}
	if allowed := strings.Fields(tag.Get("enum")); len(allowed) > 0 && text != "" {
		if text = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(allowed, text) {
			return fmt.Errorf("must be one of %s", strings.Join(allowed, ", "))
		}
	}
	// Open Wren writes "" for a value that is not set.
	if text != "" {
		v.SetString(text)
	}
	return nil
}

func assignNumber(v reflect.Value, tag reflect.StructTag, text string) error {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(n) || math.Abs(n) > 1e15 {
		return errors.New("must be a plain number such as 20, without a unit or separators")
	}
	if v.CanInt() && n != math.Trunc(n) {
		return errors.New("must be a whole number")
	}
	if least, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && n < least {
		return fmt.Errorf("must be at least %s", tag.Get("min"))
	}
	if most, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && n > most {
		return fmt.Errorf("must be at most %s", tag.Get("max"))
	}
	v.Set(reflect.ValueOf(n).Convert(v.Type()))
	return nil
}

func assignList(v reflect.Value, tag reflect.StructTag, value any) error {
	items, ok := value.([]any)
	if text, isText := value.(string); isText {
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	} else if !ok {
		return errors.New(`must be a list such as ["a", "b"]`)
	}
	list := reflect.MakeSlice(v.Type(), len(items), len(items))
	for i, item := range items {
		if err := assign(list.Index(i), tag, item); err != nil {
			return fmt.Errorf("has an item that %w", err)
		}
	}
	v.Set(list)
	return nil
}
