package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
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

// encode is for this package's plain structs, which always marshal.
func encode[T any](message *T) []byte {
	data, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}
