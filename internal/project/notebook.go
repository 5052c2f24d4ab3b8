package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// notebook is what matters of a Jupyter notebook, in format 4.
type notebook struct {
	Metadata struct {
		Kernel struct {
			Language string `json:"language"`
		} `json:"kernelspec"`
	} `json:"metadata"`
	Cells []struct {
		Type   string    `json:"cell_type"`
		Source cellLines `json:"source"`
	} `json:"cells"`
}

// cellLines is a cell's text, which is stored whole or as a list of lines.
type cellLines string

func (c *cellLines) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*c = cellLines(strings.Join(lines, ""))
		return nil
	}
	return json.Unmarshal(data, (*string)(c))
}

var (
	// magicLine is a command to Jupyter. An operator at the start of a continued line has a space or = after it.
	magicLine = regexp.MustCompile(`(?m)^([ \t]*)[%!]+[a-z].*$`)
	// otherCell is a cell that a magic hands to something other than Python.
	otherCell = regexp.MustCompile(`\A\s*%%(?:bash|sh|script|html|markdown|latex|javascript|js|sql)\b`)
)

// NotebookSource joins the code cells of a Python notebook into one program.
func NotebookSource(data []byte) ([]byte, error) {
	var book notebook
	if err := json.Unmarshal(data, &book); err != nil {
		return nil, fmt.Errorf("a notebook that cannot be read (%w)", err)
	}
	if kernel := book.Metadata.Kernel.Language; kernel != "" && !strings.EqualFold(kernel, "python") {
		return nil, fmt.Errorf("a notebook in %s, and only those in Python are run", kernel)
	}
	var source []byte
	for _, cell := range book.Cells {
		if code := string(cell.Source); cell.Type == "code" && strings.TrimSpace(code) != "" && !otherCell.MatchString(code) {
			source = append(source, magicLine.ReplaceAllString(code, "${1}pass")+"\n\n"...)
		}
	}
	if source == nil {
		return nil, errors.New("a notebook without code")
	}
	return source, nil
}
