package injected

// Functions in src/fields/person.js.
const (
	ReadEditedField  Function[EditedFieldRequest, EditedField] = "readEditedField"
	ReadUnmaskedText Function[None, string]                    = "readUnmaskedText"
)

// An EditedFieldRequest names the element in which a person types.
type EditedFieldRequest struct {
	ID int `json:"id"`
	// MarkSensitive makes its field count as a password field from now on.
	MarkSensitive bool `json:"markSensitive"`
}

// An EditedField is the field that contains that element.
type EditedField struct {
	Exists    bool   `json:"exists"`
	Sensitive bool   `json:"sensitive"`
	Value     string `json:"value"`
}
