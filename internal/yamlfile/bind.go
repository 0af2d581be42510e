package yamlfile

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// bind stores n in target; subject is what errors call it. The library's own
// decoder is not used because it converts what does not fit: 1.5 to 1, and a
// word to the number 0.
func bind(n *node, target reflect.Value, subject string) error {
	if n.kind == null {
		return nil
	}
	mismatch := func(want string) error {
		return errorAt(n.line, "%s must be %s, not %s", subject, want, n)
	}
	if reader, ok := reflect.TypeAssert[encoding.TextUnmarshaler](target.Addr()); ok {
		if n.kind != scalar {
			return mismatch("a single value")
		}
		if err := reader.UnmarshalText([]byte(n.text)); err != nil {
			return errorAt(n.line, "%w", err)
		}
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return bind(n, target.Elem(), subject)
	case reflect.Interface:
		target.Set(reflect.ValueOf(n.plain()))
		return nil
	case reflect.Slice:
		if n.kind == scalar && target.Type().Elem().Kind() == reflect.String {
			return bindList([]*node{n}, target, subject)
		}
		if n.kind != list {
			return mismatch("a list")
		}
		return bindList(n.items, target, subject)
	case reflect.Struct, reflect.Map:
		if n.kind != mapping {
			return mismatch("keys and values")
		}
		if target.Kind() == reflect.Map {
			return bindMap(n.entries, target)
		}
		return bindStruct(n.entries, target)
	}
	if want, fits := setScalar(n.text, target); !fits || n.kind != scalar {
		return mismatch(want)
	}
	return nil
}

// setScalar also returns what the target wants, in plain words.
func setScalar(text string, target reflect.Value) (want string, fits bool) {
	word := strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimSuffix(strings.ReplaceAll(word, "_", ""), ".0")
	switch {
	case target.Kind() == reflect.String:
		target.SetString(text)
		return "text", true
	case target.Kind() == reflect.Bool:
		target.SetBool(word == "true" || word == "yes" || word == "on")
		return "true or false", target.Bool() || word == "false" || word == "no" || word == "off"
	case target.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(word)
		target.SetInt(int64(duration))
		return "a duration such as 90s or 10m", err == nil
	case target.CanInt():
		number, err := strconv.ParseInt(digits, 10, target.Type().Bits())
		target.SetInt(number)
		return "a whole number", err == nil
	case target.CanUint():
		number, err := strconv.ParseUint(digits, 10, target.Type().Bits())
		target.SetUint(number)
		return "a whole number, 0 or more", err == nil
	}
	number, err := strconv.ParseFloat(word, 64)
	target.SetFloat(number)
	return "a number", err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

func bindList(items []*node, target reflect.Value, subject string) error {
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	subject = "an item of " + subject
	for i, item := range items {
		if item.kind == null {
			return errorAt(item.line, "%s is empty", subject)
		}
		if err := bind(item, target.Index(i), subject); err != nil {
			return err
		}
	}
	return nil
}

func bindMap(entries []entry, target reflect.Value) error {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for _, entry := range entries {
		value := reflect.New(target.Type().Elem()).Elem()
		if err := bind(entry.value, value, strconv.Quote(entry.key)); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(entry.key).Convert(target.Type().Key()), value)
	}
	return nil
}

func bindStruct(entries []entry, target reflect.Value) error {
	keys, fields := fieldsOf(target)
	for _, entry := range entries {
		i := slices.Index(keys, entry.key)
		if i < 0 {
			return errorAt(entry.line, "unknown key %q; %s", entry.key, Suggest(entry.key, keys))
		}
		if err := bind(entry.value, fields[i], strconv.Quote(entry.key)); err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf returns a struct's tagged fields and their keys, with those of its ",inline" structs.
func fieldsOf(target reflect.Value) (keys []string, fields []reflect.Value) {
	for field, value := range target.Fields() {
		switch key, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline":
			innerKeys, innerFields := fieldsOf(value)
			keys, fields = append(keys, innerKeys...), append(fields, innerFields...)
		case key != "" && key != "-":
			keys, fields = append(keys, key), append(fields, value)
		}
	}
	return keys, fields
}

// plain returns the value in the shapes that encoding/json can write.
func (n *node) plain() any {
	switch n.kind {
	case list:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.plain()
		}
		return items
	case mapping:
		entries := make(map[string]any, len(n.entries))
		for _, entry := range n.entries {
			entries[entry.key] = entry.value.plain()
		}
		return entries
	}
	return n.typed
}

// String describes the value in an error.
func (n *node) String() string {
	switch n.kind {
	case list:
		return "a list"
	case mapping:
		return "keys and values"
	}
	return fmt.Sprintf("%.60q", n.text)
}
