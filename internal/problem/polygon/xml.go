package polygon

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gradestream/internal/intake"
	"gradestream/internal/problem/contents"
)

// element is a part of problem.xml that knows where it stands. Decoding into structs would lose the lines, and hide what we do not know.
type element struct {
	name, text string
	attributes []xml.Attr
	children   []*element
	origin     string
	line       int
}

// readXML gives the file's <problem>.
func readXML(file intake.File) (*element, error) {
	data, err := contents.ReadSmall(file)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	document := &element{origin: file.Origin, line: 1}
	open := []*element{document}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if syntax := new(xml.SyntaxError); errors.As(err, &syntax) {
			return nil, fmt.Errorf("%s: line %d: broken XML: %s", file.Origin, syntax.Line, syntax.Msg)
		} else if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", file.Origin, line, err)
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{name: token.Name.Local, attributes: token.Attr, origin: file.Origin, line: line}
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.EndElement:
			parent.text, open = strings.TrimSpace(parent.text), open[:len(open)-1]
		case xml.CharData:
			if len(parent.children) == 0 {
				parent.text += string(token)
			}
		}
	}
	if len(document.children) != 1 || document.children[0].name != "problem" {
		return nil, document.errorf("expected one <problem>, as Polygon writes it")
	}
	return document.children[0], nil
}

func (e *element) place() string { return fmt.Sprintf("%s: line %d", e.origin, e.line) }

func (e *element) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", e.place(), fmt.Sprintf(format, args...))
}

// attribute is empty for one that is absent.
func (e *element) attribute(name string) string {
	for _, attribute := range e.attributes {
		if attribute.Name.Local == name {
			return strings.TrimSpace(attribute.Value)
		}
	}
	return ""
}

// flag reads an attribute that is true or false.
func (e *element) flag(name string) (bool, error) {
	value := e.attribute(name)
	if value != "" && value != "true" && value != "false" {
		return false, e.errorf("%s: expected true or false, found %.40q", name, value)
	}
	return value == "true", nil
}

// all lists the elements at the end of a path of names.
func (e *element) all(names ...string) (found []*element) {
	if len(names) == 0 {
		return []*element{e}
	}
	for _, child := range e.children {
		if child.name == names[0] {
			found = append(found, child.all(names[1:]...)...)
		}
	}
	return found
}

// one gives the child that must be there once.
func (e *element) one(name string) (*element, error) {
	switch found := e.all(name); len(found) {
	case 0:
		return nil, e.errorf("<%s> has no <%s>", e.name, name)
	case 1:
		return found[0], nil
	default:
		return nil, found[1].errorf("<%s> has a second <%s>, and only one can be used", e.name, name)
	}
}

// only refuses the attributes and children that two lists of words do not name, in an element that bears on verdicts.
func (e *element) only(attributes, children string) error {
	for _, attribute := range e.attributes {
		if !slices.Contains(strings.Fields(attributes), attribute.Name.Local) {
			return e.errorf("%s in <%s> could change verdicts, and is not supported", attribute.Name.Local, e.name)
		}
	}
	for _, child := range e.children {
		if !slices.Contains(strings.Fields(children), child.name) {
			return child.errorf("<%s> in <%s> could change verdicts, and is not supported", child.name, e.name)
		}
	}
	return nil
}
