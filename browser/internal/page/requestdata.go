package page

import "strings"

// maxReportedBodySize bounds the body that the Network domain includes in its event for a request.
const maxReportedBodySize = 256 << 10

// RequestData is a request as the Fetch and Network domains report it.
type RequestData struct {
	URL       string            `json:"url"`
	Method    string            `json:"method"`
	Headers   map[string]string `json:"headers"`
	HasBody   bool              `json:"hasPostData"`
	BodyParts []struct {
		Bytes []byte `json:"bytes"`
	} `json:"postDataEntries"`
}

// GetHeader returns the value of the header name, in any case, or "".
func (r RequestData) GetHeader(name string) string {
	for key, value := range r.Headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// ReadBody returns the body, and whether Chrome has omitted a part of it, such as a file or a stream.
func (r RequestData) ReadBody() (body []byte, isIncomplete bool) {
	for _, part := range r.BodyParts {
		body, isIncomplete = append(body, part.Bytes...), isIncomplete || part.Bytes == nil
	}
	return body, isIncomplete || r.HasBody && len(r.BodyParts) == 0
}
