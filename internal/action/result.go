package action

import (
	"bytes"
	"encoding/json"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/base/sanitize"
)

// output is an action's return value, before redaction.
type output struct {
	text string
	// data is the result for --json. It must marshal to an object.
	data     any
	image    *Image
	isRepeat bool
}

// An Image is a screenshot for a caller that can display one.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// A Result is an action's redacted and sanitized output. It is serializable as JSON.
type Result struct {
	Text    string           `json:"text,omitempty"`
	Data    json.RawMessage  `json:"data,omitempty"` // an object that replaces Text if Call.JSON is set
	Image   *Image           `json:"image,omitempty"`
	Notices []browser.Notice `json:"notices,omitempty"`
	// IsRepeat is set if the call only collected the outcome of an earlier one, whose write was held.
	IsRepeat bool `json:"repeat,omitempty"`
}

// JSON returns Data with the notices as one more member.
func (r Result) JSON() json.RawMessage {
	if len(r.Notices) == 0 {
		return r.Data
	}
	notices, _ := json.Marshal(r.Notices) // They hold only strings.
	object := bytes.TrimSuffix(bytes.Clone(r.Data), []byte("}"))
	if len(object) > 1 {
		object = append(object, ',')
	}
	return append(append(append(object, `"notices":`...), notices...), '}')
}

func (r *Runner) buildResult(call Call, out output) (result Result, err error) {
	result.Image, result.IsRepeat = out.image, out.isRepeat
	if !call.JSON {
		result.Text = strings.TrimRight(r.Redact(sanitize.Text(out.text)), "\n")
	} else if out.data == nil {
		result.Data = json.RawMessage("{}")
	} else {
		result.Data, err = r.EncodeJSON(out.data)
	}
	return result, err
}

// Notices returns the redacted notices since its last call.
func (r *Runner) Notices() []browser.Notice {
	r.mu.Lock()
	notices, b := r.notices, r.browser
	r.notices = nil
	r.mu.Unlock()
	if b != nil {
		for _, notice := range b.Notices() {
			if flags := cmdline.RemedyFlags(notice.Remedies); flags != nil {
				notice.Text += " (to admit it: " + strings.Join(flags, " ") + ")"
			}
			notices = append(notices, notice)
		}
	}
	for i := range notices {
		n := &notices[i]
		n.Text, n.URL, n.Host = r.Redact(n.Text), r.Redact(n.URL), r.RedactRecord(n.Host)
		n.Fields = r.RedactFields(n.Fields)
		for j, field := range n.Fields { // Unlike an approval, a notice goes to the caller.
			n.Fields[j] = capability.Field{Name: r.Redact(field.Name), Value: r.Redact(field.Value)}
		}
	}
	return notices
}

// ClassifyError calls the function ClassifyError, and redacts the result.
func (r *Runner) ClassifyError(err error) *Failure {
	f := ClassifyError(err)
	if f.Code == exitcode.Failed {
		f.Message = r.Redact(sanitize.Text(f.Message))
	} else {
		f.Message = r.RedactRecord(sanitize.Text(f.Message)) // A person must see the whole subject of a refusal.
	}
	for i, flag := range f.Flags {
		f.Flags[i] = r.RedactRecord(flag)
	}
	return f
}
