package store

import (
	"encoding/json"
	"unicode/utf8"
)

// Name is a path that survives being stored as JSON. A JSON string cannot hold a path that is not UTF-8, so such a path
// is stored as bytes.
type Name string

type rawName struct {
	Bytes []byte `json:"bytes"`
}

// MarshalJSON writes a string where it can.
func (n Name) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(n)) {
		return json.Marshal(string(n))
	}
	return json.Marshal(rawName{[]byte(n)})
}

// UnmarshalJSON reads either form.
func (n *Name) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(n))
	}
	var raw rawName
	err := json.Unmarshal(data, &raw)
	*n = Name(raw.Bytes)
	return err
}
