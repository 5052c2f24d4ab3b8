package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
)

// Version is the format version of every message that this release stores.
const Version = 1

// Reasons why a stored message cannot be used.
var (
	ErrDamaged = errors.New("it is damaged")
	ErrNewer   = errors.New("it was written by a newer Gradestream")
)

// Unreadable reports whether an error is about a message's content, and not about reaching it.
func Unreadable(err error) bool { return errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer) }

func checkVersion(version int) error {
	switch {
	case version > Version:
		return fmt.Errorf("%w (format %d; this one reads up to %d)", ErrNewer, version, Version)
	case version < 1:
		return fmt.Errorf("%w: it has no format version", ErrDamaged)
	}
	return nil
}

// decode reads a versioned JSON message.
func decode[T any](data []byte, version func(*T) int) (*T, error) {
	message := new(T)
	if err := json.Unmarshal(data, message); err != nil {
		return nil, whyUndecodable(data, err)
	}
	if err := checkVersion(version(message)); err != nil {
		return nil, err
	}
	return message, nil
}

// whyUndecodable tells a newer format, whose fields may have other types, from damage.
func whyUndecodable(data []byte, cause error) error {
	var probe struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(data, &probe) == nil && probe.Version > Version {
		return checkVersion(probe.Version)
	}
	return fmt.Errorf("%w: %w", ErrDamaged, cause)
}

// amend encodes a change to a message that was decoded from data. It keeps the fields that only a later release knows.
func amend[T any](data []byte, message *T, change func(*T)) []byte {
	fieldsOf := func(data []byte) map[string]json.RawMessage {
		fields := map[string]json.RawMessage{}
		_ = json.Unmarshal(data, &fields) // What has no fields has none to keep.
		return fields
	}
	fields := fieldsOf(data)
	for known := range fieldsOf(encode(message)) {
		delete(fields, known)
	}
	change(message)
	maps.Copy(fields, fieldsOf(encode(message)))
	return encode(&fields)
}

// encode is for this package's plain structs, which always marshal.
func encode[T any](message *T) []byte {
	data, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}
