package language

import (
	"cmp"
	"fmt"
	"os"
)

// Framework is what a framework for unit tests needs beside its language's tools.
type Framework struct {
	Install string `yaml:"install" json:"-"`
	// Jars are files of the host that join the class path.
	Jars []string `yaml:"jars"`
	// Compile, if set, takes the place of the language's command.
	Compile []string `yaml:"compile"`
}

// CheckJars says what to install, if this host lacks one of the jars.
func (f Framework) CheckJars(name string) error {
	for _, jar := range f.Jars {
		if _, err := os.Stat(jar); err != nil {
			return fmt.Errorf("%w for %s: there is no %s; install %s", ErrMissing, name, jar, cmp.Or(f.Install, name))
		}
	}
	return nil
}
