package project

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// symbols are the names by which sources find one another where there is no import. They are
// read from the text's surface, so where there is doubt a source counts as needed.
type symbols struct {
	// mentions holds every name in the source. provides are the functions or classes that others may use.
	mentions map[string]bool
	provides []string
	// externs are the variables that it takes from elsewhere, and variables those that it has.
	externs, variables []string
	// always is set for a source that may be needed without being named, as for an operator.
	always bool
}

// need reports whether a source with these symbols may need another.
func (s *symbols) need(other *symbols) bool {
	return other.always ||
		slices.ContainsFunc(other.provides, func(name string) bool { return s.mentions[name] }) ||
		slices.ContainsFunc(other.variables, func(name string) bool { return slices.Contains(s.externs, name) })
}

var (
	directive     = regexp.MustCompile(`(?m)^[ \t]*#(?:.*\\\n)*.*`)
	conditional   = regexp.MustCompile(`^[ \t]*#[ \t]*(if|ifdef|ifndef|else|elif|endif)\b[ \t]*(?:defined[ \t(]*)?(\w*)`)
	namespaceHead = regexp.MustCompile(`^(?:namespace\s+([\w:]+)|extern)\s*$`)
	functionHead  = regexp.MustCompile(`(?s)^[^=(]*?([\w:~]+)\s*\((.*)\)`)
	// A parameter's name and default value are no part of a signature.
	parameterName = regexp.MustCompile(`([\s*&])\w+\s*((?:\[[^\]]*\])*)\s*(?:=[^,]*)?(,|$)`)
	declarator    = regexp.MustCompile(`([\w:]+)\s*\)?\s*(?:\[[^\]]*\]\s*)*(?:\([^()]*\)\s*)?(?:=[^,]*)?(?:,|$)`)
)

// withoutDisabledCode drops what stands under #if 0, or under a macro that nothing defines, such as a main for testing.
func withoutDisabledCode(code []byte) (kept []byte) {
	depth, disabledAt := 0, 0
	for line := range bytes.Lines(code) {
		if parts := conditional.FindSubmatch(line); parts != nil {
			word, macro := string(parts[1]), string(parts[2])
			if strings.HasPrefix(word, "if") {
				depth++
			}
			switch {
			case disabledAt == 0 && (word == "if" || word == "ifdef") && isOff(macro, code):
				disabledAt = depth
			case disabledAt == depth && !strings.HasPrefix(word, "if"):
				disabledAt = 0
			}
			if word == "endif" {
				depth--
			}
		}
		if disabledAt == 0 {
			kept = append(kept, line...)
		}
	}
	return kept
}

func isOff(macro string, code []byte) bool {
	isForTesting := strings.Contains(macro, "TEST") || strings.Contains(macro, "DEBUG") || strings.Contains(macro, "MAIN")
	return macro == "0" || isForTesting && !regexp.MustCompile(`#\s*define\s+`+macro+`\b`).Match(code)
}

// cSymbolsOf reads a source's declarations outside any function or class, once.
func cSymbolsOf(s *source) *symbols {
	if s.symbols != nil {
		return s.symbols
	}
	s.symbols = &symbols{mentions: wordsOf(s.code)}
	var namespaces []string
	code, depth, from := string(directive.ReplaceAll(s.code, nil)), 0, 0
	for i, c := range code {
		if c != '{' && c != '}' && c != ';' {
			continue
		}
		head := strings.TrimSpace(code[from:i])
		from = i + 1
		switch namespace := namespaceHead.FindStringSubmatch(head); {
		case c == '}' && depth == 0:
			namespaces = namespaces[:max(len(namespaces)-1, 0)]
		case c == '}':
			depth--
		case c == '{' && depth == 0 && namespace != nil:
			namespaces = append(namespaces, namespace[1])
		case c == '{':
			if depth == 0 {
				s.addDefinition(head, strings.Join(namespaces, "::"))
			}
			depth++
		case depth == 0:
			s.addVariables(head)
		}
	}
	isUnknown := len(s.symbols.provides)+len(s.symbols.variables)+len(s.defines) == 0
	s.symbols.always = s.symbols.always || isUnknown
	return s.symbols
}

// addDefinition takes the text before a brace: a function's head, a type's, or a variable's.
func (s *source) addDefinition(head, namespace string) {
	words, parts := wordsOf([]byte(head)), functionHead.FindStringSubmatch(head)
	switch {
	case words["static"]:
	// An old-style function has a semicolon before its brace.
	case words["operator"], words["__attribute__"], head == "":
		s.symbols.always = true
	case parts == nil && strings.Contains(head, "="):
		s.addVariables(head)
	case parts == nil:
	case parts[1] == "main":
		s.defines = append(s.defines, "main")
	default:
		name := parts[1]
		s.symbols.provides = append(s.symbols.provides, name[strings.LastIndexAny(name, ":~")+1:])
		if path.Ext(s.Path) != ".c" {
			name += strings.Join(strings.Fields(parameterName.ReplaceAllString(parts[2], "$1$2$3")), "")
		}
		if !s.isHeader && !words["inline"] && !words["template"] && !words["constexpr"] {
			s.defines = append(s.defines, namespace+"::"+name)
		}
	}
}

func (s *source) addVariables(statement string) {
	words := wordsOf([]byte(statement))
	if words["static"] || words["typedef"] || words["using"] {
		return
	}
	for _, parts := range declarator.FindAllStringSubmatch(statement, -1) {
		switch at := strings.LastIndexByte(parts[1], ':'); {
		case words["extern"] && !strings.Contains(statement, "="):
			s.symbols.externs = append(s.symbols.externs, parts[1])
		case at >= 0:
			// A class's static member is declared without extern.
			s.symbols.provides = append(s.symbols.provides, parts[1][at+1:])
		default:
			s.symbols.variables = append(s.symbols.variables, parts[1])
		}
	}
}
