// Package wire encodes and decodes stored messages. Each kind has a format version of its own,
// so that a change to one leaves the others readable by earlier releases.
package wire

import (
	"encoding/json"
	"errors"
	"maps"
)

// Reasons why a stored message cannot be used.
var (
	ErrDamaged = errors.New("it is damaged")
	ErrNewer   = errors.New("it was written by a newer Gradestream")
)

// Unreadable reports whether an error is about a message's content, and not about reaching it.
func Unreadable(err error) bool { return errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer) }

// Decode reads a JSON message of a format. version finds the version in it.
func Decode[T any](format Format, data []byte, version func(*T) int) (*T, error) {
	message := new(T)
	if err := json.Unmarshal(data, message); err != nil {
		return nil, format.whyUndecodable(data, err)
	}
	if err := format.Check(version(message)); err != nil {
		return nil, err
	}
	return message, nil
}

// Amend encodes a change to a message that was decoded from data. It keeps the fields that only a later release knows.
func Amend[T any](data []byte, message *T, change func(*T)) []byte {
	fieldsOf := func(data []byte) map[string]json.RawMessage {
		fields := map[string]json.RawMessage{}
		_ = json.Unmarshal(data, &fields) // What has no fields has none to keep.
		return fields
	}
	fields := fieldsOf(data)
	for known := range fieldsOf(Encode(message)) {
		delete(fields, known)
	}
	change(message)
	maps.Copy(fields, fieldsOf(Encode(message)))
	return Encode(&fields)
}

// Encode is for plain structs, which always marshal.
func Encode[T any](message *T) []byte {
	data, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}
