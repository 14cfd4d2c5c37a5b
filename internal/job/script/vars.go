package script

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// Vars are the values of a script's variables.
type Vars map[string]string

const namePattern = `[A-Za-z_][A-Za-z0-9_]*`

var (
	variableNamePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + namePattern + `$`) })
	// referencePattern also matches malformed references, so that they can be rejected.
	referencePattern     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}?|\$` + namePattern) })
	codeReferencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w$.]*vars\.[\w$]+`) })
)

// ParseVars reads the values of --var. A NAME alone takes its value from the environment.
func ParseVars(assignments []string) (Vars, error) {
	vars := Vars{}
	for i, assignment := range assignments {
		name, value, given := strings.Cut(assignment, "=")
		if !variableNamePattern().MatchString(name) {
			// The argument is not printed: it may be a password without its NAME=.
			return nil, fmt.Errorf("--var number %d needs the form NAME=VALUE, with a name of letters, digits and underscores", i+1)
		}
		if !given {
			if value, given = os.LookupEnv(name); !given {
				return nil, fmt.Errorf("--var %s has no value; write %[1]s=VALUE, or set it in the environment", name)
			}
		}
		if previous, isDuplicate := vars[name]; isDuplicate && previous != value {
			return nil, fmt.Errorf("--var %s is given twice, with different values; keep one", name)
		}
		vars[name] = value
	}
	return vars, nil
}

// estimateExpansionSize returns about how many bytes the variables add to text.
func (v Vars) estimateExpansionSize(text string) (bytes int) {
	for name, value := range v {
		bytes += len(value) * (strings.Count(text, "${"+name+"}") + strings.Count(text, "vars."+name))
	}
	return bytes
}

// expand substitutes a word's variables. Values are not expanded recursively.
func (v Vars) expand(w word) (_ string, err error) {
	var text strings.Builder
	for _, p := range w {
		if p.literal {
			text.WriteString(p.text)
			continue
		}
		text.WriteString(referencePattern().ReplaceAllStringFunc(p.text, func(source string) string {
			value, lookupErr := v.resolveReference(source)
			err = cmp.Or(err, lookupErr)
			return value
		}))
	}
	return text.String(), err
}

func (v Vars) resolveReference(source string) (string, error) {
	const quotingHint = "or put the text in single quotes if it is not a variable"
	name := strings.TrimSuffix(strings.TrimPrefix(source[1:], "{"), "}")
	value, given := v[name]
	switch braced := source[1] == '{'; {
	case !braced && (given || name == strings.ToUpper(name)):
		return "", fmt.Errorf("write %s as ${%s}, %s", source, name, quotingHint)
	case !braced:
		return source, nil
	case !strings.HasSuffix(source, "}") || !variableNamePattern().MatchString(name):
		return "", fmt.Errorf("a variable is written ${NAME}; correct this one, %s", quotingHint)
	case !given:
		return "", fmt.Errorf("%s has no value; pass --var %s=VALUE, %s", source, name, quotingHint)
	}
	return value, nil
}

// findVariable returns the first given variable that a word refers to, or "".
func (v Vars) findVariable(w word) string {
	for _, p := range w {
		if p.literal {
			continue
		}
		for _, source := range referencePattern().FindAllString(p.text, -1) {
			if _, err := v.resolveReference(source); err == nil && source[1] == '{' {
				return strings.Trim(source, "${}")
			}
		}
	}
	return ""
}

// expandCode leaves ${…} to JavaScript, and replaces each vars.NAME with a string literal.
func (v Vars) expandCode(w word) (string, error) {
	if name := v.findVariable(w); name != "" {
		return "", fmt.Errorf("a value never becomes code, so write ${%s} as vars.%[1]s, which is a string; if it is JavaScript's own, put the code in single quotes", name)
	}
	return codeReferencePattern().ReplaceAllStringFunc(w.String(), func(source string) string {
		name, isVariable := strings.CutPrefix(source, "vars.")
		if value, given := v[name]; isVariable && given {
			return quoteJavaScript(value)
		}
		return source
	}), nil
}

// quoteJavaScript escapes all punctuation, so that the value cannot become code even
// inside another string, a template or a comment.
func quoteJavaScript(value string) string {
	var literal strings.Builder
	for _, r := range value {
		if r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			literal.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&literal, `\u%04x`, unit)
		}
	}
	return `"` + literal.String() + `"`
}
