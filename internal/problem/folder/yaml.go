package folder

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/intake"
	"gradestream/internal/problem/contents"
)

// place is a line of a file of settings.
type place struct {
	origin string
	line   int
	// dir is the folder in the tree that the file's paths start from.
	dir string
}

func (p place) String() string { return fmt.Sprintf("%s: line %d", p.origin, p.line) }

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// word is a piece of text with the place where it was written.
type word struct {
	place
	text string
}

// value is what a key has in a YAML file.
type value struct {
	place
	key  string
	node *yaml.Node
}

// readDocument gives a file's whole content, which is null if it is empty.
func readDocument(file intake.File, dir string) (value, error) {
	var document yaml.Node
	if err := contents.ReadYAML(file, &document); err != nil {
		return value{}, err
	}
	root := value{place: place{origin: file.Origin, line: 1, dir: dir}, key: "the file", node: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}}
	if len(document.Content) == 0 {
		return root, nil
	}
	return root.child(root.key, document.Content[0]), nil
}

func (v value) child(key string, node *yaml.Node) value {
	v.key, v.line, v.node = key, node.Line, node
	if node.Alias != nil {
		v.node = node.Alias
	}
	return v
}

func (v value) isNull() bool { return v.node.ShortTag() == "!!null" }

func (v value) expected(what string) error {
	found := fmt.Sprintf("%.40q", v.node.Value)
	switch {
	case v.isNull():
		found = "nothing"
	case v.node.Kind == yaml.SequenceNode:
		found = "a list"
	case v.node.Kind == yaml.MappingNode:
		found = "keys with values"
	}
	return v.errorf("%s: expected %s, found %s", v.key, what, found)
}

// fields lists a mapping's values in order, each at the line of its key.
func (v value) fields() (fields []value, err error) {
	if v.isNull() {
		return nil, nil
	}
	if v.node.Kind != yaml.MappingNode {
		return nil, v.expected("keys with values")
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(v.node.Content); i += 2 {
		key := v.node.Content[i]
		field := v.child(key.Value, v.node.Content[i+1])
		field.line = key.Line
		if line, twice := seen[field.key]; twice {
			return nil, field.errorf("%s is given on line %d too", field.key, line)
		}
		seen[field.key], fields = field.line, append(fields, field)
	}
	return fields, nil
}

// items lists a list. A single value is a list of one.
func (v value) items() (items []value) {
	if v.node.Kind != yaml.SequenceNode {
		return []value{v}
	}
	for _, node := range v.node.Content {
		items = append(items, v.child(v.key, node))
	}
	return items
}

// text gives a single value as it was written, so that 007 and 1.50 keep their zeros.
func (v value) text() (string, error) {
	if v.node.Kind != yaml.ScalarNode || v.isNull() {
		return "", v.expected("text")
	}
	return v.node.Value, nil
}

// filled is text that says something.
func (v value) filled() (string, error) {
	text, err := v.text()
	if err == nil && (strings.TrimSpace(text) == "" || strings.ContainsRune(text, 0)) {
		return "", v.expected("text")
	}
	return text, err
}

// parsed reads a single value with a function, whose error it places.
func parsed[T any](v value, parse func(string) (T, error)) (result T, err error) {
	text, err := v.text()
	if err != nil {
		return result, err
	}
	result, err = parse(text)
	if err != nil {
		return result, v.errorf("%s: %w", v.key, err)
	}
	return result, nil
}

func (v value) points() (float64, error) {
	const most = 1e9
	points, err := strconv.ParseFloat(v.node.Value, 64)
	if err != nil || math.IsNaN(points) || points < 0 || points > most {
		return 0, v.expected("points from 0 to 1000000000")
	}
	return points, nil
}

// path gives a path that stays inside the folder.
func (v value) path() (string, error) {
	text, err := v.filled()
	if err != nil {
		return "", err
	}
	name := path.Clean(text)
	if path.IsAbs(name) || name == "." || name == ".." || strings.HasPrefix(name, "../") || strings.ContainsAny(name, "\\:\n") {
		return "", v.expected("a path inside the folder, with forward slashes")
	}
	return name, nil
}

// words reads each item of a list in one way.
func (v value) words(read func(value) (string, error)) (words []word, err error) {
	for _, item := range v.items() {
		text, err := read(item)
		if err != nil {
			return nil, err
		}
		words = append(words, word{item.place, text})
	}
	return words, nil
}

// key is one key of a mapping that is read into a T.
type key[T any] struct {
	name string
	read func(*T, value) error
}

// readKeys refuses a key that it does not know.
func readKeys[T any](mapping value, keys []key[T], into *T) error {
	fields, err := mapping.fields()
	if err != nil {
		return err
	}
	names := keyNames(keys)
	for _, field := range fields {
		at := slices.Index(names, field.key)
		if at < 0 {
			return field.errorf("%.40s is not a known key; %s", field.key, suggestion(field.key, names))
		}
		if err := keys[at].read(into, field); err != nil {
			return err
		}
	}
	return nil
}

func keyNames[T any](keys []key[T]) (names []string) {
	for _, key := range keys {
		names = append(names, key.name)
	}
	return names
}
