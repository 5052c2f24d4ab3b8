package text

import (
	"cmp"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// The YAML library compares each key of a map with every other, words an error for each equal
// pair, and reads an alias anew at each use. These limits keep all that small.
const (
	maxYAMLKeys   = 2000
	maxYAMLValues = 100_000
	maxYAMLText   = 4 << 20
	maxYAMLDepth  = 100
	// A few repeats are left to the library, which forgives those under a key that nobody reads.
	maxYAMLRepeats = 20
)

// CheckYAML refuses a document that would take too much time or memory to decode. The error names the line.
// Syntax errors are left for the decoding to report.
func CheckYAML(data []byte) error {
	var document yaml.Node
	if yaml.Unmarshal(data, &document) == nil {
		return new(yamlTally).add(&document, nil, 0)
	}
	return nil
}

// yamlTally counts a document as it is with its aliases written out.
type yamlTally struct {
	values, text, repeats int
	firstRepeat           error
}

// add counts a node and all below it. alias is the outermost one that led to it, if any.
func (t *yamlTally) add(node, alias *yaml.Node, depth int) error {
	t.values++
	t.text += len(node.Value)
	switch {
	case t.values > maxYAMLValues:
		return yamlExcess(node, alias, fmt.Sprintf("the file holds more values than the limit of %d", maxYAMLValues))
	case t.text > maxYAMLText:
		return yamlExcess(node, alias, "the file is larger than the limit of "+Size(maxYAMLText))
	case depth > maxYAMLDepth:
		return yamlExcess(node, alias, fmt.Sprintf("values are nested more than %d deep", maxYAMLDepth))
	}
	switch node.Kind {
	case yaml.AliasNode:
		return t.add(node.Alias, cmp.Or(alias, node), depth+1)
	case yaml.MappingNode:
		if err := t.addKeys(node); err != nil {
			return err
		}
	}
	for _, child := range node.Content {
		if err := t.add(child, alias, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func yamlExcess(node, alias *yaml.Node, excess string) error {
	if alias != nil {
		return fmt.Errorf("line %d: with the alias *%.40s written out, %s", alias.Line, alias.Value, excess)
	}
	return fmt.Errorf("line %d: %s", node.Line, excess)
}

func (t *yamlTally) addKeys(mapping *yaml.Node) error {
	firstLine := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		line, isRepeat := firstLine[key.Value]
		if isRepeat {
			t.repeats++
			t.firstRepeat = cmp.Or(t.firstRepeat, fmt.Errorf("line %d: mapping key %.40q already defined at line %d", key.Line, key.Value, line))
		} else {
			firstLine[key.Value] = key.Line
		}
		if t.repeats > maxYAMLRepeats {
			return t.firstRepeat
		}
		if len(firstLine) > maxYAMLKeys {
			return fmt.Errorf("line %d: more keys side by side than the limit of %d", key.Line, maxYAMLKeys)
		}
	}
	return nil
}
