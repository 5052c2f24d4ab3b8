package intake

import (
	"gradestream/internal/blob"
	"gradestream/internal/text"
)

// Env is what users' files are read with.
type Env struct {
	// Spool keeps what has been read.
	Spool *blob.Spool
	// Encoding is that of text and names that are not UTF-8.
	Encoding text.Encoding
	// Warn is told what was guessed, and where input bends its format.
	Warn func(string)

	// prune is set while hand-ins are read: unlike a problem, they are listed without what tools left in them.
	prune bool
	// hasGuessedNames keeps the archives of one command line argument to one warning.
	hasGuessedNames *bool
}

// forArgument begins a command line argument, unless one is begun.
func (e Env) forArgument() Env {
	if e.hasGuessedNames == nil {
		e.hasGuessedNames = new(bool)
	}
	return e
}
