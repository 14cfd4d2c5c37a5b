package redact

import (
	"context"
	"encoding/json/jsontext"
	"log/slog"
	"regexp"
	"sync"

	"example.com/glass/internal/base/sanitize"
)

var jsonScalar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]+|\\.)*"|-?\d[\d.eE+-]*`) })

// EncodeJSON returns value as one line of JSON, with each string and number redacted.
func (r *Redactor) EncodeJSON(value any) ([]byte, error) {
	encoded, err := sanitize.JSON(value)
	if err != nil || !r.IsActive() {
		return encoded, err
	}
	return jsonScalar().ReplaceAllFunc(encoded, func(token []byte) []byte {
		text := token // A card number or a PIN can be a JSON number.
		if token[0] == '"' {
			text, _ = jsontext.AppendUnquote(nil, token) // It replaces invalid UTF-8, the only possible error.
		}
		if redacted := r.Redact(string(text)); redacted != string(text) {
			token, _ = sanitize.JSON(redacted)
		}
		return token
	}), nil
}

// AddReadableValue records the value of a sensitive field that the policy lets the caller read.
// Only RedactArtifact, RedactRecord and the log handler mask it.
func (r *Redactor) AddReadableValue(value string) {
	r.readable.CompareAndSwap(nil, new(Redactor))
	r.readable.Load().AddSensitiveValue(value)
}

// RedactArtifact is RedactValues for reports and logs, which people other than the caller read.
func (r *Redactor) RedactArtifact(text string) string {
	if readable := r.readable.Load(); readable != nil {
		return readable.Redact(r.RedactValues(text))
	}
	return r.RedactValues(text)
}

// NewLogHandler returns a handler that redacts the message and attributes of each record, and passes it to next.
func (r *Redactor) NewLogHandler(next slog.Handler) slog.Handler { return logHandler{next, r} }

type logHandler struct {
	slog.Handler
	redactor *Redactor
}

func (h logHandler) Handle(ctx context.Context, record slog.Record) error {
	redacted := slog.NewRecord(record.Time, record.Level, h.redactText(record.Message), record.PC)
	for attr := range record.Attrs {
		redacted.AddAttrs(h.redactAttrs(attr)...)
	}
	return h.Handler.Handle(ctx, redacted)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{h.Handler.WithAttrs(h.redactAttrs(attrs...)), h.redactor}
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{h.Handler.WithGroup(name), h.redactor}
}

func (h logHandler) redactText(text string) string {
	return h.redactor.RedactArtifact(h.redactor.Redact(text))
}

func (h logHandler) redactAttrs(attrs ...slog.Attr) (redacted []slog.Attr) {
	for _, attr := range attrs {
		switch value := attr.Value.Resolve(); value.Kind() {
		case slog.KindGroup:
			attr.Value = slog.GroupValue(h.redactAttrs(value.Group()...)...)
		case slog.KindBool, slog.KindDuration, slog.KindTime:
		default:
			text := value.String()
			if octets, ok := value.Any().([]byte); ok {
				text = string(octets)
			}
			attr.Value = slog.StringValue(h.redactText(text))
		}
		redacted = append(redacted, attr)
	}
	return redacted
}
